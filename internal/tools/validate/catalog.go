package validate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A repository has about as many XRDs as Compositions, so only the recentFiles last used files of XRDs stay parsed. CRDs
// serve many Compositions, and so does a file with manyXRDs, and those stay.
const (
	recentFiles = 64
	manyXRDs    = 8
)

// definitions know where among the files each kind is defined, and parse those on demand. They are safe for concurrent use.
type definitions struct {
	kustomizations *manifest.Kustomizations
	byKind         map[kschema.GroupKind][]*declaration
	kinds          kindIndex
	nearKinds      once.Map[kschema.GroupKind, kschema.GroupKind]
	builtIns       once.Map[kschema.GroupVersionKind, *objectType]

	// files has every file with a definition. It is nil for one that belongs in recent.
	files  map[*manifest.Source]*definitionFile
	mu     sync.Mutex
	recent *lru.Cache
}

// A declaration is a definition that need not be in memory.
type declaration struct {
	manifest.Declaration

	source *manifest.Source
}

// A definitionFile is a file with definitions, and what has been made of them.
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

func newDefinitions(ctx context.Context, sources []*manifest.Source) *definitions {
	defs := &definitions{
		kustomizations: manifest.FindKustomizations(sources),
		byKind:         map[kschema.GroupKind][]*declaration{},
		files:          map[*manifest.Source]*definitionFile{},
		recent:         lru.New(recentFiles),
	}
	declared := make([][]manifest.Declaration, len(sources))
	inParallel(ctx, len(sources), func(i int) { declared[i] = sources[i].Declarations() })
	for i, s := range sources {
		if len(declared[i]) == 0 || defs.kustomizations.IsPatch(s) {
			continue
		}
		if defs.files[s] = nil; len(declared[i]) >= manyXRDs || slices.ContainsFunc(declared[i], func(d manifest.Declaration) bool { return !d.IsXRD }) {
			defs.files[s] = newDefinitionFile(s)
		}
		for _, d := range declared[i] {
			defs.declare(&declaration{d, s})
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
	if f := defs.files[s]; f != nil {
		return f
	}
	defs.mu.Lock()
	defer defs.mu.Unlock()
	f, ok := defs.recent.Get(s)
	if !ok {
		f = newDefinitionFile(s)
		defs.recent.Add(s, f)
	}
	return f.(*definitionFile)
}

// contents loads any source. An XRD that stands near its Composition is parsed once for both.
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

// nearest returns the definitions of a kind that are nearest to a file, as a repository may have one for each of its
// folders. An XRD comes before any CRD, which would have been made from it.
func (defs *definitions) nearest(gk kschema.GroupKind, file string) (nearest []*declaration) {
	const separator = string(filepath.Separator)
	most := 0
	for _, d := range defs.byKind[gk] {
		name, shared := d.source.Name(), 0
		for shared < min(len(name), len(file)) && name[shared] == file[shared] {
			shared++
		}
		folder := strings.LastIndex(name[:shared], separator) + 1
		// A file in the shared folder itself is nearer than one in another folder below it.
		nearness := 3 * folder
		if name == file {
			nearness += 2
		} else if !strings.Contains(name[folder:], separator) {
			nearness++
		}
		if d.IsXRD {
			nearness += 1 << 20
		}
		if nearness > most {
			nearest, most = nearest[:0], nearness
		}
		if nearness == most {
			nearest = append(nearest, d)
		}
	}
	return nearest
}
