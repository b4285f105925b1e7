package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// A reader reads the plan from a tree that has settled.
type reader struct {
	tree  *fleet.Tree
	nodes []*node
	// movesSecrets is shared by all readers.
	movesSecrets *once.Map[*cluster.Composition, bool]
}

// A node is an XR's plan in the making. Its Changes are not masked yet.
type node struct {
	*fleet.Node

	parent  *node
	last    *cluster.Result
	changes []change
	// current reconciles the XR with no file applied, at most once. It gives nil if the state lacks its Composition.
	current func() *cluster.Result
	// imagined says that the XR seems new only because the state lacks it.
	imagined bool
	// unknown follows what the state lacks, and pending what is yet to be created.
	unknown, pending reach
}

// A change is a Change whose fields are not masked yet.
type change struct {
	Change

	fields []difference
}

func newReader(t *fleet.Tree, movesSecrets *once.Map[*cluster.Composition, bool]) *reader {
	return &reader{tree: t, movesSecrets: movesSecrets}
}

func (r *reader) read(ctx context.Context) (xrs []*XR) {
	byNode := map[*fleet.Node]*node{}
	for _, n := range r.tree.Nodes {
		byNode[n] = &node{Node: n, parent: byNode[n.Parent], last: n.Last(), current: sync.OnceValue(func() *cluster.Result { return r.tree.Baseline(ctx, n) })}
		r.nodes = append(r.nodes, byNode[n])
	}
	r.followDoubts()
	for _, n := range r.nodes {
		r.findRemovals(n)
	}
	for _, n := range r.nodes {
		if n.Before == nil && n.parent != nil {
			c := n.parent.find(n.Name)
			n.imagined = n.parent.imagined || c != nil && c.Action == Unknown
		}
		if n.last != nil && n.last.Composes() && n.Unknown() == "" && !n.Deleted {
			r.findHolds(n)
		}
		r.findWrites(ctx, n)
		r.findUnknowns(n)
	}
	mask := r.newMasker(ctx)
	for _, n := range r.nodes {
		if (n.Affected || n.Deleted) && !n.imagined {
			xrs = append(xrs, mask.xr(n, n.header(), n.Failures()))
		}
	}
	if root := r.nodes[0]; r.tree.ParentGap != nil && root.Affected && (root.Unknown() != "" || fleet.Differs(root.Before, root.Object)) {
		owner := metav1.GetControllerOf(root.Before)
		unknown := Change{Name: "*", Action: Unknown, Reason: r.tree.ParentGap.Message, Fields: []Field{}}
		xrs = slices.Insert(xrs, 0, &XR{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: root.Object.GetNamespace(), Name: owner.Name, Resources: []Change{unknown}})
	}
	return xrs
}

// baseline returns what the XR composes with no file applied, or nil if that is not known.
func (n *node) baseline() *cluster.Result {
	if r := n.current(); r != nil && r.Composes() && r.Unknown() == "" {
		return r
	}
	return nil
}

func (n *node) header() *XR {
	u := n.Object
	xr := &XR{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName(), State: n.Idle()}
	if labels := u.GetLabels(); n.Parent != nil {
		xr.Parent = fleet.Describe(n.Parent.Object)
	} else if name := labels[xcrd.LabelKeyClaimName]; name != "" {
		xr.Claim = labels[xcrd.LabelKeyClaimNamespace] + "/" + name
	}
	switch {
	case n.Deleted:
		xr.State = "deleted"
	case n.Before == nil && fleet.GapOf(n.Err) == nil:
		xr.State = cmp.Or(xr.State, "new")
	case n.Composition != nil && n.Composition.Kind() == xpv1.CompositionRevisionKind:
		xr.State = cmp.Or(xr.State, "on revision "+n.Composition.Name())
	}
	return xr
}

