package manifest

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
)

// A repository has about as many XRDs as Compositions, so only the last few files of XRDs stay parsed. One that has been
// parsed mostLoads times serves many Compositions, as CRDs do, and those stay to the end.
const mostLoads = 8

// A Catalog knows where among some Sources each kind is defined, and parses those on demand. A T holds what a command
// makes of one file's definitions, and goes when that file does. It is safe for concurrent use.
type Catalog[T any] struct {
	// Kinds and the values of ByKind are in the order of the files.
	Kinds  []schema.GroupKind
	ByKind map[schema.GroupKind][]*Declared

	// mu guards recent, and the values of files, which has every source with a definition.
	mu     sync.Mutex
	files  map[*Source]*fileUse[T]
	recent *lru.Cache
}

// Declared stands for a file's definitions of a kind, which need not be in memory.
type Declared struct {
	Declaration

	Origin Origin
	source *Source
}

type fileUse[T any] struct {
	loads int
	kept  *definitionFile[T]
}

type definitionFile[T any] struct {
	contents    func() Contents
	definitions func() map[Declaration][]*Definition
	made        T
}

func newDefinitionFile[T any](s *Source) *definitionFile[T] {
	f := &definitionFile[T]{contents: sync.OnceValue(s.Load)}
	f.definitions = sync.OnceValue(func() map[Declaration][]*Definition {
		all := map[Declaration][]*Definition{}
		for _, d := range f.contents().Documents {
			if def := d.Definition(); def != nil {
				all[def.Declaration()] = append(all[def.Declaration()], def)
			}
		}
		return all
	})
	return f
}

// NewCatalog goes through the sources on all cores. Those that are only parts of objects define nothing.
func NewCatalog[T any](ctx context.Context, sources []*Source, k *Kustomizations, isGiven func(file string) bool) *Catalog[T] {
	c := &Catalog[T]{ByKind: map[schema.GroupKind][]*Declared{}, files: map[*Source]*fileUse[T]{}, recent: lru.New(2 * runtime.GOMAXPROCS(0))}
	declared := make([][]Declaration, len(sources))
	InParallel(ctx, len(sources), func(i int) { declared[i] = sources[i].Declarations() })
	for i, s := range sources {
		if len(declared[i]) == 0 || k.IsPart(s) {
			continue
		}
		if c.files[s] = (&fileUse[T]{}); slices.ContainsFunc(declared[i], func(d Declaration) bool { return !d.IsXRD }) {
			c.files[s].kept = newDefinitionFile[T](s)
		}
		given, seen := isGiven(s.Name()), map[Declaration]bool{}
		for _, d := range declared[i] {
			if !seen[d] {
				seen[d] = true
				c.declare(&Declared{d, Origin{File: s.Name(), IsXRD: d.IsXRD, Given: given}, s})
			}
		}
	}
	return c
}

func (c *Catalog[T]) declare(d *Declared) {
	for _, kind := range []string{d.Defines.Kind, d.ClaimKind} {
		if gk := (schema.GroupKind{Group: d.Defines.Group, Kind: kind}); kind != "" {
			if c.ByKind[gk] = append(c.ByKind[gk], d); len(c.ByKind[gk]) == 1 {
				c.Kinds = append(c.Kinds, gk)
			}
		}
	}
}

// file returns a source that has definitions.
func (c *Catalog[T]) file(s *Source) *definitionFile[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	use := c.files[s]
	if use.kept != nil {
		return use.kept
	}
	if f, ok := c.recent.Get(s); ok {
		return f.(*definitionFile[T])
	}
	f := newDefinitionFile[T](s)
	if use.loads++; use.loads == mostLoads {
		use.kept = f
	}
	c.recent.Add(s, f)
	return f
}

// Contents loads any source. An XRD that stands near its Composition is parsed once for both.
func (c *Catalog[T]) Contents(s *Source) Contents {
	if _, ok := c.files[s]; ok {
		return c.file(s).contents()
	}
	return s.Load()
}

// Load returns the definitions, of which there are none if their file does not parse, and what has been made of that file.
func (c *Catalog[T]) Load(d *Declared) ([]*Definition, *T) {
	f := c.file(d.source)
	return f.definitions()[d.Declaration], &f.made
}

// Nearest returns the definitions of a kind that count most for a file.
func (c *Catalog[T]) Nearest(gk schema.GroupKind, file string) []*Declared {
	return Nearest(c.ByKind[gk], func(d *Declared) Origin { return d.Origin }, file)
}

// InParallel calls do for each index below n, on all cores, unless the context ends.
func InParallel(ctx context.Context, n int, do func(i int)) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}
