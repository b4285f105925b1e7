package value

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// Set writes v at a plain path in a document. It makes the containers on the way, in place of null too, and pads
// lists with nulls. Values that share memory with the document do not change, if they were frozen.
func (a *Arena) Set(doc *Value, p Path, v Value) error {
	v = a.Adopt(v).Freeze() // First, as v may be a part of doc.
	var appended *Filter
	if last := len(p) - 1; last >= 0 && p[last].Filter != nil && v.kind == Object {
		if item, _ := doc.Get(p); !item.Exists() {
			appended = p[last].Filter
		}
	}
	slot, err := a.Slot(doc, p)
	if err != nil {
		return err
	}
	if *slot = v; appended != nil {
		if field, err := v.Get(appended.Path); err == nil && !field.Exists() {
			return a.Set(slot, appended.Path, appended.Equals) // A new item has the field that it was looked for by.
		}
	}
	return nil
}

// Slot returns where the value at a plain path is, having made the way to it as Set does. The caller must leave a
// value there, and not use the pointer after another write to the document.
func (a *Arena) Slot(doc *Value, p Path) (*Value, error) {
	for at := range p {
		s := &p[at]
		switch {
		case doc.IsNil() && s.Type == SegmentField:
			*doc = a.newContainer(Object)
		case doc.IsNil():
			*doc = a.newContainer(List)
		case !s.fits(*doc):
			return nil, mismatch(p, at, *doc)
		}
		n := a.thaw(doc)
		if s.Type == SegmentField {
			doc = n.field(s.Field)
			continue
		}
		if s.Filter != nil && at+1+len(s.Filter.Path) > limit.Depth {
			return nil, limit.ErrTooDeep
		}
		if err := a.extend(n, s); err != nil {
			return nil, err
		}
		n.items = nil
		doc = &n.members[s.Index].Value
	}
	return doc, nil
}

// extend makes a list long enough for an index. The item that a filter did not find gets the filter's field.
func (a *Arena) extend(list *node, s *Segment) error {
	switch {
	case int(s.Index) < len(list.members):
		return nil
	case s.Filter != nil:
		return a.Set(list.add(""), s.Filter.Path, s.Filter.Equals)
	case s.Index > limit.Index:
		return limit.Errorf("index %d is above the highest list index, %d", s.Index, limit.Index)
	}
	for len(list.members) <= int(s.Index) {
		*list.add("") = NewNull()
	}
	return nil
}

// Delete removes the field or item at a path of fields and indexes from a document, if it is there.
func (a *Arena) Delete(doc *Value, p Path) {
	if v, err := doc.Get(p); err != nil || !v.Exists() {
		return
	}
	last := len(p) - 1
	parent, _ := a.Slot(doc, p[:last]) // The read went the same way.
	n := a.thaw(parent)
	at := int(p[last].Index)
	if p[last].Type == SegmentField {
		at = n.find(p[last].Field)
	}
	n.members, n.index, n.items = slices.Delete(n.members, at, at+1), nil, nil
}

// NewContainer returns an empty object or list, with room to Append some members.
func (a *Arena) NewContainer(kind Kind, capacity int) Value {
	v := a.newContainer(kind)
	v.node.members = a.newMembers(capacity)
	return v
}

// Append adds a member to a container that is new and not frozen. An object must not have the key yet.
func (v Value) Append(key string, member Value) { *v.node.add(key) = member }

func (a *Arena) newContainer(kind Kind) Value {
	n := a.newNode()
	n.opened, n.built = true, true
	return Value{kind: kind, node: n}
}

// thaw returns a container's node for writing, having put a copy in its place if others may hold it too.
func (a *Arena) thaw(v *Value) *node {
	const spare = 2
	old := v.node
	if old != nil && old.built && !old.frozen {
		return old
	}
	fresh := a.newContainer(v.kind)
	if old != nil && old.opened {
		fresh.node.members = append(a.newMembers(len(old.members)+spare), old.members...)
		fresh.node.sorted, fresh.node.sealed, fresh.node.skipsRepeats = old.sorted, old.sealed, old.skipsRepeats
	} else {
		fresh.node.decode(v.kind, v.data, spare)
	}
	if v.kind == Object && !v.isBuilt() && !fresh.node.sorted {
		fresh.node.dropRepeats()
	}
	*v = fresh
	return fresh.node
}
