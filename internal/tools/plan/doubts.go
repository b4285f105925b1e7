package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

var (
	statusPath   = value.Fields("status")
	externalName = value.Fields("metadata", "annotations", meta.AnnotationKeyExternalName)
)

// followDoubts finds what depends on data that the state lacks, and what on resources that are yet to be created. Both
// pass between an XR and those nested in it.
func (r *reader) followDoubts() {
	for _, n := range r.nodes {
		n.unknown, n.pending = reach{result: n.last, names: map[string]string{}}, reach{result: n.last}
		r.doubtGaps(n)
		r.doubtCreations(n)
		r.doubtUnseen(n)
	}
	for _, of := range []func(*node) *reach{func(n *node) *reach { return &n.unknown }, func(n *node) *reach { return &n.pending }} {
		for more := true; more; {
			more = false
			for _, n := range r.nodes {
				of(n).spread()
			}
			for _, n := range r.nodes[1:] {
				more = pass(of(n.parent), of(n), n.Name) || more
			}
		}
	}
	for _, n := range r.nodes {
		n.unknown.below(flow.At(program.Details, nil), func(_ value.Path, why string) {
			n.unknown.names[n.connectionSecret()] = why
		})
	}
}

// pass hands doubts down in a nested XR's spec, and up in its status and connection details. It reports whether any is new.
func pass(parent, nested *reach, name string) (more bool) {
	if parent.result == nil {
		return false
	}
	if len(parent.flows) > 0 {
		parent.below(parent.result.Flows().Resource(name, nil), func(path value.Path, why string) {
			more = nested.doubt(flow.At(program.XR, path), why) || more
		})
	}
	nested.below(flow.At(program.XR, statusPath), func(path value.Path, why string) {
		more = parent.doubtResource(name, program.Resources, slices.Concat(statusPath, path), why) || more
	})
	nested.below(flow.At(program.Details, nil), func(path value.Path, why string) {
		more = parent.doubtResource(name, program.Secrets, path, why) || more
	})
	return more
}

