package compose

import (
	"cmp"
	"errors"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/managed"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const (
	// segmentCost is what it costs to follow one segment of a path.
	segmentCost = 50
	// liveByteCost is what telling the live part costs for a byte of a resource.
	liveByteCost = 40
	// heldByteCost is the charge for a byte that stays until the run ends, which bounds those to 125 MB.
	heldByteCost = 8
)

// writable returns the document that a location's patches write to.
func (r *run) writable(l plan.Location) *value.Value {
	switch l {
	case plan.XR:
		return &r.rsp.Composite.Object
	case plan.Resource:
		return &r.res.Object
	case plan.Environment:
		slot, _ := r.arena.Slot(&r.context, environmentPath) // The context is an object, so there is a way.
		return slot
	case plan.SecretRef:
		return &r.secretRef
	default:
		return &r.context
	}
}

// targets returns the plain paths that a patch's target stands for now, using one for a path that is plain already.
func (r *run) targets(p *plan.Patch, one *[1]value.Path) ([]value.Path, error) {
	switch path := p.Target; {
	case path.Err != nil:
		return nil, path.Err
	case len(path.Segments) == 0:
		return nil, nil
	case path.Plain:
		one[0] = path.Segments
		return one[:], r.budget.Spend(segmentCost * len(path.Segments))
	}
	doc := *r.writable(p.To)
	if err := r.budget.Spend(doc.ScanCost(p.Target.Segments) * len(p.Target.Segments)); err != nil {
		return nil, err
	}
	return doc.Expand(p.Target.Segments)
}

// write writes a patch's own value.
func (r *run) write(p *plan.Patch, v value.Value) error {
	if p.To == plan.SecretRef && (v.Kind() != value.String || !namesSecret(p)) {
		r.traceSkip("only text that is written to name or namespace counts")
		return nil
	}
	var one [1]value.Path
	v, how := v.Freeze(), p.MergeOptions
	how.KeepTarget = how.KeepTarget || r.retired
	targets, err := r.targets(p, &one)
	if err == nil && len(targets) > 0 {
		err = r.admit(v, len(targets[0]))
	}
	for i := 0; i < len(targets) && err == nil; i++ {
		if !r.yields(p, targets[i]) {
			err = r.put(p, targets[i], v, p.Merges, how)
		}
	}
	switch {
	case err != nil:
		return r.failWrite(p, err)
	case len(targets) == 0:
		r.traceSkip("toFieldPath stands for no field")
	case p.OutsideStatus() && !r.hasCondition(r.xr, "Ready"):
		r.say(fnv1.Severity_SEVERITY_WARNING, fmt.Sprintf("%s: Crossplane stores only the XR's status, so only later steps can see what is written to %.300s", p.Place, p.Target.Text))
	}
	return nil
}

// yields reports whether a patch leaves one of its targets as it is.
func (r *run) yields(p *plan.Patch, path value.Path) bool {
	if r.retired && !p.Merges {
		if written, _ := r.writable(p.To).Get(path); written.Exists() {
			return true
		}
	}
	return p.Once && !r.observedAt(p, path).IsNil()
}

func (r *run) failWrite(p *plan.Patch, err error) error {
	return r.fail(p.Place, fmt.Errorf("cannot write %.300s: %w", p.Target.Text, err))
}

// failUnlessDormant ignores what is wrong with the target of a patch that has no value for it, but for a limit.
func (r *run) failUnlessDormant(p *plan.Patch, err error) error {
	if p.Target.Err == nil && errors.Is(err, limit.ErrExceeded) {
		return r.failWrite(p, err)
	}
	return nil
}

// admit refuses a value that cannot go into a response, below this many levels.
func (r *run) admit(v value.Value, levels int) error {
	if levels > limit.Depth {
		return limit.ErrTooDeep
	}
	if err := r.budget.Fits(v.Size()); err != nil {
		return err
	}
	return v.Check(limit.Depth - levels)
}

// put writes or merges at one plain path. A Secret's name and namespace are always replaced.
func (r *run) put(p *plan.Patch, path value.Path, v value.Value, merge bool, how value.MergeOptions) error {
	if err := r.budget.Spend(segmentCost*len(path) + heldByteCost*v.Size()); err != nil {
		return err
	}
	merge = merge && p.To != plan.SecretRef
	if r.patchTrace != nil {
		r.patchTrace.Merged, r.patchTrace.Writes = merge, append(r.patchTrace.Writes, Write{Path: path, Value: v, Result: v})
	}
	if merge {
		err := r.arena.Merge(r.writable(p.To), path, v, how, &r.budget)
		r.traceMerged(p.To)
		return err
	}
	return r.arena.Set(r.writable(p.To), path, v)
}

// observedAt returns what is observed at a place that a patch writes to. The environment has nothing observed.
func (r *run) observedAt(p *plan.Patch, path value.Path) value.Value {
	var observed value.Value
	switch p.To {
	case plan.XR, plan.Resource:
		observed = r.readable(p.To)
	case plan.SecretRef:
		if secret := r.roster.byName[r.secretKey()]; secret != nil && namesSecret(p) {
			observed = secret.observed.Field("metadata")
		}
	default:
	}
	v, _ := observed.Get(path) // A field that cannot be reached has no value.
	return v
}

// writeObserved writes the observed value to each target that has one, and returns whether all do.
func (r *run) writeObserved(p *plan.Patch) (bool, error) {
	var one [1]value.Path
	targets, err := r.targets(p, &one)
	if err != nil {
		return false, r.failUnlessDormant(p, err)
	}
	whole := len(targets) > 0
	for _, path := range targets {
		if observed := r.observedAt(p, path); observed.IsNil() {
			whole = false
		} else if err := cmp.Or(r.admit(observed, len(path)), r.put(p, path, observed, false, value.MergeOptions{})); err != nil {
			return false, r.failWrite(p, err)
		}
	}
	return whole, nil
}

// writeLive writes the live value to each target that has one, so that the field survives a patch without a value.
// It returns whether any has.
func (r *run) writeLive(p *plan.Patch) (bool, error) {
	if p.OutsideStatus() {
		return false, nil
	}
	var one [1]value.Path
	targets, err := r.targets(p, &one)
	if err != nil {
		return false, r.failUnlessDormant(p, err)
	}
	wrote := false
	for _, path := range targets {
		live, err := r.liveAt(p, path)
		if err == nil && !live.IsNil() {
			how := value.MergeOptions{KeepTarget: true, AppendLists: p.MergeOptions.AppendLists, Idempotent: true}
			wrote, err = true, cmp.Or(r.admit(live, len(path)), r.put(p, path, live, p.Merges, how))
		}
		if err != nil {
			return false, r.failWrite(p, err)
		}
	}
	return wrote, nil
}

// liveAt is observedAt less what others have written, which declaring would take over from them.
func (r *run) liveAt(p *plan.Patch, path value.Path) (value.Value, error) {
	observed := r.observedAt(p, path)
	if observed.IsNil() || p.To == plan.SecretRef {
		return observed, nil
	}
	live, manager := &r.liveXR, managed.CompositeManager
	if p.To == plan.Resource {
		live, manager = &r.res.live, managed.ComposedManager
	}
	if !live.Exists() {
		if err := r.budget.Spend(liveByteCost * r.readable(p.To).Size()); err != nil {
			return value.Value{}, err
		}
		*live = managed.Live(r.readable(p.To), manager).Freeze()
	}
	v, _ := live.Get(path) // As in observedAt.
	return v, nil
}
