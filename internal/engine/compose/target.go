package compose

import (
	"errors"
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A write is a value that a patch has written to the XR or a resource.
type write struct {
	path  value.Path
	value value.Value
	// previous is the resource's lastWrite before this one.
	previous int
}

// target returns the resource that the patch writes to, or nil for the environment and the context.
func (s *scope) target() *resource {
	switch s.patch.To {
	case program.XR:
		return &s.xr
	case program.Resource, program.SecretRef:
		return s.res
	default:
		return nil
	}
}

// document returns what the patch writes to.
func (s *scope) document() *value.Value {
	if res := s.target(); res != nil {
		return &res.Object
	}
	if s.patch.To == program.Environment {
		return s.environment()
	}
	return &s.context
}

// targetPaths returns the plain paths that the patch's target stands for now. It uses one for a path that is plain.
func (s *scope) targetPaths(one *[1]value.Path) ([]value.Path, error) {
	path := s.patch.Target
	switch {
	case path.Err != nil:
		return nil, path.Err
	case len(path.Segments) == 0:
		return nil, nil
	case path.Plain:
		one[0] = path.Segments
		return one[:], s.budget.Spend(segmentCost * len(path.Segments))
	}
	doc := *s.document()
	if err := s.budget.Spend(doc.ScanCost(path.Segments) * len(path.Segments)); err != nil {
		return nil, err
	}
	return doc.Expand(path.Segments)
}

// dormantPaths is targetPaths for a patch that has no value of its own. Working Compositions have such patches with
// bad targets, so only a limit is an error.
func (s *scope) dormantPaths(one *[1]value.Path) ([]value.Path, error) {
	paths, err := s.targetPaths(one)
	if s.patch.Target.Err == nil && errors.Is(err, limit.ErrExceeded) {
		return nil, s.failToWrite(err)
	}
	return paths, nil
}

func (s *scope) failToWrite(err error) error {
	return s.fail(s.patch.Place, fmt.Errorf("cannot write %.300s: %w", s.patch.Target.Text, err))
}

// write writes the patch's own value.
func (s *scope) write(v value.Value) error {
	p, res := s.patch, s.target()
	if p.To == program.SecretRef && (v.Kind() != value.String || !p.NamesSecret()) {
		s.tracer.skipPatch(Reason{CodeNoTarget, "only a string that is written to name or namespace has an effect"})
		return nil
	}
	var one [1]value.Path
	v = v.Freeze()
	paths, err := s.targetPaths(&one)
	if err == nil && len(paths) > 0 {
		err = s.admit(v, len(paths[0]))
	}
	for i := 0; i < len(paths) && err == nil; i++ {
		if s.yields(paths[i]) {
			continue
		}
		err = s.put(paths[i], v, p.Merges)
		switch {
		case res != nil && s.program.ForcesMerges: // Nothing else looks back at writes.
			s.charge(heldByteCost * (writeBytes + segmentBytes*len(paths[i])))
			s.writes = append(s.writes, write{paths[i], v, res.lastWrite})
			res.lastWrite = len(s.writes)
		case res == nil && !p.Merges:
			s.marks.clear(p.To, paths[i])
		}
	}
	switch {
	case err != nil:
		return s.failToWrite(err)
	case len(paths) == 0:
		s.tracer.skipPatch(Reason{CodeNoTarget, "toFieldPath matches no field"})
	case p.OutsideStatus() && !s.saysReady(s.xr.observed):
		scope{run: s.run}.warn(p.Place, "Crossplane stores only the XR's status, so only later steps can see what is written to "+brief(p.Target.Text))
	}
	return nil
}

// yields reports whether the patch leaves one of its targets as it is.
func (s *scope) yields(path value.Path) bool {
	if s.mode == retaining && !s.patch.Merges {
		if written, _ := s.document().Get(path); written.Exists() {
			return true
		}
	}
	return s.patch.Once && !s.observedAt(path).IsNil()
}

// put writes or merges at one plain path. A Secret's name and namespace are always replaced.
func (s *scope) put(path value.Path, v value.Value, merge bool) (err error) {
	if err := s.budget.Spend(segmentCost*len(path) + heldByteCost*v.Size()); err != nil {
		return err
	}
	p, doc := s.patch, s.document()
	if p.To == program.Resource && reachesOwnAnnotations(path) {
		defer s.restoreOwnAnnotations(ownAnnotationsOf(*doc))
	}
	if merge = merge && p.To != program.SecretRef; merge {
		how := p.MergeOptions
		how.KeepTarget = how.KeepTarget || s.mode == retaining
		err = s.arena.Merge(doc, path, v, how, &s.budget)
	} else {
		err = s.arena.Set(doc, path, v)
	}
	s.tracer.write(*doc, path, v, merge)
	return err
}
