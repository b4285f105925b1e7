package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Crossplane has no limits on nesting. These end a Composition that composes itself.
const (
	MaxDepth  = 10
	MaxNested = 1000
)

// Follows reports whether a composed resource is a nested XR that is reconciled too.
func (c *Cluster) Follows(u *unstructured.Unstructured) bool {
	if !c.Nested {
		return false
	}
	kind := u.GroupVersionKind().GroupKind()
	if c.start != nil && (c.start.IsXR(kind) || hasResourceRefs(u)) {
		return true
	}
	return slices.ContainsFunc(c.Compositions, func(c *manifest.Composition) bool { return c.CompositeType.GroupKind() == kind })
}

// ReconcileAll is Reconcile, and then the same for each nested XR. If there is one, it stores the outcomes.
func (c *Cluster) ReconcileAll(ctx context.Context, xr *XR) *Result {
	r := c.Reconcile(ctx, xr)
	if slices.ContainsFunc(r.Composed, func(composed Composed) bool { return c.Follows(composed.Resource) }) {
		r.stopped = c.descend(ctx, xr, r, r, 0)
	}
	return r
}

// descend stores an XR's reconcile, and does the same with one of each nested XR, which it adds to the outermost. Each
// has its own controller on a cluster, so a fatal result of one does not stop the others.
func (c *Cluster) descend(ctx context.Context, xr *XR, r, outermost *Result, depth int) error {
	if step, _ := r.Fatal(); r.Err != nil && step == nil {
		return r.Within(diagnostic.Of(r.Err)...)
	}
	if err := c.Store(xr, r); err != nil || !c.Nested {
		return err
	}
	resources := c.composedBy(xr.Object)
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		u, path := resources[name], r.Prefix+name
		switch {
		case !c.Follows(u):
			continue
		case depth == MaxDepth:
			return r.Composition.Errorf("spec.pipeline", "the nested XR %q is more than %d levels deep; does a Composition compose its own kind recursively?", path, MaxDepth)
		case len(outermost.Nested) == MaxNested:
			return r.Composition.Errorf("spec.pipeline", "there are more than %d nested XRs, counting up to %q", MaxNested, path)
		}
		composition, err := c.pick(ctx, u)
		if err != nil {
			return r.Composition.Errorf("spec.pipeline", "cannot follow the nested XR %q: %v", path, err)
		}
		nested := &XR{Object: u, Composition: composition, notRun: r.notRun()}
		result := c.Reconcile(ctx, nested)
		result.Prefix, outermost.Nested = path+"/", append(outermost.Nested, result)
		if err := c.descend(ctx, nested, result, outermost, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// hasResourceRefs reports whether an object is an XR that has composed something, whatever its XRD's scope.
func hasResourceRefs(u *unstructured.Unstructured) bool {
	spec, _ := u.Object["spec"].(map[string]any)
	machinery, _ := spec["crossplane"].(map[string]any)
	return machinery["resourceRefs"] != nil || spec["resourceRefs"] != nil && spec["compositionRef"] != nil
}

// pick returns a nested XR's Composition. One of Compositions wins over that of the starting state.
func (c *Cluster) pick(ctx context.Context, u *unstructured.Unstructured) (*Composition, error) {
	source, err := manifest.PickComposition(u, c.server.Definitions, c.Compositions)
	switch {
	case err != nil && c.start != nil:
		return c.start.Pick(ctx, u)
	case err != nil:
		return nil, err
	case c.prepared[source] == nil:
		c.prepared[source] = NewComposition(source)
	}
	return c.prepared[source], nil
}

// composite returns a view of an XR that knows where its kind has Crossplane's fields.
func (c *Cluster) composite(u *unstructured.Unstructured) *composite.Unstructured {
	xr := &composite.Unstructured{Unstructured: *u}
	if def := c.server.Definition(u.GroupVersionKind().GroupKind()); def != nil && def.Scope == manifest.ScopeLegacyCluster || (def == nil || !def.IsXRD()) && c.start != nil && looksLegacy(u) {
		xr.Schema = composite.SchemaLegacy
	}
	return xr
}

// composedBy returns the resources that a stored XR refers to, and that no other controls.
func (c *Cluster) composedBy(xr *unstructured.Unstructured) Resources {
	resources := Resources{}
	for _, ref := range c.composite(xr).GetResourceReferences() {
		u := c.objects[objectKey{ref.APIVersion, ref.Kind, cmp.Or(xr.GetNamespace(), ref.Namespace), ref.Name}]
		if u != nil && !controlledByAnother(u, xr) {
			resources[xcrd.GetCompositionResourceName(u)] = u
		}
	}
	return resources
}

// AllResources is Resources with those of nested XRs too, under names such as "network/vpc".
func (c *Cluster) AllResources(xr *XR) Resources {
	all, seen := Resources{}, map[objectKey]bool{}
	var add func(prefix string, resources Resources)
	add = func(prefix string, resources Resources) {
		for name, u := range resources {
			if all[prefix+name] = u; c.Follows(u) && !seen[keyOf(u)] {
				seen[keyOf(u)] = true
				add(prefix+name+"/", c.composedBy(u))
			}
		}
	}
	add("", c.Resources(xr))
	return all
}

// All returns the result and its nested ones.
func (r *Result) All() []*Result { return append([]*Result{r}, r.Nested...) }

// Owner returns the one of All whose resource a name such as "network/vpc" stands for, and its name there.
func (r *Result) Owner(name string) (*Result, string) {
	for _, nested := range slices.Backward(r.Nested) {
		if local, ok := strings.CutPrefix(name, nested.Prefix); ok {
			return nested, local
		}
	}
	return r, name
}

// Failure returns what kept any of All from its end, or nil. That is a fatal result only if nothing else went wrong.
func (r *Result) Failure() error {
	if r.stopped != nil {
		return r.stopped
	}
	if failed := r.Failed(); failed != nil {
		return failed.Within(diagnostic.Of(failed.Err)...)
	}
	return nil
}

// Failed returns the first of All that has an Err, or nil. It is nil too if not all nested XRs could be followed.
func (r *Result) Failed() *Result {
	for _, result := range r.All() {
		if result.Err != nil && r.stopped == nil {
			return result
		}
	}
	return nil
}

// Within returns copies of a reconcile's diagnostics that name its XR, if that is a nested one.
func (r *Result) Within(list ...*diagnostic.Diagnostic) (named diagnostic.List) {
	for _, d := range list {
		d = new(*d)
		if named = append(named, d); r.Prefix != "" {
			d.Message = fmt.Sprintf("in the nested XR %q: %s", strings.TrimSuffix(r.Prefix, "/"), d.Message)
		}
	}
	return named
}
