package value

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// Get returns the value at a path. Reading through an absent field, a null or the end of a list gives Absent, and
// through a value of the wrong type an error. A filter reads the first match. A wildcard gives a list of all, or Absent
// if there are members and none has the rest of the path.
func (v Value) Get(p Path) (Value, error) { return v.getFrom(p, 0) }

// GetAll is Get, but gives Absent if any member under a wildcard lacks the rest of the path.
func (v Value) GetAll(p Path) (Value, error) {
	at := p.next(0, (*Segment).isWildcard)
	if under, _ := v.getFrom(p[:at], 0); at < len(p) && under.IsContainer() {
		return under.gather(p, at, true)
	}
	return v.Get(p)
}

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
			return v.gather(p, at, false)
		case s.Filter != nil && (s.Type == SegmentFilter || !s.Filter.matches(v.Index(int(s.Index)))):
			v = v.Index(slices.IndexFunc(v.Members(), func(m Member) bool { return s.Filter.matches(m.Value) }))
		default:
			v = v.Index(int(s.Index))
		}
	}
	return v, nil
}

// gather lists what each member of v has at the path after the wildcard p[at]. Further wildcards add to the same list.
func (v Value) gather(p Path, at int, needsAll bool) (Value, error) {
	all := v.arena().newContainer(List)
	all.node.members = all.node.arena.newMembers(v.Len())
	lacking, err := v.gatherInto(all.node, p, at)
	if err != nil || lacking && (needsAll || all.Len() == 0) {
		return Value{}, err
	}
	return all, nil
}

// gatherInto reports whether any member lacks the rest of the path.
func (v Value) gatherInto(all *node, p Path, at int) (lacking bool, err error) {
	next := p.next(at+1, (*Segment).isWildcard)
	for _, m := range v.Members() {
		found, err := m.Value.getFrom(p[:next], at+1)
		lacks := false
		switch {
		case found.Exists() && next == len(p):
			*all.add("") = found
		case found.IsNil():
			lacks = true
		case found.IsContainer():
			lacks, err = found.gatherInto(all, p, next)
		default:
			err = mismatch(p, next, found)
		}
		if err != nil {
			return false, err
		}
		lacking = lacking || lacks
	}
	return lacking, nil
}

// next returns the position of the first segment from there on that passes a test, or the path's length.
func (p Path) next(from int, test func(*Segment) bool) int {
	for from < len(p) && !test(&p[from]) {
		from++
	}
	return from
}

func (s *Segment) scans() bool      { return s.Type > SegmentIndex }
func (s *Segment) isWildcard() bool { return s.Type == SegmentWildcard }

// What a scan costs for a member that a wildcard takes, and for each step into a member.
const (
	wildcardCost = 150
	stepCost     = 30
)

// ScanCost estimates the work of following a path's wildcards and filters in v. It freezes nothing.
func (v Value) ScanCost(p Path) int { return v.scanCost(p, 0, limit.Work) }

// scanCost stops counting once it is past the most that is of interest.
func (v Value) scanCost(p Path, from, most int) int {
	at := p.next(from, (*Segment).scans)
	if v, _ = v.getFrom(p[:at], from); at == len(p) || !v.IsContainer() {
		return 0
	}
	each, next := wildcardCost, p.next(at+1, (*Segment).scans)
	if f := p[at].Filter; f != nil {
		each = stepsCost(f.Path) + len(f.Equals.data)/16
	}
	members := v.open().members
	cost := len(members) * (each + stepsCost(p[at+1:next]))
	for i := 0; i < len(members) && next < len(p) && cost <= most; i++ {
		cost += stepCost + members[i].Value.scanCost(p, at+1, most-cost)
	}
	return cost
}

func stepsCost(p Path) (cost int) {
	for i := range p {
		cost += stepCost + len(p[i].Field)/4
	}
	return cost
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
	"give the items a placeholder for that field in the base, or select them with [?(@.FIELD==LITERAL)]")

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
	at := e.path.next(from, (*Segment).scans)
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
	case (len(e.found)+1)*len(e.path) > limit.Members:
		return limit.Errorf("the paths that wildcards and filters expand to may have %d segments in all", limit.Members)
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
		e.path[at] = v.Step(i, m)
		e.path[at].Filter = s.Filter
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
