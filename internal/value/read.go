package value

import (
	"errors"
	"fmt"
	"slices"
)

// Get returns the value at a path. Reading through an absent field, a null or the end of a list gives Absent, and
// through a value of the wrong type an error. A filter reads the first match, and a wildcard gives a list of all.
func (v Value) Get(p Path) (Value, error) { return v.getFrom(p, 0) }

func (v Value) getFrom(p Path, at int) (Value, error) {
	for ; at < len(p); at++ {
		s := &p[at]
		switch {
		case v.IsNil():
			return Value{}, nil
		case !s.fits(v):
			return Value{}, mismatch(p, at, v)
		case s.Type == SegmentField:
			v = v.Field(s.Field)
		case s.Type == SegmentWildcard:
			return v.gather(p, at)
		case s.Filter != nil:
			v = v.Index(slices.IndexFunc(v.Members(), func(m Member) bool { return s.Filter.matches(m.Value) }))
		default:
			v = v.Index(int(s.Index))
		}
	}
	return v, nil
}

// gather lists what each member of v has at the path after the wildcard p[at]. Further wildcards add to the same list.
func (v Value) gather(p Path, at int) (Value, error) {
	nested := slices.ContainsFunc(p[at+1:], func(s Segment) bool { return s.Type == SegmentWildcard })
	all := v.open().arena.newContainer(List)
	for _, m := range v.Members() {
		found, err := m.Value.getFrom(p, at+1)
		switch {
		case err != nil:
			return Value{}, err
		case nested:
			for _, item := range found.Items() {
				*all.node.add("") = item
			}
		case found.Exists():
			*all.node.add("") = found
		}
	}
	return all, nil
}

// ScanCost estimates the work of following a path's wildcards and filters in v. It freezes nothing.
func (v Value) ScanCost(p Path) int {
	at := slices.IndexFunc(p, func(s Segment) bool { return s.Type > SegmentIndex })
	scanned, _ := v.Get(p[:max(at, 0)])
	return scanned.weight()
}

func (v Value) weight() int {
	if !v.isBuilt() || v.node.frozen {
		return v.Size()
	}
	weight := 0
	for _, m := range v.node.members {
		weight += 16 + m.Value.weight()
	}
	return weight
}

func (s *Segment) fits(v Value) bool {
	switch s.Type {
	case SegmentField:
		return v.kind == Object
	case SegmentWildcard:
		return v.IsContainer()
	default:
		return v.kind == List
	}
}

func mismatch(p Path, at int, v Value) error {
	want, where := List, "the root"
	if p[at].Type == SegmentField {
		want = Object
	}
	if at > 0 {
		where = p[:at].String()
	}
	return fmt.Errorf("%s is %s, not %s", where, v.kind, want)
}

// ErrNoItemHasPath reports a wildcard that met items, and would write to none of them.
var ErrNoItemHasPath = errors.New("[*] writes only to items that already have the rest of the path, and none has it: " +
	"give the items a placeholder for that field in the base, or pick them with [?(@.FIELD==LITERAL)]")

// Expand returns the plain paths that a target stands for in v. A wildcard stands for the members that have the rest
// of the path, as far as the next filter. A filter stands for the items that match, or else for a new last one.
func (v Value) Expand(p Path) ([]Path, error) {
	e := expansion{path: slices.Clone(p)}
	if err := e.walk(v, 0, false); err != nil {
		return nil, err
	}
	if len(e.found) == 0 && e.missed {
		return nil, ErrNoItemHasPath
	}
	return e.found, nil
}

type expansion struct {
	// path has the segments up to the walk's position made plain.
	path   Path
	found  []Path
	missed bool
}

func (e *expansion) walk(v Value, from int, mustExist bool) error {
	at := from
	for at < len(e.path) && e.path[at].Type <= SegmentIndex {
		at++
	}
	v, err := v.getFrom(e.path[:at], from)
	switch {
	case err != nil:
		return err
	case at < len(e.path) && e.path[at].Type == SegmentWildcard:
		return e.fanOut(v, at)
	case mustExist && !v.Exists():
		e.missed = true
	case at < len(e.path):
		return e.fanOut(v, at)
	default:
		e.found = append(e.found, slices.Clone(e.path))
	}
	return nil
}

func (e *expansion) fanOut(v Value, at int) error {
	s := e.path[at]
	if !v.IsNil() && !s.fits(v) {
		return mismatch(e.path, at, v)
	}
	defer func() { e.path[at] = s }()
	matched := false
	for i, m := range v.Members() {
		if s.Filter != nil && !s.Filter.matches(m.Value) {
			continue
		}
		matched = true
		e.path[at] = Segment{Type: SegmentIndex, Index: uint32(i), Filter: s.Filter}
		if v.kind == Object {
			e.path[at] = Segment{Field: m.Key}
		}
		if err := e.walk(m.Value, at+1, s.Filter == nil); err != nil {
			return err
		}
	}
	if s.Filter == nil || matched {
		return nil
	}
	e.path[at] = Segment{Type: SegmentIndex, Index: uint32(v.Len()), Filter: s.Filter}
	return e.walk(Value{}, at+1, false)
}
