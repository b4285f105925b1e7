package compose

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A keptMerge is a patch that merges, with the resource that it writes to.
type keptMerge struct {
	patch *program.Patch
	res   *resource
}

// keepLive gives the patch's targets their live values, so that they survive a patch without a value. With orAbsence it
// removes those that have none. It returns what became of the target, or "" if nothing did.
func (s *scope) keepLive(orAbsence bool) (kept string, err error) {
	const keepsValue = "keeps its live value"
	p, res := s.patch, s.target()
	if p.OutsideStatus() {
		return "", nil
	}
	if s.keptMerges[keptMerge{p, res}] { // Each item of a loop would merge the whole again.
		return keepsValue, nil
	}
	var one [1]value.Path
	paths, err := s.dormantPaths(&one)
	var absent []value.Path
	for i := 0; i < len(paths) && err == nil; i++ {
		path := paths[i]
		var live value.Value
		switch live, err = s.liveAt(path); {
		case err != nil || s.yields(path):
		case !live.IsNil() || live.Exists() && orAbsence && !p.Merges:
			kept, err = keepsValue, s.putLive(path, live)
		case orAbsence && !p.Merges:
			absent = append(absent, path)
		}
		if err != nil {
			return "", s.failToWrite(err)
		}
	}
	if p.Merges && kept != "" {
		if s.keptMerges == nil {
			s.keptMerges = map[keptMerge]bool{}
		}
		s.keptMerges[keptMerge{p, res}] = true
	}
	for _, path := range slices.Backward(absent) { // Removing an item moves those after it.
		if s.remove(path) && kept == "" {
			kept = "stays unset"
		}
	}
	return kept, err
}

// putLive writes a live value. Its lists are sealed, because they have had every append already.
func (s *scope) putLive(path value.Path, live value.Value) error {
	p, res := s.patch, s.target()
	if err := s.admit(live, len(path)); err != nil {
		return err
	}
	res.sealed = true
	// An item that this adds may be one that a later patch appends.
	for i, step := range path {
		if list, _ := res.Object.Get(path[:i]); step.Type == value.SegmentIndex && int(step.Index) >= list.Len() {
			defer s.arena.SkipRepeats(&res.Object, path[:i])
		}
	}
	var before value.Value
	if p.Merges && !p.MergeOptions.KeepTarget && p.Template == nil {
		before = res.Object.Freeze()
	}
	if err := s.put(path, s.arena.Seal(live), p.Merges); err != nil || !before.Exists() {
		return err
	}
	// A forced merge of the live value beats the base, but not what other patches have written.
	for i := res.lastWrite; i > 0; i = s.writes[i-1].previous {
		w := &s.writes[i-1]
		if err := s.budget.Spend(segmentCost * len(w.path)); err != nil {
			return err
		}
		if w.path.Overlaps(path) {
			if err := s.rewrite(slices.Clip(w.path), w.value, before); err != nil {
				return err
			}
		}
	}
	return nil
}

// rewrite writes again the fields of a value that were still there before a merge.
func (s *scope) rewrite(path value.Path, v, before value.Value) error {
	if err := s.budget.Spend(segmentCost*len(path) + lookCost); err != nil {
		return err
	}
	if v.Kind() == value.Object {
		for _, m := range v.Members() {
			if err := s.rewrite(append(path, value.Segment{Field: m.Key}), m.Value, before); err != nil {
				return err
			}
		}
		return nil
	}
	s.charge(textByteCost * v.Size())
	if was, _ := before.Get(path); value.Equal(was, v) && (v.Kind() != value.List || !s.patch.MergeOptions.AppendLists) {
		_ = s.arena.Set(s.document(), path, was) // If the live value has another shape, that stands.
	}
	return nil
}

