package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

var (
	compositionKind = xpv1.CompositionGroupVersionKind.GroupKind()
	revisionKind    = xpv1.CompositionRevisionGroupVersionKind.GroupKind()
)

// A catalog has the Compositions and their revisions, and says which one an XR runs.
type catalog struct {
	fleet *Fleet
	// given has the Compositions of the files, and stored those of the state, by name. byKind has those that there are
	// once the files are applied.
	given, stored map[string]*manifest.Composition
	byKind        map[schema.GroupKind][]*manifest.Composition
	// called has the Functions that those of the state call.
	called map[string]bool
	// gap is why stored is empty, if the state cannot tell.
	gap *state.Gap

	revisions once.Map[string, *manifest.Composition]
	prepared  once.Map[*manifest.Composition, *cluster.Composition]
	requires  once.Map[*manifest.Document, map[string]bool]
	// anyRequires has the kinds that any Composition asks for.
	anyRequires func() map[string]bool
}

func newCatalog(ctx context.Context, f *Fleet) (*catalog, error) {
	c := &catalog{fleet: f, byKind: map[schema.GroupKind][]*manifest.Composition{}}
	docs, gap, err := documents(ctx, f.start.State, compositionKind)
	if err != nil {
		return nil, err
	}
	if c.stored, err = byName(docs); err != nil {
		return nil, err
	}
	if c.given, err = byName(filter(f.Documents, func(d *manifest.Document) bool { return d.GroupVersionKind().GroupKind() == compositionKind })); err != nil {
		return nil, err
	}
	c.called = map[string]bool{}
	for _, composition := range c.stored {
		for _, s := range composition.Steps {
			c.called[s.Function] = true
		}
	}
	all := map[string]*manifest.Composition{}
	if c.gap = gap; f.older == nil {
		maps.Copy(all, c.stored)
	}
	maps.Copy(all, c.given)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		kind := all[name].CompositeType.GroupKind()
		c.byKind[kind] = append(c.byKind[kind], all[name])
	}
	c.anyRequires = sync.OnceValue(func() map[string]bool {
		kinds := map[string]bool{}
		for _, composition := range all {
			maps.Copy(kinds, c.required(composition))
		}
		return kinds
	})
	return c, nil
}

func byName(docs []*manifest.Document) (map[string]*manifest.Composition, error) {
	all := map[string]*manifest.Composition{}
	for _, d := range docs {
		c, err := d.Composition()
		if err != nil {
			return nil, err
		}
		if other := all[d.Name()]; other != nil && !reflect.DeepEqual(other.Value, d.Value) {
			return nil, twice(d, other.Document)
		}
		all[d.Name()] = c
	}
	return all, nil
}

func twice(d, other *manifest.Document) error {
	return d.Errorf("metadata.name", "%s is also at %s, with different content; remove one of them", d.Describe(), other.At())
}

// required returns the kinds that a Composition's steps ask for.
func (c *catalog) required(composition *manifest.Composition) map[string]bool {
	kinds, _ := c.requires.Get(composition.Document, func() (map[string]bool, error) {
		return c.fleet.Functions.RequiredKinds(cluster.NewComposition(composition)), nil
	})
	return kinds
}

// pick returns what Crossplane would run for an XR, once the files are applied.
func (c *catalog) pick(ctx context.Context, u *unstructured.Unstructured) (*cluster.Composition, error) {
	source, err := c.source(ctx, u)
	if err != nil {
		return nil, err
	}
	return c.prepare(source)
}

