package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// What work costs, in the budget's units.
const (
	// resourceCost is for composing a resource, patches aside, and lookCost for looking at one.
	resourceCost = 3000
	lookCost     = 200
	patchCost    = 300
	// segmentCost is for following one segment of a path, and markCost for marking one.
	segmentCost = 50
	markCost    = 1500
	// resultCost is for keeping and wording a result, or the reason for one.
	resultCost    = 3000
	transformCost = 200

	// These are for one pass over a byte of text or of a container, and for telling whether a byte is live.
	textByteCost      = 4
	containerByteCost = 30
	liveByteCost      = 40
	// heldByteCost is for a byte that stays until the run ends, which bounds those to 125 MB.
	heldByteCost = 8
)

// The memory of a write that is remembered, with its list's room to grow, and of each segment of its path.
const writeBytes, segmentBytes = 160, 32

// charge pays for work that cannot fail. If that uses up the budget, the next charge that can fail does.
func (r *run) charge(cost int) { _ = r.budget.Spend(cost) }

// chargeFor pays for one pass over a value, and rejects one that is past the limits.
func (r *run) chargeFor(v value.Value) error {
	size, rate := v.Size(), textByteCost
	if v.IsContainer() {
		rate = containerByteCost
	}
	if err := r.budget.Fits(size); err != nil {
		return err
	}
	return r.budget.Spend(transformCost + rate*size)
}

// admit rejects a value that cannot go into a response, below this many levels.
func (r *run) admit(v value.Value, levels int) error {
	if levels > limit.Depth {
		return limit.ErrTooDeep
	}
	if err := r.budget.Fits(v.Size()); err != nil {
		return err
	}
	return v.Check(limit.Depth - levels)
}

// admitExtra is admit for a message or a selector. They have to fit in a response together.
func (r *run) admitExtra(v value.Value) error {
	r.extraBytes += v.Size()
	if err := r.budget.Fits(r.extraBytes); err != nil {
		return err
	}
	return r.admit(v, 0)
}