// doubtGaps starts the doubts at what the state lacks.
func (r *reader) doubtGaps(n *node) {
	u := &n.unknown
	if why := cmp.Or(n.Unknown(), r.tree.Doubt(n.Node).All); why != "" && n.parent != nil {
		why = fmt.Sprintf("it reads the nested XR %q, where %s", n.Name, why)
		n.parent.unknown.doubtResource(n.Name, program.Resources, statusPath, why)
		n.parent.unknown.doubtResource(n.Name, program.Secrets, nil, why)
	}
	var gaps []cluster.Gap
	if n.Deleted {
		gaps = r.tree.Cluster.Gaps(n.XR)
	}
	for _, reconcile := range n.Reconciles {
		for _, gap := range reconcile.Gaps {
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	for _, gap := range gaps {
		switch {
		case gap.Ref != nil:
			n.doubtReference(gap, gaps)
		case gap.Details && gap.Resource == "":
			u.doubt(flow.At(program.Details, nil), gap.Message)
		case gap.Details:
			u.doubtResource(gap.Resource, program.Secrets, nil, gap.Message)
		case strings.HasSuffix(gap.Resource, "/*"):
			u.unnamed = append(u.unnamed, gap)
		default:
			u.names[gap.Resource] = gap.Message
		}
		if step := opaqueStep(n.last); step != nil && (gap.Ref != nil || gap.Details && step.Trace == nil && isRemote(step)) {
			u.all = fmt.Sprintf("step %q may read any resource, and %s", step.Name, gap.Message)
		}
	}
}

// doubtReference deals with a resource that the XR has and the state lacks. Only the object knows its name in the
// Composition, so it may be any that seems to be new.
func (n *node) doubtReference(gap cluster.Gap, gaps []cluster.Gap) {
	u, kind := &n.unknown, gap.Ref.GroupVersionKind().GroupKind()
	candidates, lacking := 0, 0
	for _, other := range gaps {
		if other.Ref != nil && other.Ref.GroupVersionKind().GroupKind() == kind {
			lacking++
		}
	}
	named := false
	u.anyResource = gap.Message
	if n.last != nil {
		desired := n.last.ComposedByName()
		for _, name := range n.last.Flows().Names() {
			if n.Resources[name] == nil && desired[name] == nil && !n.last.Flows().IsLoop(name) {
				u.doubtResource(name, program.Resources, nil, gap.Message)
				u.doubtResource(name, program.Secrets, nil, gap.Message)
			}
		}
		for name, d := range desired {
			if n.Resources[name] == nil && d.GroupVersionKind().GroupKind() == kind {
				u.doubtResource(name, program.Resources, nil, gap.Message)
				u.doubtResource(name, program.Secrets, nil, gap.Message)
				if u.names[name] == "" || d.GetName() == gap.Ref.Name {
					u.names[name] = gap.Message
				}
				if named = named || d.GetName() == gap.Ref.Name; d.GetGenerateName() != "" {
					candidates++
				}
			}
		}
	}
	if !named && candidates < lacking {
		u.unnamed = append(u.unnamed, gap)
	}
}

// opaqueStep returns a step that may decide anything by any resource, because its flows are not known, or nil.
func opaqueStep(result *cluster.Result) *cluster.StepRun {
	for i := 0; result != nil && i < len(result.Steps); i++ {
		s := result.Steps[i]
		if emulation, ok := s.Runner.(cluster.Emulation); ok && emulation.Name == companions.CELFilter || isRemote(s) {
			return s
		}
	}
	return nil
}

func isRemote(s *cluster.StepRun) bool {
	_, ok := s.Runner.(cluster.Remote)
	return ok
}

// doubtCreations starts the doubts at what providers are yet to say of new resources.
func (r *reader) doubtCreations(n *node) {
	c, anyMade := r.tree.Cluster, false
	resources := c.Resources(n.XR)
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		u := resources[name]
		if !c.WasMade(u) || n.unknown.names[name] != "" {
			continue
		}
		anyMade = true
		if c.Follows(u) { // Its own pipeline says what else of its status is pending.
			n.pending.doubtResource(name, program.Resources, value.Fields("status", "conditions"), fmt.Sprintf("the new resource %q", name))
		} else {
			n.doubtNew(name, u)
		}
	}
	if !anyMade || n.last == nil {
		return
	}
	for _, h := range n.last.Waiting() {
		n.doubtNew(h.Name, nil)
	}
	if step := opaqueStep(n.last); step != nil {
		r.tree.Fleet.Note(fmt.Sprintf("Step %q of Composition %q may do more once new resources have a status.", step.Name, n.last.Composition.Name()))
	}
}

// doubtNew puts in doubt what a new resource, which may be nil, gets from its provider and the API server.
func (n *node) doubtNew(name string, u *unstructured.Unstructured) {
	why := fmt.Sprintf("the new resource %q", name)
	paths := []value.Path{statusPath, value.Fields("metadata", "uid")}
	if u == nil {
		paths = []value.Path{nil}
	} else if jsondiff.At(u.Object, externalName) == nil {
		paths = append(paths, externalName)
	}
	for _, path := range paths {
		n.pending.doubtResource(name, program.Resources, path, why)
	}
	n.pending.doubtResource(name, program.Secrets, nil, why)
}

// pendingFields returns the fields of a resource that are known after apply. live is nil if it is new.
func (n *node) pendingFields(name string, live *unstructured.Unstructured) (fields []difference) {
	if len(n.pending.flows) == 0 {
		return nil
	}
	add := func(d difference) {
		if live != nil {
			d.Before = jsondiff.At(live.Object, d.Path)
		}
		if d.pending = true; !slices.ContainsFunc(fields, func(other difference) bool { return d.Path.HasPrefix(other.Path) }) {
			fields = append(fields, d)
		}
	}
	if name == n.connectionSecret() {
		n.pending.below(flow.At(program.Details, nil), func(path value.Path, _ string) {
			add(difference{Difference: jsondiff.Difference{Path: slices.Concat(value.Fields("data"), path)}})
		})
	}
	for f, p := range n.last.Patches() {
		if p.Section.Resource != name || p.Patch.To != program.Resource || n.pending.flows[f] == "" || len(p.Patch.Target.Segments) == 0 {
			continue
		}
		// The flows of a loop do not tell its items apart. One that has found its value did not need a new resource.
		if f.Entry.ForEach != nil && !p.WasSkipped() || p.Skipped.Code == compose.CodeLifecycle ||
			p.Skipped.Code == compose.CodeConditionFalse && n.pending.reads(f) != "" {
			continue
		}
		add(difference{Difference: jsondiff.Difference{Path: p.Patch.Target.Segments}, at: n.last.Composition.InInput(n.last.Composition.Steps[f.Step], f.Place)})
	}
	return fields
}
