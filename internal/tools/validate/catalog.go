package validate

import (
	"context"
	"runtime"
	"slices"
	"sync"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A repository has about as many XRDs as Compositions, so only the last few files of XRDs stay parsed. One that has been
// parsed maxLoads times serves many Compositions, as CRDs do, and those stay to the end.
const maxLoads = 8

// definitions know where among the files each kind is defined, and parse those on demand. They are safe for concurrent use.
type definitions struct {
	kustomizations *manifest.Kustomizations
	byKind         map[kschema.GroupKind][]*declaration
	kinds          kindIndex
	similarKinds   once.Map[kschema.GroupKind, kschema.GroupKind]
	builtIns       once.Map[kschema.GroupVersionKind, *objectType]

	// ties has the types of equally near definitions.
	ties once.Map[tie, *objectType]

	// mu guards recent, and the values of files, which has every source with a definition.
	mu     sync.Mutex
	files  map[*manifest.Source]*fileUse
	recent *lru.Cache
}

type fileUse struct {
	loads int
	kept  *definitionFile
}

// A declaration is a definition that need not be in memory.
type declaration struct {
	manifest.Declaration

	source *manifest.Source
	given  bool
}

// A definitionFile is a file with definitions, and the types built from them.
type definitionFile struct {
	contents    func() manifest.Contents
	definitions func() map[manifest.Declaration]*manifest.Definition
	types       once.Map[typeKey, *objectType]
	creators    once.Map[typeKey, creator]
}

func newDefinitionFile(s *manifest.Source) *definitionFile {
	f := &definitionFile{contents: sync.OnceValue(s.Load)}
	f.definitions = sync.OnceValue(func() map[manifest.Declaration]*manifest.Definition {
		all := map[manifest.Declaration]*manifest.Definition{}
		for _, d := range f.contents().Documents {
			if def := d.Definition(); def != nil {
				all[def.Declaration()] = def
			}
		}
		return all
	})
	return f
}

func newDefinitions(ctx context.Context, sources []*manifest.Source, isGiven func(string) bool) *definitions {
	defs := &definitions{
		kustomizations: manifest.FindKustomizations(sources),
		byKind:         map[kschema.GroupKind][]*declaration{},
		files:          map[*manifest.Source]*fileUse{},
		recent:         lru.New(2 * runtime.GOMAXPROCS(0)),
	}
	declared := make([][]manifest.Declaration, len(sources))
	inParallel(ctx, len(sources), func(i int) { declared[i] = sources[i].Declarations() })
	for i, s := range sources {
		if len(declared[i]) == 0 || defs.kustomizations.IsPatch(s) || defs.kustomizations.IsAssertion(s) {
			continue
		}
		if defs.files[s] = (&fileUse{}); slices.ContainsFunc(declared[i], func(d manifest.Declaration) bool { return !d.IsXRD }) {
			defs.files[s].kept = newDefinitionFile(s)
		}
		given := isGiven(s.Name())
		for _, d := range declared[i] {
			defs.declare(&declaration{d, s, given})
		}
	}
	return defs
}

func (defs *definitions) declare(d *declaration) {
	for _, kind := range []string{d.Defines.Kind, d.ClaimKind} {
		if gk := (kschema.GroupKind{Group: d.Defines.Group, Kind: kind}); kind != "" {
			if defs.byKind[gk] = append(defs.byKind[gk], d); len(defs.byKind[gk]) == 1 {
				defs.kinds.add(gk)
			}
		}
	}
}

// file returns a source that has definitions.
func (defs *definitions) file(s *manifest.Source) *definitionFile {
	defs.mu.Lock()
	defer defs.mu.Unlock()
	use := defs.files[s]
	if use.kept != nil {
		return use.kept
	}
	if f, ok := defs.recent.Get(s); ok {
		return f.(*definitionFile)
	}
	f := newDefinitionFile(s)
	if use.loads++; use.loads == maxLoads {
		use.kept = f
	}
	defs.recent.Add(s, f)
	return f
}

// contents loads any source. An XRD that is near its Composition is parsed once for both.
func (defs *definitions) contents(s *manifest.Source) manifest.Contents {
	if _, ok := defs.files[s]; ok {
		return defs.file(s).contents()
	}
	return s.Load()
}

// load returns a definition with its file. It is nil if the file does not parse.
func (defs *definitions) load(d *declaration) (*manifest.Definition, *definitionFile) {
	f := defs.file(d.source)
	return f.definitions()[d.Declaration], f
}

// nearest returns the definitions of a kind that count for a file. What one of them takes is not rejected.
func (defs *definitions) nearest(gk kschema.GroupKind, file string) []*declaration {
	return manifest.Nearest(defs.byKind[gk], func(d *declaration) manifest.Origin {
		return manifest.Origin{File: d.source.Name(), IsXRD: d.IsXRD, Given: d.given}
	}, file)
}