// remove deletes a field, and the containers that only it has filled. It reports whether the field was there.
func (s *scope) remove(path value.Path) bool {
	res := s.target()
	if v, _ := res.Object.Get(path); !v.Exists() {
		return false
	}
	for {
		s.charge(lookCost * len(path))
		last := path[len(path)-1]
		path = path[:len(path)-1]
		// The live list ends before this index, so the items after it go too. They would move.
		if list, _ := res.Object.Get(path); last.Type == value.SegmentIndex && last.Filter == nil {
			for i := list.Len() - 1; i > int(last.Index); i-- {
				s.arena.Delete(&res.Object, append(slices.Clip(path), list.Step(i, value.Member{})))
			}
		}
		s.arena.Delete(&res.Object, append(slices.Clip(path), last))
		parent, _ := res.Object.Get(path)
		if live, _ := res.live.Get(path); len(path) == 0 || parent.Len() > 0 || !parent.Exists() || live.Exists() {
			return true
		}
	}
}

// liveAt is observedAt less what others have written, which declaring would take over from them.
func (s *scope) liveAt(path value.Path) (value.Value, error) {
	res := s.target()
	if !res.live.Exists() {
		// Most targets have no value at all, which is cheaper to tell.
		if declared, _ := res.Object.Get(path); s.patch.Target.Plain && !declared.Exists() && !s.observedAt(path).Exists() {
			return value.Value{}, nil
		}
		if err := s.budget.Spend(liveByteCost * res.observed.Size()); err != nil {
			return value.Value{}, err
		}
		manager := managedfields.ComposedManager
		if res == &s.xr {
			manager = managedfields.CompositeManager
		}
		res.live = managedfields.Live(s.arena, res.observed, manager).Freeze()
	}
	v, _ := res.live.Get(s.inLive(path)) // A field that cannot be reached has no value.
	return v, nil
}

// inLive returns the path that a target has in the live object. Patches may have changed the field that a filter goes
// by. Then the live item at the same index stands in, unless its field makes it another of the desired items.
func (s *scope) inLive(path value.Path) value.Path {
	res := s.target()
	for i, step := range path {
		if step.Filter == nil {
			continue
		}
		live, _ := res.live.Get(path[:i])
		desired, _ := res.Object.Get(path[:i])
		key, _ := live.Index(int(step.Index)).Get(step.Filter.Path)
		if matched, _ := res.live.Get(path[:i+1]); matched.Exists() || !key.Exists() || int(step.Index) >= desired.Len() {
			continue
		}
		s.charge(lookCost * desired.Len())
		if other, _ := desired.Get(value.Path{{Type: value.SegmentFilter, Filter: &value.Filter{Path: step.Filter.Path, Equals: key}}}); !other.Exists() {
			path = slices.Clone(path)
			path[i].Filter = nil
		}
	}
	return path
}

// observedAt returns what is observed at one of the patch's targets. The environment has nothing observed.
func (s *scope) observedAt(path value.Path) value.Value {
	res := s.target()
	if res == nil {
		return value.Value{}
	}
	observed := res.observed
	if path[0].Field == "stringData" {
		s.charge(containerByteCost * observed.Field("data").Size())
		observed = managedfields.WithStringData(s.arena, observed)
	}
	v, _ := observed.Get(path) // As in liveAt.
	return v
}

// writeObserved writes the observed value to each target that has one, and returns whether all do.
func (s *scope) writeObserved() (whole bool, err error) {
	var one [1]value.Path
	paths, err := s.dormantPaths(&one)
	whole = len(paths) > 0
	for _, path := range paths {
		observed := s.observedAt(path)
		if observed.IsNil() {
			whole = false
			continue
		}
		if err = s.admit(observed, len(path)); err == nil {
			s.target().sealed = true
			err = s.put(path, s.arena.Seal(observed), false)
		}
		if err != nil {
			return false, s.failToWrite(err)
		}
	}
	return whole, err
}

// sealInherited seals the lists that earlier steps have kept in a resource, before patches get to it.
func (r *run) sealInherited(res *resource) {
	for _, path := range res.inherited {
		r.charge(segmentCost * len(path))
		if v, _ := res.Object.Get(path); v.IsContainer() {
			res.sealed = true
			_ = r.arena.Set(&res.Object, path, r.arena.Seal(v)) // It was read at this path.
		}
	}
	res.inherited = nil
}
