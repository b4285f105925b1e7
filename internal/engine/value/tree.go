package value

import (
	"iter"
	"slices"
)

// A Tree holds values by path. A path counts as far as its first wildcard or filter, which could pick anything. The
// zero Tree is empty, and a nil one can be read.
type Tree[T any] struct {
	value T
	set   bool
	// step leads here from the parent, and position is its place among the parent's children. None of those is empty.
	step     Segment
	position int
	children []*Tree[T]
	byStep   map[Segment]*Tree[T]
}

// Put sets the value at a path.
func (t *Tree[T]) Put(p Path, v T) {
	for _, s := range p.PlainPrefix() {
		child := t.Child(s)
		if child == nil {
			if t.byStep == nil {
				t.byStep = map[Segment]*Tree[T]{}
			}
			s.Filter = nil
			child = &Tree[T]{step: s, position: len(t.children)}
			t.children, t.byStep[s] = append(t.children, child), child
		}
		t = child
	}
	t.value, t.set = v, true
}

// Delete removes the values at and below a plain path.
func (t *Tree[T]) Delete(p Path) {
	if len(p) == 0 {
		*t = Tree[T]{step: t.step, position: t.position}
	} else if child := t.Child(p[0]); child != nil {
		if child.Delete(p[1:]); child.IsEmpty() {
			last := t.children[len(t.children)-1]
			t.children[child.position], last.position = last, child.position
			t.children = t.children[:len(t.children)-1]
			delete(t.byStep, child.step)
		}
	}
}

// IsEmpty reports whether the tree has no value.
func (t *Tree[T]) IsEmpty() bool { return t == nil || !t.set && len(t.children) == 0 }

// Root returns the value at the empty path.
func (t *Tree[T]) Root() (v T, ok bool) {
	if t == nil {
		return v, false
	}
	return t.value, t.set
}

// Child returns the tree below one field or index, or nil.
func (t *Tree[T]) Child(s Segment) *Tree[T] {
	if t == nil {
		return nil
	}
	s.Filter = nil
	return t.byStep[s]
}

// Below returns the tree below a plain path, or nil.
func (t *Tree[T]) Below(p Path) *Tree[T] {
	for _, s := range p {
		t = t.Child(s)
	}
	return t
}

// Overlaps reports whether there is a value at a path, on the way to it or below it.
func (t *Tree[T]) Overlaps(p Path) bool { return !t.descend(p).IsEmpty() }

// Covering returns the value at a path or, first, at one that leads to it.
func (t *Tree[T]) Covering(p Path) (T, bool) { return t.descend(p).Root() }

// Overlapping is Covering, but failing that returns the first value below the path.
func (t *Tree[T]) Overlapping(p Path) (T, bool) {
	t = t.descend(p)
	for !t.IsEmpty() && !t.set {
		t = t.children[0]
	}
	return t.Root()
}

// descend follows a path until it meets a value.
func (t *Tree[T]) descend(p Path) *Tree[T] {
	for i := 0; i < len(p) && t != nil && !t.set && !p[i].scans(); i++ {
		t = t.Child(p[i])
	}
	return t
}

// All iterates over the values, each before those below it. A path is valid until the next one.
func (t *Tree[T]) All() iter.Seq2[Path, T] {
	return func(yield func(Path, T) bool) { _ = t == nil || t.walk(nil, yield) }
}

func (t *Tree[T]) walk(at Path, yield func(Path, T) bool) bool {
	return (!t.set || yield(at, t.value)) && !slices.ContainsFunc(t.children, func(c *Tree[T]) bool { return !c.walk(append(at, c.step), yield) })
}
