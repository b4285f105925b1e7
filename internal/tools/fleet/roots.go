package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A Root is an XR that no other composes. One with no name stands for the XRs of a kind that cannot be listed.
type Root struct {
	Key

	// gap says what the state lacks: the XRs of the kind, or else the XR that composes this one.
	gap *state.Gap
}

// Roots returns the outermost XRs of all those that the files could affect, in order.
func (f *Fleet) Roots(ctx context.Context) ([]Root, error) {
	roots := map[Key]Root{}
	var lacking []Root
	for kind := range f.kinds {
		if !f.mayAffect(ctx, kind) {
			continue
		}
		items, err := f.start.State.List(ctx, kind.WithVersion(""), f.Namespace)
		missing := filter(f.start.State.Missing(kind), func(ref state.Reference) bool { return f.inNamespace(ref.From) })
		switch gap := GapOf(err); {
		case gap != nil && gap.Reason == state.NoKind && len(missing) == 0:
			lacking = append(lacking, Root{Key{GroupKind: kind}, gap})
		case gap != nil:
			roots[Key{GroupKind: kind}] = Root{Key{GroupKind: kind}, gap}
		case err != nil && !errors.Is(err, state.ErrNotServed):
			return nil, err
		default:
			for _, ref := range missing {
				key := Key{kind, ref.Namespace, ref.Name}
				roots[key] = Root{Key: key} // Open finds that it is unknown.
			}
		}
		f.noteUnlisted(kind, items)
		for _, item := range items {
			if f.inNamespace(item) {
				root, err := f.rootOf(ctx, item)
				if err != nil {
					return nil, err
				}
				roots[root.Key] = root
			}
		}
	}
	f.addLacking(roots, lacking)
	for key := range f.edits {
		root := Root{Key: key}
		if item, _ := f.start.State.Get(ctx, key.WithVersion(""), key.Namespace, key.Name); item != nil { // Open reports a failure.
			var err error
			if root, err = f.rootOf(ctx, item); err != nil {
				return nil, err
			}
		}
		roots[root.Key] = root
	}
	if len(roots) == 0 && f.Namespace != "" {
		f.Note(fmt.Sprintf("The namespace %s has no XR or claim of the affected kinds.", f.Namespace))
	}
	return slices.SortedFunc(maps.Values(roots), func(a, b Root) int { return a.compare(b.Key) }), nil
}

// inNamespace reports whether an XR or a claim is in the chosen namespace, if there is one.
func (f *Fleet) inNamespace(item *state.Item) bool {
	return f.Namespace == "" || f.Namespace == cmp.Or(item.Namespace, item.Labels[xcrd.LabelKeyClaimNamespace])
}

// addLacking deals with the kinds of which a dump has no object. It cannot show that there are none, but if it has other
// XRs, it is taken to have them all.
func (f *Fleet) addLacking(roots map[Key]Root, lacking []Root) {
	anyFound := len(roots) > 0
	for _, root := range lacking {
		if !anyFound && len(f.edits) == 0 && f.givesComposition(root.GroupKind) {
			roots[root.Key] = root
		} else if f.All && f.older == nil || f.givesComposition(root.GroupKind) || !anyFound {
			f.Note(fmt.Sprintf("It is assumed that no %s exists, because %s.", root.Kind, root.gap.Message))
		}
	}
}

// noteUnlisted says so if a dump has some XRs of a kind, and the resources of others.
func (f *Fleet) noteUnlisted(kind schema.GroupKind, items []*state.Item) {
	unlisted := maps.Clone(f.start.State.Controlled(kind))
	for _, item := range items {
		delete(unlisted, item.Name)
	}
	for _, ref := range f.start.State.Missing(kind) {
		delete(unlisted, ref.Name)
	}
	if len(items) > 0 && len(unlisted) > 0 && f.Namespace == "" {
		f.Note(fmt.Sprintf("The dump has resources of %s XRs that are missing from it, so those XRs are skipped: %s.", kind.Kind, spelling.List(slices.Sorted(maps.Keys(unlisted)))))
	}
}

func (f *Fleet) givesComposition(kind schema.GroupKind) bool {
	return slices.ContainsFunc(f.catalog.byKind[kind], func(c *manifest.Composition) bool { return f.catalog.given[c.Name()] != nil })
}

// mayAffect reports whether the files could change any XR of a kind, other than by having it.
func (f *Fleet) mayAffect(ctx context.Context, kind schema.GroupKind) bool {
	return f.All || f.givesComposition(kind) || f.redefinition(ctx, kind) != unchanged ||
		slices.ContainsFunc(f.Documents, (*manifest.Document).IsCRD) ||
		slices.ContainsFunc(f.catalog.byKind[kind], func(c *manifest.Composition) bool { return f.required.anyChanged(ctx, f.catalog.required(c)) }) ||
		f.catalog.gap != nil && f.required.anyChanged(ctx, environment)
}

// environment is what a Composition that the state lacks is taken to ask for.
var environment = map[string]bool{"EnvironmentConfig": true}

// rootOf follows the controllers of an XR for as long as they are XRs.
func (f *Fleet) rootOf(ctx context.Context, item *state.Item) (Root, error) {
	for range cluster.MaxDepth {
		owner := item.Controller
		if owner == nil {
			break
		}
		kind, outermost := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), item.Labels[xcrd.LabelKeyNamePrefixForComposed]
		if !f.kinds[kind] && (outermost == "" || outermost == item.Name) {
			break
		}
		parent, err := f.start.State.Get(ctx, kind.WithVersion(""), item.Namespace, owner.Name)
		if gap := GapOf(err); gap != nil {
			if parent, _ = f.start.State.Get(ctx, kind.WithVersion(""), "", owner.Name); parent == nil { // It may have no namespace.
				return Root{Key{item.GroupKind(), item.Namespace, item.Name}, gap}, nil
			}
		} else if !isAbsence(err) {
			return Root{}, err
		}
		if parent == nil {
			break
		}
		item = parent
	}
	return Root{Key: Key{item.GroupKind(), item.Namespace, item.Name}}, nil
}
