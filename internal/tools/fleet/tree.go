package fleet

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A Tree is an outermost XR and those nested in it, in a cluster of their own. It is not safe for concurrent use.
type Tree struct {
	Fleet   *Fleet
	Cluster *cluster.Cluster
	// Nodes has each XR before those that it composes.
	Nodes []*Node
	// ParentGap is why the first is not the outermost after all, if the state lacks the XR that composes it.
	ParentGap *state.Gap

	root Key
	// contested has the objects that its XRs compose although other XRs control them.
	contested map[Key]bool
}

// A Node is an XR of a Tree. Its Composition is nil until Pick has found it.
type Node struct {
	*cluster.XR

	// Parent is nil for the outermost. Name is the XR's name in the Composition of that.
	Parent *Node
	Name   string
	// Before is the XR in the starting state, or nil if it is new, and Resources are those that it had there.
	Before    *unstructured.Unstructured
	Resources cluster.Resources
	// Affected says that the files affect it, or that Settle has changed something that does.
	Affected bool
	// Err is why it cannot be reconciled, which may be a *state.Gap. Refused is why its file cannot be applied.
	Err, Refused error

	// Reconciles are all that Settle ran.
	Reconciles []Reconcile
	// Deleted says that the XR is. If the files lack it, Removals are what goes with it, and Lacking says what they lack.
	Deleted  bool
	Removals []cluster.Removal
	Lacking  string

	children map[string]*Node
	// due says that it is yet to be reconciled.
	due bool
}

// A Reconcile is one of an XR, and the resources that it left.
type Reconcile struct {
	*cluster.Result

	After cluster.Resources
}

// Prefix returns what the names of a nested XR's resources start with, seen from the outermost: "network/".
func (n *Node) Prefix() string {
	if n.Parent == nil {
		return ""
	}
	return n.Parent.Prefix() + n.Name + "/"
}

func (n *Node) depth() int {
	if n.Parent == nil {
		return 0
	}
	return n.Parent.depth() + 1
}

// Open copies an XR and all that it composes from the starting state, and applies the files. What goes wrong with an XR
// is in its Node.
func (f *Fleet) Open(ctx context.Context, root Root) *Tree {
	t := &Tree{Fleet: f, Cluster: f.start.New(), ParentGap: root.gap, root: root.Key, contested: map[Key]bool{}}
	t.Cluster.Functions = f.Functions
	t.Cluster.Outside = t.outside
	gvk := root.WithVersion(f.version(root.GroupKind))
	var live *unstructured.Unstructured
	var err error = root.gap
	if root.Name != "" {
		live, err = f.start.Get(ctx, f.start.State, gvk, root.Namespace, root.Name)
	}
	e := f.edits[root.Key]
	if e != nil && e.err != nil {
		err = e.err
	}
	if live == nil && (e == nil || !isAbsence(err) || e.claim != nil && err != nil) {
		u := &unstructured.Unstructured{}
		u.SetGroupVersionKind(gvk)
		u.SetNamespace(root.Namespace)
		u.SetName(root.Name)
		t.Nodes, t.ParentGap = []*Node{{XR: &cluster.XR{Object: u}, Affected: true, Err: cmp.Or(err, errGone)}}, nil
		return t
	}
	t.open(ctx, &Node{Before: live}, e)
	return t
}

var errGone error = &state.Gap{Message: "it was deleted while the state was being read"}

// version returns that in which Crossplane reads a kind of XR, or "" if nothing says.
func (f *Fleet) version(kind schema.GroupKind) string {
	if def := f.start.Server.Definition(kind); def != nil && def.IsXRD() {
		return def.ReferenceableVersion()
	}
	if compositions := f.catalog.byKind[kind]; len(compositions) > 0 {
		return compositions[0].CompositeType.Version
	}
	return ""
}

