//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// examples returns the folders of the examples, by name.
func examples(t testing.TB) map[string]string {
	nested, err := filepath.Glob(root + "/example/*/composition.yaml")
	must(t, err)
	all := map[string]string{"example": root + "/example"}
	for _, file := range nested {
		all[filepath.Base(filepath.Dir(file))] = filepath.Dir(file)
	}
	return all
}

// parseRendered reads what render prints. Crossplane tells of unready resources
// in random order, so those results are sorted.
func parseRendered(t testing.TB, output string) []*object {
	all := parseAll(t, output)
	isUnready := func(o *object) bool { return strings.HasSuffix(text(o, "message"), "is not yet ready") }
	if first := slices.IndexFunc(all, isUnready); first >= 0 {
		end := first
		for end < len(all) && isUnready(all[end]) {
			end++
		}
		slices.SortFunc(all[first:end], func(a, b *object) int { return strings.Compare(text(a, "message"), text(b, "message")) })
	}
	return all
}

// TestRender renders each example with Crossplane's CLI against the function's
// binary, and with patchwork, which must print the same objects.
func TestRender(t *testing.T) {
	fn := serve(t, function(t), newAddress(), nil, "--insecure")
	onlyCrossplane := []string{
		root + "/example/functions.yaml", "--crossplane-binary", tool("crossplane-core"),
		"--function-annotations", "render.crossplane.io/runtime-development-target=" + fn.address,
	}
	for name, dir := range examples(t) {
		// flag returns the flag with the example's file, if it has that file.
		flag := func(flag, file string) []string {
			if _, err := os.Stat(filepath.Join(dir, file)); err != nil {
				return nil
			}
			return []string{flag, filepath.Join(dir, file)}
		}
		common := append(flag("--xrd", "xrd.yaml"), flag("--required-resources", "required.yaml")...)
		variants := map[string][]string{"New": nil, "Everything": {"--include-function-results", "--include-context", "--include-full-xr"}}
		if observed := flag("--observed-resources", "observed.yaml"); observed != nil {
			variants["Observed"] = observed
			variants["Everything"] = append(variants["Everything"], observed...)
		}
		for variant, flags := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				args := slices.Concat([]string{"render", dir + "/xr.yaml", dir + "/composition.yaml"}, flags, common)
				got := parseRendered(t, run(t, patchwork(t), args...))
				want := parseRendered(t, run(t, tool("crossplane"), slices.Concat([]string{"composition"}, args, onlyCrossplane)...))
				if len(want) < 2 {
					t.Errorf("the example composes nothing: %v", want)
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("-crossplane, +patchwork:\n%s", diff)
				}
			})
		}
	}
}