func (c *catalog) source(ctx context.Context, u *unstructured.Unstructured) (*manifest.Composition, error) {
	start, kind := c.fleet.start, u.GroupVersionKind().GroupKind()
	xr := start.Composite(u)
	revision, policy := xr.GetCompositionRevisionReference(), xr.GetCompositionUpdatePolicy()
	if revision != nil && policy != nil && *policy == xpv2.UpdateManual {
		return c.revision(ctx, revision.Name)
	}
	composition, err := manifest.PickComposition(u, start.Server.Definitions, c.byKind[kind])
	if ref := xr.GetCompositionReference(); err != nil && c.fleet.older == nil {
		switch {
		case ref != nil && c.given[ref.Name] == nil && c.stored[ref.Name] == nil:
			if _, lookUp := start.State.Get(ctx, compositionKind.WithVersion(""), "", ref.Name); lookUp != nil {
				err = lookUp
			}
		case ref == nil && c.gap != nil && errors.Is(err, manifest.ErrNoComposition):
			err = c.gap
		}
	}
	if GapOf(err) != nil && revision != nil { // What the XR runs now will do, because the files do not change it.
		if current, lookUp := c.revision(ctx, revision.Name); lookUp == nil && current.CompositionName() == xr.GetCompositionReference().Name {
			return current, nil
		}
	}
	selector := xr.GetCompositionRevisionSelector()
	if err != nil || selector == nil || policy == nil || *policy != xpv2.UpdateAutomatic {
		return composition, err
	}
	return c.latestRevision(ctx, composition, selector.MatchLabels)
}

// latestRevision returns the last revision of a Composition that has some labels. Each has those that it had then.
func (c *catalog) latestRevision(ctx context.Context, composition *manifest.Composition, wanted labels.Set) (*manifest.Composition, error) {
	own := labels.Set{xpv1.LabelCompositionName: composition.Name()}
	selector := labels.SelectorFromValidatedSet(labels.Merge(wanted, own))
	if selector.Matches(labels.Merge(composition.Labels(), own)) {
		return composition, nil
	}
	items, err := c.fleet.start.State.List(ctx, revisionKind.WithVersion(""), "")
	var latest *manifest.Composition
	for _, item := range filter(items, func(item *state.Item) bool { return selector.Matches(labels.Set(item.Labels)) }) {
		revision, err := c.revision(ctx, item.Name)
		if err != nil {
			return nil, err
		}
		if latest == nil || revision.Revision() > latest.Revision() {
			latest = revision
		}
	}
	if latest == nil && err == nil {
		err = fmt.Errorf("no revision of Composition %q has the labels %s of the compositionRevisionSelector", composition.Name(), wanted)
	}
	return latest, err
}

func (c *catalog) revision(ctx context.Context, name string) (*manifest.Composition, error) {
	return c.revisions.Get(name, func() (*manifest.Composition, error) {
		for _, d := range c.fleet.Documents {
			if d.Name() == name && d.GroupVersionKind().GroupKind() == revisionKind {
				return d.Composition()
			}
		}
		item, err := c.fleet.start.State.Get(ctx, revisionKind.WithVersion(""), "", name)
		if err != nil {
			return nil, err
		}
		if item == nil {
			return nil, fmt.Errorf("there is no CompositionRevision %q", name)
		}
		return manifest.FromObject(item.Object()).Composition()
	})
}

// current returns what an XR of the state runs now, or nil if the state does not say.
func (c *catalog) current(ctx context.Context, u *unstructured.Unstructured) *cluster.Composition {
	xr := c.fleet.start.Composite(u)
	var source *manifest.Composition
	if ref := xr.GetCompositionRevisionReference(); ref != nil {
		source, _ = c.revision(ctx, ref.Name) // Its Composition is the next best.
	}
	if ref := xr.GetCompositionReference(); source == nil && ref != nil {
		source = c.stored[ref.Name]
	}
	if source == nil {
		return nil
	}
	prepared, _ := c.prepare(source)
	return prepared
}

func (c *catalog) prepare(source *manifest.Composition) (*cluster.Composition, error) {
	return c.prepared.Get(source, func() (*cluster.Composition, error) {
		d, err := source.WithLines()
		if err != nil {
			return nil, err
		}
		withLines := *source
		withLines.Document = d
		return cluster.NewComposition(&withLines), nil
	})
}
