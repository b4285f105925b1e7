package testrunner

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// give makes a step's changes to the cluster.
func (s sources) give(c *world, g Given, at value.Path) (err error) {
	if g.Composition != nil {
		was := c.composition.CompositeType
		if c.composition, err = s.composition(g.Composition, under(at, "composition")); err != nil {
			return err
		}
		if is := c.composition.CompositeType; is != was {
			return errorAt(s.doc, under(at, "composition"), "this Composition is for %s %s, and the XR is %s %s", is.GroupVersion(), is.Kind, was.GroupVersion(), was.Kind)
		}
	}
	if g.RequiredResources != nil {
		if c.required, err = s.resources(g.RequiredResources, under(at, "requiredResources")); err != nil {
			return err
		}
	}
	c.editContext(g.Context, g.Environment)
	xr := &unstructured.Unstructured{Object: merge(c.xr.Object, g.XR)}
	if !sameIdentity(c.xr, xr) {
		return errorAt(s.doc, under(at, "xr"), "%v", errIdentity)
	}
	c.xr = xr

	existing := slices.Sorted(maps.Keys(c.resources))
	patterns := slices.Sorted(maps.Keys(g.Resources))
	slices.SortStableFunc(patterns, func(a, b string) int { return min(strings.Count(b, "*"), 1) - min(strings.Count(a, "*"), 1) })
	for _, pattern := range patterns {
		place, names := under(at, "resources", pattern), matching(pattern, c.resources)
		switch {
		case len(existing) == 0:
			return errorAt(s.doc, place, "no resource exists yet; a step can change only what earlier steps have created")
		case len(names) == 0:
			return errorAt(s.doc, place, "no resource %q exists before this step; %s", pattern, spelling.Suggest(pattern, existing))
		}
		for _, name := range names {
			if err := c.change(name, g.Resources[pattern]); err != nil {
				return errorAt(s.doc, place, "cannot change resource %q: %v", name, err)
			}
		}
	}
	return nil
}

func matching(pattern string, resources map[string]resource) []string {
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

func (c *world) change(name string, change Change) error {
	r := c.resources[name]
	if change.Delete {
		delete(c.resources, name)
		return nil
	}
	object := merge(r.object.Object, change.Merge)
	if change.Status != nil {
		object = merge(object, Object{"status": map[string]any(change.Status)})
	}
	if change.Ready != nil {
		object = withReady(object, *change.Ready)
	}
	if !sameIdentity(r.object, &unstructured.Unstructured{Object: object}) {
		return errIdentity
	}
	s, err := c.store(r.object.GroupVersionKind())
	if err != nil {
		return err
	}
	if r.object, err = s.update(r.object, object); err != nil {
		return err
	}
	if change.ConnectionDetails != nil {
		if r.details = change.ConnectionDetails; connectionSecret(r.object, r.details) == nil {
			return errors.New("it has no spec.writeConnectionSecretToRef.name, so Crossplane would see no connection details")
		}
	}
	c.resources[name] = r
	return nil
}

// withReady sets the Ready condition, and leaves the others.
func withReady(object map[string]any, ready bool) map[string]any {
	condition := map[string]any{"type": "Ready", "status": "False", "reason": "Unavailable", "lastTransitionTime": epoch.Format(time.RFC3339)}
	if ready {
		condition["status"], condition["reason"] = "True", "Available"
	}
	conditions, _, _ := unstructured.NestedSlice(object, "status", "conditions") // What is no list is replaced.
	conditions = slices.DeleteFunc(conditions, func(c any) bool {
		fields, _ := c.(map[string]any)
		return fields["type"] == "Ready"
	})
	return merge(object, Object{"status": map[string]any{"conditions": append(conditions, condition)}})
}
