package testrunner

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// applyGiven makes a step's changes to the cluster.
func (t *testRun) applyGiven(g Given, at value.Path) (err error) {
	if g.Composition != nil {
		was := t.xr.Composition.CompositeType
		if t.xr.Composition, err = t.composition(g.Composition, under(at, "composition")); err != nil {
			return err
		}
		if is := t.xr.Composition.CompositeType; is != was {
			return errorAt(t.doc, under(at, "composition"), "this Composition is for %s %s, and the XR is %s %s", is.GroupVersion(), is.Kind, was.GroupVersion(), was.Kind)
		}
	}
	if g.RequiredResources != nil {
		if err := t.setRequired(g.RequiredResources, under(at, "requiredResources")); err != nil {
			return err
		}
	}
	xr := &unstructured.Unstructured{Object: merge(t.xr.Object.Object, g.XR)}
	if !sameIdentity(t.xr.Object, xr) {
		return errorAt(t.doc, under(at, "xr"), "%v", errIdentity)
	}
	t.xr.Object, t.xr.Context = xr, patchContext(t.xr.Context, g.Context, g.Environment)

	resources := t.cluster.Resources(t.xr)
	existing := slices.Sorted(maps.Keys(resources))
	patterns := slices.Sorted(maps.Keys(g.Resources))
	slices.SortStableFunc(patterns, func(a, b string) int { return min(strings.Count(b, "*"), 1) - min(strings.Count(a, "*"), 1) })
	for _, pattern := range patterns {
		place, names := under(at, "resources", pattern), matching(pattern, resources)
		switch {
		case len(existing) == 0:
			return errorAt(t.doc, place, "no resource exists yet; a step can change only what earlier steps have created")
		case len(names) == 0:
			return errorAt(t.doc, place, "no resource %q exists before this step; %s", pattern, spelling.Suggest(pattern, existing))
		}
		for _, name := range names {
			if err := t.change(resources, name, g.Resources[pattern]); err != nil {
				return errorAt(t.doc, place, "cannot change resource %q: %v", name, err)
			}
		}
	}
	return nil
}

func matching(pattern string, resources cluster.Resources) []string {
	if _, exists := resources[pattern]; exists {
		return []string{pattern}
	}
	re, err := regexp.Compile("^(?s)" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	return slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(name string) bool { return err != nil || !re.MatchString(name) })
}

var errIdentity = errors.New("an object's apiVersion, kind, name and namespace cannot change")

func sameIdentity(a, b *unstructured.Unstructured) bool {
	return a.GroupVersionKind() == b.GroupVersionKind() && a.GetName() == b.GetName() && a.GetNamespace() == b.GetNamespace()
}

// change changes a resource in the cluster, and in resources.
func (t *testRun) change(resources cluster.Resources, name string, change Change) (err error) {
	u := resources[name]
	if change.Delete {
		t.cluster.Delete(u)
		delete(resources, name)
		return nil
	}
	edited := &unstructured.Unstructured{Object: merge(u.Object, change.Merge)}
	if change.Status != nil {
		edited.Object = merge(edited.Object, Object{"status": map[string]any(change.Status)})
	}
	if change.Ready != nil {
		edited = cluster.WithReady(edited, *change.Ready)
	}
	if !sameIdentity(u, edited) {
		return errIdentity
	}
	resources[name], err = t.cluster.Update(edited, change.ConnectionDetails)
	return err
}

func patchContext(context, patch, environment Object) Object {
	context = merge(context, patch)
	if environment != nil {
		context = merge(context, Object{program.EnvironmentKey: map[string]any(environment)})
	}
	return context
}
