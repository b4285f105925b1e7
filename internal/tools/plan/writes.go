package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// findHolds lists the resources that are held back or kept.
func (r *reader) findHolds(n *node) {
	existing := r.tree.Cluster.Resources(n.XR)
	for _, h := range slices.Concat(n.last.Waiting(), n.last.Kept()) {
		u := existing[h.Name]
		switch {
		case u != nil && r.tree.Cluster.WasMade(u):
		case h.Protected:
			n.add(h.Name, Keep, u, "no entry composes it, but it has lifecycle.delete: Skip", h.Position)
		default:
			n.add(h.Name, Wait, u, h.Reason, h.Position).fields = n.pendingFields(h.Name, u)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(existing)) {
		if f, why := n.pending.decides(name); f != nil && !r.tree.Cluster.WasMade(existing[name]) && n.find(name) == nil {
			at := n.last.Composition.InInput(n.last.Composition.Steps[f.Step], f.Place)
			n.add(name, Wait, existing[name], fmt.Sprintf("its condition needs %s, so whether it is deleted is known after apply", why), at)
		}
	}
}

// findWrites lists the resources that are created or updated.
func (r *reader) findWrites(ctx context.Context, n *node) {
	c, before := r.tree.Cluster, n.Resources
	// Each object, with the last reconcile that applied it.
	type applied struct {
		name          string
		before, after *unstructured.Unstructured
		result        *cluster.Result
	}
	var writes []*applied
	latest := map[string]*applied{}
	for _, reconcile := range n.Reconciles {
		known := reconcile.Unknown() == ""
		for _, composed := range reconcile.Composed {
			name, u := composed.Name, reconcile.After[composed.Name]
			if u == nil || !known {
				continue
			}
			if latest[name] == nil || !isSame(before[name], u) {
				latest[name] = &applied{name: name}
				if writes = append(writes, latest[name]); isSame(before[name], u) {
					latest[name].before = n.Resources[name]
				}
			}
			latest[name].after, latest[name].result = u, reconcile.Result
		}
		before = reconcile.After
	}
	for _, w := range writes {
		switch {
		case c.WasMade(w.after):
			at := w.result.Origin(w.name, kindPath)
			desired := w.result.ComposedNamed(w.name)
			n.add(w.name, Create, w.after, "", at).fields = withPending(creation(desired), n.pendingFields(w.name, nil))
		case !isSame(c.Get(w.after), w.after): // It is deleted in the end.
		case w.before == nil:
			w.before = cmp.Or(r.tree.Stored(ctx, w.after), w.after)
			added := n.add(w.name, Update, w.after, "it exists, and the XR takes it over", w.result.Origin(w.name, kindPath))
			added.fields, _ = r.differences(n, w.result, w.name, w.before, w.after)
		default:
			r.addUpdate(n, w.result, w.name, w.before, w.after)
		}
	}
}

func isSame(a, b *unstructured.Unstructured) bool {
	return a != nil && b != nil && a.GetUID() == b.GetUID() && a.GroupVersionKind().GroupKind() == b.GroupVersionKind().GroupKind()
}

func (r *reader) addUpdate(n *node, result *cluster.Result, name string, before, after *unstructured.Unstructured) {
	fields, doubt := r.differences(n, result, name, before, after)
	fields = withPending(fields, n.pendingFields(name, before))
	held := n.find(name)
	switch {
	case held != nil && held.Action == Keep && len(fields) == 0:
	case held != nil && held.Action == Wait && len(fields) > 0:
		held.Action, held.fields, held.Reason = Update, fields, "for now "+held.Reason
	case len(fields) > 0:
		n.add(name, Update, after, doubt, diagnostic.Position{}).fields = fields
	case doubt != "":
		n.add(name, Unknown, after, doubt, diagnostic.Position{})
	}
	if len(fields) > 0 && r.tree.Fleet.IsClaim(after.GroupVersionKind().GroupKind()) {
		n.add(name+"/*", Unknown, nil, "the XR of a composed claim is not planned", diagnostic.Position{})
	}
}
