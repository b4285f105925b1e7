package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A Verdict is how the comparison of an XR came out.
type Verdict int

// The verdicts.
const (
	Agrees Verdict = iota
	Differs
	CannotTell
	// NoStep is an XR whose Composition does not call this function.
	NoStep
	// Deleting is an XR for which Crossplane never calls a function again.
	Deleting
)

// An XRReport is the Report of one XR of a cluster. One with no Name stands for those of its kind that cannot be read.
type XRReport struct {
	Report

	// Name is [NAMESPACE/]NAME.
	Kind, Name string
	Verdict    Verdict
	Paused     bool
}

// A FleetReport is what the comparison of a cluster found. It holds no secret data.
type FleetReport struct {
	XRs []*XRReport
	// Notes say what was not compared, and what may explain a difference.
	Notes diagnostic.List
}

// RunFleet compares each XR of a starting state, nested ones too, in the reconcile that it would have next. One that has
// no resources yet is taken through the stages of Run. It fails only if the XRs cannot be listed, or ctx ends.
func RunFleet(ctx context.Context, f *fleet.Fleet, other cluster.FunctionRunner, progress fleet.Progress) (*FleetReport, error) {
	roots, err := f.Roots(ctx)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	wrote := map[patchPlace]bool{}
	trees, err := fleet.Each(ctx, f, roots, progress, func(t *fleet.Tree) (reports []*XRReport) {
		if t.ParentGap != nil {
			reports = append(reports, &XRReport{Kind: controllerKind(t.Nodes[0]), Verdict: CannotTell, Report: Report{Unknown: t.ParentGap.Message}})
		}
		outermost := t.Inspect(ctx)
		secrets := redact.New(outermost)
		for i, result := range outermost.All() {
			c := newComparison(other)
			c.secrets = secrets.For(result)
			reports = append(reports, c.compareNode(ctx, t, t.Nodes[i], result))
			mu.Lock()
			for p, did := range c.wrote {
				wrote[p] = wrote[p] || did
			}
			mu.Unlock()
		}
		return reports
	})
	if err != nil {
		return nil, err
	}
	r := &FleetReport{XRs: slices.Concat(trees...)}
	for _, xr := range r.XRs {
		r.Notes = union(r.Notes, xr.Skipped)
	}
	for _, g := range r.groups() {
		r.Notes = union(r.Notes, g[0].Notes)
	}
	for _, note := range f.Notes() {
		r.Notes = append(r.Notes, &diagnostic.Diagnostic{Severity: diagnostic.Note, Message: note})
	}
	r.Notes = append(r.Notes, uncomparedPatches(wrote, " for any XR, so they were not compared")...)
	return r, nil
}

func controllerKind(n *fleet.Node) string { return metav1.GetControllerOf(n.Object).Kind }

// compareNode compares an XR, given its next reconcile.
func (c *comparison) compareNode(ctx context.Context, t *fleet.Tree, n *fleet.Node, result *cluster.Result) *XRReport {
	u := n.Object
	xr := &XRReport{Kind: u.GetKind(), Name: path.Join(u.GetNamespace(), u.GetName())}
	var err error
	switch {
	case meta.WasDeleted(u):
		xr.Verdict = Deleting
		return xr
	case n.Err != nil || n.Refused != nil:
		err = cmp.Or(n.Err, n.Refused)
	case !callsUs(n.Composition):
		xr.Verdict = NoStep
		return xr
	case len(n.Resources)+len(result.Gaps) == 0 && n.Parent == nil:
		err = c.run(ctx, t.Cluster, n.Awake())
	default:
		c.Stages = []Stage{StageStored}
		err = cmp.Or(c.compareReconcile(ctx, result), result.Err)
		for i := range c.Differences {
			c.Differences[i].XR = "" // It is shown by its own name.
		}
	}
	if err != nil && !errors.Is(err, errStepFailed) {
		c.Unknown = c.secrets.Text(diagnostic.Of(err)[0].Message)
	}
	if doubt := t.Doubt(n); doubt.All != "" && c.Unknown == "" {
		c.Unknown = c.secrets.Text(doubt.All)
	}
	switch xr.Report, xr.Paused = c.Report, meta.IsPaused(u); {
	case len(c.Differences) > 0:
		xr.Verdict = Differs
	case c.Unknown != "":
		xr.Verdict = CannotTell
	}
	return xr
}

func (r *FleetReport) count(v Verdict) (n int) {
	for _, xr := range r.XRs {
		if xr.Verdict == v {
			n++
		}
	}
	return n
}

// CanSwitch reports whether some XR was compared, and all that were agree.
func (r *FleetReport) CanSwitch() bool {
	return r.count(Agrees) > 0 && r.count(Differs)+r.count(CannotTell) == 0
}

// groups returns the XRs that differ or cannot be told, those of a kind together that do so in the same places or for
// the same reason. Differences come first, and then the largest.
func (r *FleetReport) groups() (groups [][]*XRReport) {
	byShape := map[string]int{}
	for _, xr := range r.XRs {
		if xr.Verdict != Differs && xr.Verdict != CannotTell {
			continue
		}
		key := fmt.Appendf(nil, "%q %q %t", xr.Kind, xr.Unknown, xr.Name == "")
		for _, d := range xr.Differences {
			key = fmt.Appendf(key, " %d %q %q %q %q %q", d.Reconcile, d.XR, d.Step, d.Subject, d.Field, d.Patch)
			if d.Subject.Part == PartStep { // It matters which of the two fails.
				key = fmt.Append(key, d.Ours == string(describeFatal(nil)))
			}
		}
		shape := string(key)
		if _, ok := byShape[shape]; !ok {
			byShape[shape], groups = len(groups), append(groups, nil)
		}
		groups[byShape[shape]] = append(groups[byShape[shape]], xr)
	}
	slices.SortStableFunc(groups, func(a, b []*XRReport) int { return cmp.Or(cmp.Compare(a[0].Verdict, b[0].Verdict), len(b)-len(a)) })
	return groups
}
