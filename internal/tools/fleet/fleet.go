// Package fleet applies files to a starting state, and reconciles the XRs that they affect.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A Source says where the starting state is. Each field stands for the flag of its name.
type Source struct {
	State              []string
	Live               bool
	Context, Namespace string
	From               []string
}

// IsSet reports whether there is a starting state.
func (s Source) IsSet() bool { return s.Live || len(s.State)+len(s.From) > 0 }

// Options say what to apply, and to what.
type Options struct {
	Source

	// Documents are about to be applied. Definitions are XRDs and CRDs that are not, but only describe the cluster.
	Documents, Definitions []*manifest.Document
	Functions              cluster.Functions
	// All takes in every XR, and not only those that Documents affect.
	All bool
	// Loaded is the state of an earlier Fleet with the same Source, to be used again. From makes its own.
	Loaded state.State
}

// A Fleet is the XRs of a starting state, with files applied to it. It is safe for concurrent use, but for Settle.
type Fleet struct {
	Options

	start *cluster.Start
	// stored are the state's XRDs, and given the definitions among Documents.
	stored, given *manifest.Definitions
	// kinds has the kinds of XRs, and claims the kind of each claim's XR.
	kinds  map[schema.GroupKind]bool
	claims map[schema.GroupKind]schema.GroupKind

	// knowsFunctions says that the state has the cluster's Functions.
	knowsFunctions bool

	catalog  *catalog
	edits    map[Key]*edit
	required *overlay
	// released has the contested objects that Settle has found their XRs to release.
	released map[Key]release
	// older is what the state was made from, under From.
	older *older

	redefinitions once.Map[schema.GroupKind, redefinition]

	mu    sync.Mutex
	notes map[string]bool
}

// A Key names an XR.
type Key struct {
	schema.GroupKind

	Namespace, Name string
}

func keyOf(u *unstructured.Unstructured) Key {
	return Key{u.GroupVersionKind().GroupKind(), u.GetNamespace(), u.GetName()}
}

func (k Key) compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Kind, o.Kind), cmp.Compare(k.Group, o.Group), cmp.Compare(k.Namespace, o.Namespace), cmp.Compare(k.Name, o.Name))
}

// Load reads a starting state. It adds the CRDs of the settings to the Definitions.
func Load(ctx context.Context, r *manifest.Reader, stdin io.Reader, o Options) (*Fleet, error) {
	configured, err := repository.ConfiguredDefinitions(r)
	if err != nil {
		return nil, err
	}
	o.Definitions = slices.Concat(configured, o.Definitions)
	var s state.State
	var from *older
	switch {
	case o.Loaded != nil && len(o.From) == 0:
		s = o.Loaded
	case o.Live:
		s, err = state.Connect(ctx, state.LiveOptions{Context: o.Context, Namespace: o.Namespace})
	case len(o.From) > 0:
		o.All = true
		s, from, err = settleOlder(ctx, r, o)
	default:
		s, err = state.Read(ctx, stdin, o.State...)
	}
	if err != nil {
		return nil, err
	}
	return newFleet(ctx, s, from, o)
}

var (
	xrdKind      = xpv1.CompositeResourceDefinitionGroupVersionKind.GroupKind()
	functionKind = schema.GroupKind{Group: "pkg.crossplane.io", Kind: "Function"}
)

func newFleet(ctx context.Context, s state.State, from *older, o Options) (*Fleet, error) {
	f := &Fleet{Options: o, older: from, kinds: map[schema.GroupKind]bool{}, claims: map[schema.GroupKind]schema.GroupKind{}, notes: map[string]bool{}}
	f.Functions.Connections = &cluster.Connections{}
	xrds, _, err := documents(ctx, s, xrdKind)
	if err != nil {
		return nil, err
	}
	if err := repository.CheckXRDs(o.Documents); err != nil {
		return nil, err
	}
	f.stored, f.given = manifest.NewDefinitions(xrds...), manifest.NewDefinitions(o.Documents...)
	described := manifest.NewDefinitions(o.Definitions...)
	definitions := manifest.NewDefinitions(slices.Concat(filter(o.Definitions, (*manifest.Document).IsXRD), xrds, o.Documents)...)
	f.start = &cluster.Start{
		State: s,
		Seed:  strings.Join(o.From, " "),
		Server: apiserver.New(definitions.Lookup(func(kind schema.GroupKind) *manifest.Document {
			if item, _ := s.CRD(ctx, kind); item != nil { // Without it the kind has no schema, as in a dump.
				return manifest.FromObject(item.Object())
			}
			if def := described.Definition(kind); def != nil {
				return def.Document
			}
			return nil
		})),
		IsXR:      func(kind schema.GroupKind) bool { return f.kinds[kind] },
		Redefined: func(kind schema.GroupKind) bool { return f.redefinition(ctx, kind) != unchanged },
	}
	if f.catalog, err = newCatalog(ctx, f); err != nil {
		return nil, err
	}
	for _, def := range definitions.All() {
		if def.IsXRD() {
			if f.kinds[def.Defines] = true; def.ClaimKind != "" {
				f.claims[schema.GroupKind{Group: def.Defines.Group, Kind: def.ClaimKind}] = def.Defines
			}
		}
	}
	for kind := range f.catalog.byKind {
		f.kinds[kind] = true
	}
	if err := cmp.Or(f.checkUpdates(xrds), f.findPackages(ctx)); err != nil {
		return nil, err
	}
	others, err := f.findEdits(ctx)
	f.required = newOverlay(f, others, nil)
	f.start.Required, f.start.Pick = f.required, f.catalog.pick
	return f, err
}

// documents returns a state's objects of a kind. Where it cannot tell, there are none, and gap says why.
func documents(ctx context.Context, s state.State, kind schema.GroupKind) (docs []*manifest.Document, gap *state.Gap, err error) {
	items, err := s.List(ctx, kind.WithVersion(""), "")
	for _, item := range items {
		docs = append(docs, manifest.FromObject(item.Object()))
	}
	if gap = GapOf(err); gap != nil || errors.Is(err, state.ErrNotServed) {
		err = nil
	}
	return docs, gap, err
}

// GapOf returns what an error says that the starting state lacks, or nil for any other error.
func GapOf(err error) *state.Gap {
	gap, _ := errors.AsType[*state.Gap](err)
	return gap
}

// findPackages learns which package each Function is, by which a step finds its emulation.
func (f *Fleet) findPackages(ctx context.Context) error {
	docs, _, err := documents(ctx, f.start.State, functionKind)
	f.Functions.Packages, f.knowsFunctions = map[string]string{}, len(docs) > 0 && f.older == nil
	for _, d := range slices.Concat(docs, f.Documents) {
		if d.GroupVersionKind().GroupKind() == functionKind {
			f.Functions.Packages[d.Name()] = d.Text("spec", "package")
		}
	}
	return err
}

// Defines reports whether a kind's schema is known, with its defaults.
func (f *Fleet) Defines(kind schema.GroupKind) bool { return f.start.Server.Definition(kind) != nil }

// IsClaim reports whether a kind is that of a claim.
func (f *Fleet) IsClaim(kind schema.GroupKind) bool {
	_, ok := f.claims[kind]
	return ok
}

// Note records a sentence on what cannot be told, once however often it is given.
func (f *Fleet) Note(note string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notes[note] = true
}

// Notes returns what has been noted, sorted.
func (f *Fleet) Notes() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.notes))
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}