func (n *node) add(name string, action Action, u *unstructured.Unstructured, reason string, at diagnostic.Position) *change {
	c := change{Change: Change{Name: name, Action: action, Reason: reason, At: line(at)}}
	if u != nil {
		c.Kind, c.Object = u.GetKind(), u.GetName()
		c.key = fleet.Key{GroupKind: u.GroupVersionKind().GroupKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
	}
	if name == n.connectionSecret() {
		c.label = "connection Secret"
	}
	n.changes = append(n.changes, c)
	return &n.changes[len(n.changes)-1]
}

// connectionSecret is the name under which the function composes the Secret of a Crossplane v2 XR.
func (n *node) connectionSecret() string { return n.Object.GetName() + "-connection-secret" }

// find returns the last change of a resource, or nil.
func (n *node) find(name string) *change {
	for i, c := range slices.Backward(n.changes) {
		if c.Name == name {
			return &n.changes[i]
		}
	}
	return nil
}

func line(at diagnostic.Position) string {
	at.Column = 0
	return at.String()
}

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
	type write struct {
		name          string
		before, after *unstructured.Unstructured
		result        *cluster.Result
	}
	var writes []*write
	latest := map[string]*write{}
	for _, reconcile := range n.Reconciles {
		for _, composed := range reconcile.Composed {
			name, u := composed.Name, reconcile.After[composed.Name]
			if u == nil || reconcile.Unknown() != "" {
				continue
			}
			if latest[name] == nil || !isSame(before[name], u) {
				latest[name] = &write{name: name}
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
			desired := w.result.ComposedByName()[w.name]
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

// findUnknowns puts an unknown in place of each change that depends on what the state lacks. A deletion that is known
// stays.
func (r *reader) findUnknowns(n *node) {
	older := r.tree.Doubt(n.Node)
	all := cmp.Or(older.All, n.unknown.all)
	if !n.Deleted {
		all = cmp.Or(n.Unknown(), all)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(n.Resources)), maps.Keys(older.HeldBack))
	names = slices.AppendSeq(names, maps.Keys(n.unknown.unseen))
	for _, c := range n.changes {
		names = append(names, c.Name)
	}
	if n.last != nil && all != "" {
		names = slices.AppendSeq(names, maps.Keys(n.last.ComposedByName()))
	}
	if len(names) == 0 && all != "" {
		names = []string{"*"}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		why := cmp.Or(all, n.unknown.names[name], n.unseen(name), n.unknown.touches(name), n.heldBefore(older, name))
		if c := n.find(name); why == "" && c != nil && c.Action == Wait && n.Resources[name] == nil {
			why = n.unknown.anyResource
		}
		if why == "" || !n.Affected && !n.Deleted || n.Idle() != "" && !n.Deleted {
			continue
		}
		certain := older.All == "" && n.unseen(name) == "" && n.unknown.decidedBy(name) == ""
		n.changes = slices.DeleteFunc(n.changes, func(c change) bool {
			return c.Name == name && (c.Action != Delete && c.Action != Orphan || !certain)
		})
		if c := n.find(name); c == nil || n.last != nil && n.last.ComposedByName()[name] != nil {
			n.add(name, Unknown, n.Resources[name], why, diagnostic.Position{})
		}
	}
	for _, gap := range n.unknown.unnamed {
		if gap.Ref == nil {
			n.add(gap.Resource, Unknown, nil, gap.Message, diagnostic.Position{})
			continue
		}
		c := n.add(gap.Ref.Kind+"/"+gap.Ref.Name, Unknown, nil, gap.Message, diagnostic.Position{})
		c.Kind, c.Object, c.label = gap.Ref.Kind, gap.Ref.Name, "(missing)"
	}
}

// heldBefore returns why a resource may exist although the older files hold it back, or "".
func (n *node) heldBefore(older fleet.Doubt, name string) string {
	for held, why := range older.HeldBack {
		if n.Resources[name] == nil && (held == name || strings.HasPrefix(name, held+"-") && n.last != nil && n.last.Flows().Group(name) == held) {
			return "the older files hold it back: " + why
		}
	}
	return ""
}
