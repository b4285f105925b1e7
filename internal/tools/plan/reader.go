package plan

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
)

// A reader reads the plan from a tree that has settled.
type reader struct {
	tree  *fleet.Tree
	nodes []*node
	// secrecy is shared by all readers.
	secrecy *secrecy
}

// A node is an XR's plan in the making. Its Changes are not masked yet.
type node struct {
	*fleet.Node

	parent  *node
	last    *cluster.Result
	changes []change
	// current reconciles the XR with no file applied, at most once. It gives nil if the state lacks its Composition.
	current func() *cluster.Result
	// baseline is current, or nil if it is not known what that composes.
	baseline func() *cluster.Result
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

func newReader(t *fleet.Tree, s *secrecy) *reader {
	return &reader{tree: t, secrecy: s}
}

func (r *reader) read(ctx context.Context) (xrs []*XR) {
	byNode := map[*fleet.Node]*node{}
	for _, n := range r.tree.Nodes {
		current := sync.OnceValue(func() *cluster.Result { return r.tree.Baseline(ctx, n) })
		byNode[n] = &node{Node: n, parent: byNode[n.Parent], last: n.Last(), current: current, baseline: sync.OnceValue(func() *cluster.Result {
			if r := current(); r != nil && r.Composes() && r.Unknown() == "" {
				return r
			}
			return nil
		})}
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
