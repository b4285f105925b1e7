package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// findRemovals lists what an XR deletes or orphans in any of its reconciles, each under the XR that composed it.
func (r *reader) findRemovals(n *node) {
	add := func(removal cluster.Removal, reason string, at diagnostic.Position) {
		owner, name := n, strings.TrimPrefix(removal.Name, "/")
		if controller := metav1.GetControllerOf(removal.Object); controller != nil {
			if i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.Object.GetUID() == controller.UID }); i >= 0 {
				owner, name = r.nodes[i], xcrd.GetCompositionResourceName(removal.Object)
			}
		}
		if removal.Orphaned {
			owner.add(name, Orphan, removal.Object, reason, at)
		} else {
			owner.add(name, Delete, removal.Object, reason, at)
		}
		if r.tree.Fleet.IsClaim(removal.Object.GroupVersionKind().GroupKind()) && !removal.Orphaned {
			owner.add(name+"/*", Unknown, nil, "the XR of a composed claim is not planned, and is deleted with the claim", at)
		}
	}
	for _, removal := range n.Removals {
		if !removal.Orphaned && strings.Count(removal.Name, "/") == 1 {
			removal.Reason = "the XR is deleted: the paths do not have " + n.Lacking
		}
		add(removal, removal.Reason, diagnostic.Position{})
	}
	for _, reconcile := range n.Reconciles {
		for _, removal := range reconcile.Removals {
			reason, at := removal.Reason, diagnostic.Position{}
			if slices.Contains(reconcile.Deleted, removal.Name) {
				reason, at = whyDeleted(n, reconcile.Result, removal)
			} else if reconcile.ComposedNamed(removal.Name) != nil {
				at = reconcile.Origin(removal.Name, kindPath)
			}
			add(removal, reason, at)
		}
	}
}

// whyDeleted says why no step desires a resource, and where.
func whyDeleted(n *node, result *cluster.Result, removal cluster.Removal) (string, diagnostic.Position) {
	name, composition := removal.Name, result.Composition
	for _, s := range slices.Backward(result.Steps) {
		if s.Request.GetDesired().GetResources()[name] != nil {
			return fmt.Sprintf("step %q leaves it out", s.Name), composition.KeyAt(s.Place)
		}
		for _, section := range slices.Backward(s.Sections()) {
			if section.Resource == name && section.Outcome == compose.OutcomeLeftOut && section.Entry.Condition != nil {
				return "its condition is false", composition.InInput(s.Step, section.Entry.Condition.Place)
			}
		}
		p := s.Program()
		if p == nil {
			continue
		}
		if slices.ContainsFunc(p.Entries, func(e program.Entry) bool { return e.Base.Exists() && e.CouldName(name) }) && s.Trace != nil &&
			s.Trace.Skipped.Code == compose.CodeConditionFalse && p.Condition != nil {
			return fmt.Sprintf("the condition of step %q is false", s.Name), composition.InInput(s.Step, p.Condition.Place)
		}
		for _, e := range p.Named(removal.Object.GetAnnotations()[compose.ForEachAnnotation]) {
			if e.ForEach != nil && e.CouldName(name) {
				return "its forEach has no item for it any more", composition.InInput(s.Step, e.Place.Field("forEach"))
			}
		}
	}
	const gone = "no entry makes it any more"
	if at, ok := successor(n, result, removal); ok {
		return fmt.Sprintf("%s; to keep it, write resourceName: %s", gone, name), at
	}
	return gone, diagnostic.Position{File: composition.File.Name}
}

// successor returns the entry that seems to be a deleted resource's under a new name: one for a new resource of its kind.
func successor(n *node, result *cluster.Result, removal cluster.Removal) (at diagnostic.Position, ok bool) {
	for _, s := range result.Steps {
		for _, section := range s.Sections() {
			if e := section.Entry; e != nil && section.Outcome != compose.OutcomeLeftOut && n.Resources[section.Resource] == nil &&
				e.ForEach == nil && e.Base.Field("kind").Str() == removal.Object.GetKind() {
				return result.Composition.InInput(s.Step, e.Place), true
			}
		}
	}
	return at, false
}