// open adds a node for an XR of the starting state or of an edit, and for those nested in it.
func (t *Tree) open(ctx context.Context, n *Node, e *edit) {
	u := n.Before
	if e != nil {
		var edited *unstructured.Unstructured
		edited, n.Refused = t.Fleet.apply(ctx, e, u)
		if u = cmp.Or(edited, u); u == nil {
			if u = e.file; t.Fleet.IsClaim(keyOf(u).GroupKind) {
				u = cluster.ClaimedXR(u, t.Fleet.claims[keyOf(u).GroupKind].Kind)
			}
		}
	}
	if t.add(ctx, n, u); n.Before == nil && n.Refused != nil {
		n.Err, n.Refused = n.Refused, nil
	}
	n.Affected = n.Err != nil || e != nil || t.Fleet.All || t.affects(ctx, n)
	for _, name := range slices.Sorted(maps.Keys(n.Resources)) {
		if u := n.Resources[name]; t.Cluster.Follows(u) && n.depth() < cluster.MaxDepth {
			t.open(ctx, &Node{Parent: n, Name: name, Before: u}, t.Fleet.edits[keyOf(u)])
		}
	}
}

func (t *Tree) add(ctx context.Context, n *Node, u *unstructured.Unstructured) {
	if n.XR, n.Err = t.Cluster.Open(ctx, u); n.Err != nil {
		n.XR = &cluster.XR{Object: u}
	}
	n.Resources, n.children, t.Nodes = t.Cluster.Resources(n.XR), map[string]*Node{}, append(t.Nodes, n)
	if n.Parent != nil {
		n.Parent.children[n.Name] = n
	}
}

// affects reports whether the files have an XR's Composition, or change its XRD, a CRD of its resources or what its
// steps ask for.
func (t *Tree) affects(ctx context.Context, n *Node) bool {
	f, xr := t.Fleet, t.Fleet.start.Composite(n.Object)
	kind, ref := n.Object.GroupVersionKind().GroupKind(), xr.GetCompositionReference()
	if f.redefinition(ctx, kind) != unchanged || ref != nil && f.catalog.given[ref.Name] != nil || ref == nil && f.givesComposition(kind) ||
		slices.ContainsFunc(xr.GetResourceReferences(), func(ref corev1.ObjectReference) bool {
			kind := ref.GroupVersionKind().GroupKind()
			return !f.kinds[kind] && f.redefinition(ctx, kind) == changed
		}) {
		return true
	}
	source, err := f.catalog.source(ctx, n.Object)
	if err != nil {
		return f.required.anyChanged(ctx, environment)
	}
	return f.catalog.given[source.Name()] == source || f.required.anyChanged(ctx, f.catalog.required(source))
}

// Pick gives a node the Composition that it runs, or an Err, and reports whether it has none.
func (t *Tree) Pick(ctx context.Context, n *Node) bool {
	if n.Err == nil {
		n.Composition, n.Err = t.Fleet.catalog.pick(ctx, n.Object)
	}
	if n.Err == nil {
		n.Err = t.Fleet.checkFunctions(n.Composition)
	}
	return n.Err == nil
}

// Current returns the Composition that an XR ran in the starting state, or nil if that does not say.
func (t *Tree) Current(ctx context.Context, n *Node) *cluster.Composition {
	if n.Before == nil {
		return nil
	}
	return t.Fleet.catalog.current(ctx, n.Before)
}

// Stored returns an object as the starting state has it, or nil.
func (t *Tree) Stored(ctx context.Context, u *unstructured.Unstructured) *unstructured.Unstructured {
	start := t.Fleet.start
	stored, _ := start.Get(ctx, start.State, u.GroupVersionKind(), u.GetNamespace(), u.GetName()) // Only a find counts.
	return stored
}

// Baseline reconciles an XR as it is in the starting state, with no file applied. It returns nil if it cannot.
func (t *Tree) Baseline(ctx context.Context, n *Node) *cluster.Result {
	composition := t.Current(ctx, n)
	if composition == nil {
		return nil
	}
	start := *t.Fleet.start
	start.Required, start.Redefined = start.State, func(schema.GroupKind) bool { return false }
	c := start.New()
	c.Functions = t.Cluster.Functions
	xr, err := c.Open(ctx, n.Before)
	if err != nil {
		return nil
	}
	xr.Composition = composition
	return c.Reconcile(ctx, xr)
}

// Describe names an XR as KIND/[NAMESPACE/]NAME.
func Describe(u *unstructured.Unstructured) string { return keyOf(u).String() }
