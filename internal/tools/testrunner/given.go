package testrunner

import (
	"context"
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
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// applyGiven makes a step's changes to the cluster.
func (t *testRun) applyGiven(ctx context.Context, g Given, at value.Path) (err error) {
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

	return t.changeResources(ctx, g, at)
}

func (t *testRun) changeResources(ctx context.Context, g Given, at value.Path) error {
	resources := t.cluster.AllResources(t.xr)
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
			u, change := resources[name], g.Resources[pattern]
			if u == nil {
				continue // It went with a nested XR.
			}
			if t.cluster.Follows(u) && (change.Ready != nil || change.status() != nil || change.ConnectionDetails != nil) {
				if name == pattern {
					return errorAt(t.doc, place, "%q is a nested XR, whose own Composition sets its status and connection details; change its resources instead, which are named %s/NAME", name, name)
				}
				continue
			}
			if err := t.checkStatus(ctx, u, name, change, place); err != nil {
				return err
			}
			if err := t.change(resources, name, change); err != nil {
				return errorAt(t.doc, place, "cannot change resource %q: %v", name, err)
			}
		}
	}
	return nil
}

// status returns the fields of a status that a change sets, or nil.
func (c Change) status() Object {
	merged, _ := c.Merge["status"].(map[string]any)
	if merged == nil && c.Status == nil {
		return nil
	}
	return merge(merge(nil, merged), c.Status)
}

// checkStatus rejects a status that the resource could not have on a cluster.
func (t *testRun) checkStatus(ctx context.Context, u *unstructured.Unstructured, name string, change Change, at value.Path) error {
	problems, err := t.cluster.CheckStatus(ctx, u, change.status())
	if len(problems) == 0 {
		return err
	}
	if change.Status == nil {
		at = under(at, "merge")
	}
	var list diagnostic.List
	for _, p := range problems {
		d := errorAt(t.doc, slices.Concat(at, p.Path), "resource %q, a %s, cannot have this %s", name, u.GetKind(), p.Path)
		if p.QuotesNoValue || !t.secrets.Covers(redact.Field{In: program.Resources, Resource: name, Path: p.Path}) {
			d.Message += ": " + p.Message
		} else {
			d.Position.Source = ""
		}
		list = append(list, d)
	}
	return list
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
		left := t.cluster.AllResources(t.xr)
		maps.DeleteFunc(resources, func(name string, _ *unstructured.Unstructured) bool { return left[name] == nil })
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

func patchContext(values, patch, environment Object) Object {
	values = merge(values, patch)
	if environment != nil {
		values = merge(values, Object{program.EnvironmentKey: map[string]any(environment)})
	}
	return values
}
