package value

import "slices"

// Seal returns v with all its lists sealed. A merge that appends leaves a sealed list in its target alone, and puts one
// in its value in place of the target's. That suits a list that has had every append already.
func (a *Arena) Seal(v Value) Value {
	if !v.IsContainer() {
		return v
	}
	v = a.Adopt(v).Freeze()
	n := a.thaw(&v)
	n.sealed = v.kind == List
	for i := range n.members {
		n.members[i].Value = a.Seal(n.members[i].Value)
	}
	return v.Freeze()
}

// SkipRepeats makes every merge that appends to the list at a plain path skip the items that it has already.
func (a *Arena) SkipRepeats(doc *Value, p Path) {
	if list, _ := doc.Get(p); list.kind == List {
		slot, _ := a.Slot(doc, p) // The read went the same way.
		a.thaw(slot).skipsRepeats = true
	}
}

// IsSealed reports whether the value is a sealed list.
func (v Value) IsSealed() bool { return v.node != nil && v.node.sealed }

// SealedLists returns the paths of the outermost sealed lists in v, in key order.
func (v Value) SealedLists() []Path { return v.appendSealed(nil, nil) }

func (v Value) appendSealed(found []Path, at Path) []Path {
	switch {
	case v.IsSealed():
		return append(found, slices.Clone(at))
	case v.isBuilt():
		for i, m := range v.Members() {
			found = m.Value.appendSealed(found, append(at, v.Step(i, m)))
		}
	}
	return found
}

// Step returns the segment that picks a member of a container.
func (v Value) Step(i int, m Member) Segment {
	if v.kind == Object {
		return Segment{Field: m.Key}
	}
	return Segment{Type: SegmentIndex, Index: uint32(i)}
}
