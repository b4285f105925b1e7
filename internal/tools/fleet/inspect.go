package fleet

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Inspect reconciles each XR once, as it is stored, and stores nothing. One that is paused or being deleted runs as if it
// were not. It returns the outermost's result, whose All has one for each of Nodes. That of an XR which cannot be
// reconciled has its Err, and no steps.
func (t *Tree) Inspect(ctx context.Context) *cluster.Result {
	results := make([]*cluster.Result, len(t.Nodes))
	for i, n := range t.Nodes {
		if t.Pick(ctx, n) {
			results[i] = t.Cluster.Reconcile(ctx, n.Awake())
		} else {
			none := cluster.NewComposition(&manifest.Composition{Document: manifest.FromObject(n.Object)})
			results[i] = &cluster.Result{Cluster: t.Cluster, Composition: none, Input: *n.XR, Gaps: t.Cluster.Gaps(n.XR), Err: n.Err}
		}
		results[i].Prefix = n.Prefix()
	}
	results[0].Nested = results[1:]
	return results[0]
}

// Awake returns a copy of the XR that is neither paused nor being deleted.
func (n *Node) Awake() *cluster.XR {
	xr := *n.XR
	if n.Idle() != "" {
		xr.Object = xr.Object.DeepCopy()
		meta.RemoveAnnotations(xr.Object, meta.AnnotationKeyReconciliationPaused)
		xr.Object.SetDeletionTimestamp(nil)
	}
	return &xr
}

// Start returns the starting state, with the definitions that the files leave it with.
func (f *Fleet) Start() *cluster.Start { return f.start }
