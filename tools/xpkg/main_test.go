package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// The end-to-end suite runs this program's image. It has no Docker, so the
// Dockerfile is held to the same recipe here.
func TestTheDockerfileBuildsTheSameRuntime(t *testing.T) {
	text, err := os.ReadFile("../../Dockerfile")
	if err != nil {
		t.Fatal(err)
	}
	dockerfile := strings.Join(strings.Fields(strings.NewReplacer(`\`, "", `"`, "").Replace(string(text))), " ")

	env, args := buildCommand("$TARGETARCH", "$VERSION")
	build := strings.Join(env, " ") + " go " + strings.Join(args, " ") + " -o /" + binaryName + " ."
	runtime := "FROM scratch COPY --from=build /function /" + binaryName + " USER " + user + " EXPOSE " + port + " ENTRYPOINT [/" + binaryName + "]"
	if want := build + " " + runtime; !strings.HasSuffix(dockerfile, want) {
		t.Errorf("want a Dockerfile that ends in\n%s\ngot\n%s", want, dockerfile)
	}
}

func TestAnnotations(t *testing.T) {
	const prefix = "meta.crossplane.io/"
	always := []string{prefix + "description", prefix + "license", prefix + "maintainer", prefix + "readme"}
	for name, tc := range map[string]struct {
		reason, source string
		want           []string
	}{
		"Release": {
			reason: "A release has every annotation of the xpkg specification.",
			source: "https://git.example.com/platform/function-patchwork",
			want:   append(slices.Clone(always), prefix+"source"),
		},
		"NoSource": {reason: "A build that is given no source names none.", want: always},
	} {
		t.Run(name, func(t *testing.T) {
			stream, err := packageStream(os.DirFS("../../package"), tc.source)
			if err != nil {
				t.Fatal(err)
			}
			first, _, _ := strings.Cut(string(stream), "\n---\n")
			meta := &unstructured.Unstructured{}
			if err := yaml.Unmarshal([]byte(first), meta); err != nil {
				t.Fatal(err)
			}
			got := meta.GetAnnotations()
			maps.DeleteFunc(got, func(_, value string) bool { return value == "" })
			if diff := cmp.Diff(tc.want, slices.Sorted(maps.Keys(got))); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
			if diff := cmp.Diff(tc.source, got[prefix+"source"]); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func TestValidate(t *testing.T) {
	for source, tc := range map[string]struct {
		reason string
		valid  bool
	}{
		"":                                   {reason: "The source is optional.", valid: true},
		"https://git.example.com/a/b":        {reason: "A web address is valid.", valid: true},
		"git@git.example.com:a/b.git":        {reason: "An SSH remote is not a URL."},
		"git.example.com/a/b":                {reason: "A URL has a scheme."},
		"https:///a/b":                       {reason: "A URL has a host."},
		"https://ci:token@git.example.com/a": {reason: "A remote's password must not be published."},
	} {
		err := (&cli{Source: source}).Validate()
		if diff := cmp.Diff(tc.valid, err == nil); diff != "" {
			t.Errorf("%s\n%q: -want, +got:\n%s", tc.reason, source, diff)
		}
	}
}
