package validate

import (
	"context"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// definitions know where among the files each kind is defined, and parse those on demand. They are safe for concurrent use.
type definitions struct {
	*manifest.Catalog[definitionFile]

	kustomizations *manifest.Kustomizations
	kinds          kindIndex
	similarKinds   once.Map[kschema.GroupKind, kschema.GroupKind]
	builtIns       once.Map[kschema.GroupVersionKind, *objectType]

	// ties has the types of equally near definitions.
	ties once.Map[tie, *objectType]
}

// A definitionFile is what has been made of a file's definitions.
type definitionFile struct {
	types    once.Map[typeKey, *objectType]
	creators once.Map[typeKey, creator]
}

func newDefinitions(ctx context.Context, sources []*manifest.Source, isGiven func(string) bool) *definitions {
	defs := &definitions{kustomizations: manifest.FindKustomizations(sources)}
	defs.Catalog = manifest.NewCatalog[definitionFile](ctx, sources, defs.kustomizations, isGiven)
	for _, gk := range defs.Kinds {
		defs.kinds.add(gk)
	}
	return defs
}

// load returns a file's last definition of a kind, or nil if the file does not parse.
func (defs *definitions) load(d *manifest.Declared) (*manifest.Definition, *definitionFile) {
	all, f := defs.Load(d)
	if len(all) == 0 {
		return nil, f
	}
	return all[len(all)-1], f
}
