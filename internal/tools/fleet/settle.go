package fleet

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// maxRounds ends XRs that never settle. A value needs a round for each nested XR that it goes up through.
const maxRounds = 30

// Settle reconciles the affected XRs as Crossplane's watches would: an XR again after it has changed anything, a nested
// one after its parent has changed it, and a parent after a nested XR has changed itself. Any other is left alone, so it
// need not be one that can be run. With ready, each resource gets ready as soon as it exists.
func (t *Tree) Settle(ctx context.Context, ready bool) {
	for _, n := range t.Nodes {
		n.due = n.Affected
		t.deleteIfLacking(n)
	}
	due := func(n *Node) bool { return n.due && !n.Deleted }
	for round := 0; round <= maxRounds && slices.ContainsFunc(t.Nodes, due) && ctx.Err() == nil; round++ {
		for i := 0; i < len(t.Nodes); i++ { //nolint:intrange // It grows.
			switch n := t.Nodes[i]; {
			case !due(n):
			case round == maxRounds:
				n.due, n.Err = false, fmt.Errorf("it is still changing after %d reconciles", maxRounds)
			default:
				n.due, n.Affected = false, true
				t.reconcile(ctx, n, ready)
			}
		}
	}
}

// Idle returns why Crossplane does not reconcile the XR, or "".
func (n *Node) Idle() string {
	switch {
	case meta.IsPaused(n.Object):
		return "paused"
	case meta.WasDeleted(n.Object):
		return "being deleted"
	}
	return ""
}

// Last returns the node's last reconcile, or nil.
func (n *Node) Last() *cluster.Result {
	if len(n.Reconciles) == 0 {
		return nil
	}
	return n.Reconciles[len(n.Reconciles)-1].Result
}

// Unknown returns why it is not known what becomes of the XR's resources, as a clause, or "".
func (n *Node) Unknown() string {
	if gap := GapOf(n.Err); gap != nil {
		return gap.Message
	}
	if last := n.Last(); last != nil {
		return last.Unknown()
	}
	return ""
}

// Failures returns why the XR's file, its pipeline or its writes would fail, in the end.
func (n *Node) Failures() (list diagnostic.List) {
	if n.Refused != nil {
		list = diagnostic.Of(n.Refused)
	}
	switch last := n.Last(); {
	case n.Unknown() != "" || n.Deleted:
	case n.Err != nil:
		list = append(list, diagnostic.Of(n.Err)...)
	case last != nil && last.Err != nil:
		list = append(list, diagnostic.Of(last.Err)...)
	case last != nil:
		for _, f := range last.Findings {
			if f.IsRejection() {
				list = append(list, f.Diagnostic())
			}
		}
	}
	return list
}

func (t *Tree) reconcile(ctx context.Context, n *Node, ready bool) {
	if n.Idle() != "" {
		return
	}
	c, xr, before := t.Cluster, n.Object, t.Cluster.Resources(n.XR)
	var r *cluster.Result
	if t.Pick(ctx, n) {
		r = c.Reconcile(ctx, n.XR)
		r.Prefix = n.Prefix()
		if r.Unknown() == "" {
			n.Err = c.Store(n.XR, r)
		}
		if ready {
			c.MakeReady(n.XR)
		}
		n.Reconciles = append(n.Reconciles, Reconcile{r, c.Resources(n.XR)})
	}
	if n.Unknown() != "" && n.Parent != nil && !n.Parent.Affected { // What reads the XR is unknown too.
		n.Parent.due = true
	}
	if r == nil || n.Err != nil || n.Unknown() != "" {
		return
	}
	after, isNew := n.Reconciles[len(n.Reconciles)-1].After, n.Before == nil && len(n.Reconciles) == 1
	changed := isNew || r.Published || Differs(xr, n.Object)
	if n.due = r.Err == nil && (changed || !c.Diff(before, after).None()); changed && n.Parent != nil {
		n.Parent.due = true
	}
	t.remove(r.Removals)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if u := after[name]; u != before[name] && c.Follows(u) {
			t.follow(ctx, n, name, u)
		}
	}
}

// follow has a nested XR reconciled that its parent has written.
func (t *Tree) follow(ctx context.Context, parent *Node, name string, u *unstructured.Unstructured) {
	switch n := parent.children[name]; {
	case n != nil && !n.Deleted && n.Object.GetUID() == u.GetUID():
		n.Object, n.due = u, n.due || Differs(n.Object, u)
	case parent.depth() == cluster.MaxDepth:
		parent.Err = fmt.Errorf("the nested XR %q is more than %d levels deep; does a Composition compose its own kind recursively?", name, cluster.MaxDepth)
	case len(t.Nodes) > cluster.MaxNested:
		parent.Err = fmt.Errorf("there are more than %d nested XRs", cluster.MaxNested)
	case t.Cluster.WasMade(u):
		t.add(ctx, &Node{Parent: parent, Name: name, due: true}, u)
	default:
		t.open(ctx, &Node{Parent: parent, Name: name, Before: u, due: true}, nil)
	}
}

// remove marks the XRs that are deleted. An XR that was denied an object which another controls may have it now.
func (t *Tree) remove(removals []cluster.Removal) {
	for _, removal := range removals {
		for _, n := range t.Nodes {
			n.Deleted = n.Deleted || !removal.Orphaned && keyOf(n.Object) == keyOf(removal.Object) && n.Object.GetUID() == removal.Object.GetUID()
			n.due = n.due || n.Last() != nil && len(n.Last().Refused()) > 0
		}
	}
}

// Differs reports whether two forms of an XR differ in anything that a pipeline acts on.
func Differs(a, b *unstructured.Unstructured) bool {
	return a != b && !reflect.DeepEqual(substance(a), substance(b))
}

// substance leaves out of an XR what Crossplane rewrites as it goes: most metadata, and of conditions all but their status.
func substance(xr *unstructured.Unstructured) []any {
	status, _ := xr.Object["status"].(map[string]any)
	conditions, _ := status["conditions"].([]any)
	statuses := map[any]any{}
	for _, c := range conditions {
		if fields, _ := c.(map[string]any); fields["type"] != "Responsive" {
			statuses[fmt.Sprint(fields["type"])] = fields["status"]
		}
	}
	rest := map[string]any{}
	maps.Copy(rest, status)
	delete(rest, "conditions")
	return []any{xr.GetLabels(), xr.GetAnnotations(), xr.Object["spec"], rest, statuses}
}
