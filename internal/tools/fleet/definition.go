package fleet

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A redefinition is what the files do to a kind's XRD or CRD.
type redefinition int

const (
	unchanged redefinition = iota
	// defined is a definition that the state does not have, which in a dump says nothing of the cluster.
	defined
	changed
)

func (f *Fleet) redefinition(ctx context.Context, kind schema.GroupKind) redefinition {
	r, _ := f.redefinitions.Get(kind, func() (redefinition, error) {
		def := f.given.Definition(kind)
		if def == nil {
			return unchanged, nil
		}
		var old *manifest.Document
		if xrd := f.stored.Definition(kind); xrd != nil {
			old = xrd.Document
		} else if !def.IsXRD() {
			if item, _ := f.start.State.CRD(ctx, kind); item != nil { // One that cannot be read counts as lacking.
				old = manifest.FromObject(item.Object())
			}
		}
		switch {
		case old == nil:
			return defined, nil
		case def.Complete() == nil && reflect.DeepEqual(effect(old), effect(def.Document)):
			return unchanged, nil
		}
		return changed, nil
	})
	return r
}

// effect returns the parts of a definition that affect objects which exist. None of them has a default.
func effect(definition *manifest.Document) []any {
	spec, _ := definition.Object()["spec"].(map[string]any)
	return []any{spec["versions"], spec["enforcedCompositionRef"], spec["connectionSecretKeys"]}
}
