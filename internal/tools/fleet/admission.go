package fleet

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// checkUpdates returns why the API server would reject the files' Compositions and XRDs, given those that it has.
func (f *Fleet) checkUpdates(xrds []*manifest.Document) error {
	var refusals diagnostic.List
	refuse := func(d *manifest.Document, place program.Place, why string) {
		refusals = append(refusals, d.Errorf(place, "the API server would reject %s: %s", d.Describe(), why))
	}
	immutable := func(d, old *manifest.Document, places ...program.Place) {
		for _, place := range places {
			if was, is := jsondiff.At(old.Value, place.Path()), jsondiff.At(d.Value, place.Path()); was != nil && is != nil && !reflect.DeepEqual(was, is) {
				refuse(d, place, fmt.Sprintf("%s cannot be changed from %v", place, was))
			}
		}
	}
	for name, c := range f.catalog.given {
		if old := f.catalog.stored[name]; old != nil {
			immutable(c.Document, old.Document, "spec.compositeTypeRef.apiVersion", "spec.compositeTypeRef.kind")
		}
		for i, s := range c.Steps {
			if slices.ContainsFunc(c.Steps[:i], func(earlier manifest.Step) bool { return earlier.Name == s.Name }) {
				refuse(c.Document, s.Place, fmt.Sprintf("two steps have the name %q", s.Name))
			}
		}
	}
	for _, d := range filter(f.Documents, (*manifest.Document).IsXRD) {
		for _, old := range filter(xrds, func(old *manifest.Document) bool { return old.Name() == d.Name() }) {
			immutable(d, old, "spec.group", "spec.scope", "spec.names.kind", "spec.names.plural", "spec.claimNames.kind", "spec.claimNames.plural", "spec.enforcedCompositionRef.name")
		}
	}
	if refusals.Sort(); len(refusals) > 0 {
		return refusals
	}
	return nil
}

// checkFunctions returns an error if a Composition of the files is the first to call a Function that is not installed.
func (f *Fleet) checkFunctions(c *cluster.Composition) error {
	if given := f.catalog.given[c.Name()]; !f.knowsFunctions || given == nil || given.Document != c.Document {
		return nil
	}
	for _, s := range c.Steps {
		if _, installed := f.Functions.Packages[s.Function]; !installed && !f.catalog.called[s.Function] {
			names := slices.Sorted(maps.Keys(f.Functions.Packages))
			return c.Errorf(s.Place.Field("functionRef"), "the cluster has no Function %q; %s", s.Function, spelling.Suggest(s.Function, names))
		}
	}
	return nil
}
