package manifest

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestLookup(t *testing.T) {
	crd := func(kind string) *Document {
		const text = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: example.org
  names: {kind: %s}
  versions:
  - {name: v1, schema: {openAPIV3Schema: {type: object, description: %s}}}
`
		return index(kind, fmt.Appendf(nil, text, kind, strings.Repeat("x", minIndexedBytes)), nil).Documents[0]
	}
	var (
		mu    sync.Mutex
		wg    sync.WaitGroup
		asked = map[string]int{}
		types = map[*Type]bool{}
	)
	unused := crd("Unused")
	defs := NewDefinitions(unused, crd("Given")).Lookup(func(gk schema.GroupKind) *Document {
		mu.Lock()
		defer mu.Unlock()
		if asked[gk.Kind]++; gk.Kind == "Found" {
			return crd(gk.Kind)
		}
		return nil
	})
	for i := range 12 {
		wg.Go(func() {
			typ, err := defs.Type(schema.GroupVersionKind{Group: "example.org", Version: "v1", Kind: []string{"Given", "Found", "Missing"}[i%3]})
			if err != nil {
				t.Error(err)
			}
			mu.Lock()
			defer mu.Unlock()
			types[typ] = true
		})
	}
	wg.Wait()
	var all []string
	for _, def := range defs.All() {
		all = append(all, def.Defines.Kind)
	}
	for reason, pair := range map[string][2]any{
		"Each kind that is lacking is asked for once.":  {map[string]int{"Found": 1, "Missing": 1}, asked},
		"Each type is decoded once, and one is nil.":    {3, len(types)},
		"All is sorted, and lacks what has been found.": {[]string{"Given", "Unused"}, all},
		"A CRD that is not used is not parsed.":         {0, len(unused.Node.Content)},
	} {
		if diff := cmp.Diff(pair[0], pair[1]); diff != "" {
			t.Errorf("%s\n-want, +got:\n%s", reason, diff)
		}
	}
}
