package validate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// follow returns the schema at the end of a path. A wildcard stands for one member.
func follow(s *schema, path value.Path) (*schema, *badPath) {
	for i := 0; i < len(path) && s != nil; i++ {
		parent, found := s, true
		switch segment := path[i]; {
		case segment.Type == value.SegmentField && s.allows(value.Object):
			if s, found = parent.fields[segment.Field]; !found {
				s, found = parent.member, parent.open
			}
		case segment.Type != value.SegmentField && s.allows(value.List), segment.Type == value.SegmentWildcard && s.allows(value.Object):
			s = s.item()
		default:
			return nil, &badPath{path: path, at: i, parent: parent, wrongType: true}
		}
		if !found {
			return nil, &badPath{path: path, at: i, parent: parent}
		}
		if filter := path[i].Filter; filter != nil {
			item := append(slices.Clone(path[:i]), value.Segment{Type: value.SegmentWildcard})
			if _, bad := follow(s, filter.Path); bad != nil {
				bad.path, bad.at = slices.Concat(item, filter.Path), len(item)+bad.at
				return nil, bad
			}
		}
	}
	return s, nil
}

// followLast is follow for a path's last segment, from the schema that the others lead to.
func followLast(parent *schema, path value.Path) (*schema, *badPath) {
	s, bad := follow(parent, path[len(path)-1:])
	if bad != nil {
		bad.path, bad.at = path, len(path)-1
	}
	return s, bad
}

// A badPath is a path that a schema does not have.
type badPath struct {
	path value.Path
	// at is the segment that cannot be followed from parent.
	at     int
	parent *schema
	// wrongType says that the parent is of the wrong type. Otherwise it does not have the field.
	wrongType bool
	// format spells a suggested path. If it is nil, that is spelled as a field path.
	format func(value.Path) string
}

// finding describes the mistake. The consequence ends the message for a field that the type does not have.
func (b *badPath) finding(in *objectType, consequence string) *diagnostic.Diagnostic {
	if b.wrongType {
		want := value.List
		if b.path[b.at].Type == value.SegmentField {
			want = value.Object
		}
		where := in.name
		if b.at > 0 {
			where = fmt.Sprintf("%.300s of %s", b.path[:b.at], in.name)
		}
		return finding(WrongType, fmt.Sprintf("%s is %s, not %s", where, value.AnyOf(b.parent.kinds()), want), b.suggestBrackets(in.root))
	}
	f := finding(UnknownField, fmt.Sprintf("%s has no field %.300s%s", in.name, b.path[:b.at+1], consequence), b.suggestField(in.root))
	if b.at == 1 && b.path[0].Field == "status" && in.statusSeemsOpen {
		f.Notes = []string{"Crossplane drops x-kubernetes-preserve-unknown-fields from status itself; put it on a field of status"}
	}
	return f
}

func (b *badPath) didYouMean(path value.Path) string {
	if b.format == nil || path == nil {
		return didYouMean(path.String())
	}
	return didYouMean(b.format(path))
}

// suggestBrackets suggests an index into a list, or brackets around a map's key, which may have dots.
func (b *badPath) suggestBrackets(root *schema) string {
	if b.parent.typ == "array" {
		return "pick an item, as with [0]"
	}
	if b.at == 0 {
		return ""
	}
	if owner, _ := follow(root, b.path[:b.at-1]); owner == nil || !owner.open || owner.member != b.parent {
		return ""
	}
	return b.didYouMean(joinKey(b.path, b.at-1))
}

// suggestField looks for the field under a similar spelling and elsewhere in the schema, and else lists those that there are.
func (b *badPath) suggestField(root *schema) string {
	names := slices.Sorted(maps.Keys(b.parent.fields))
	respelled := slices.Clone(b.path)
	respelled[b.at].Field = spelling.Nearest(b.path[b.at].Field, names)
	if _, still := follow(root, respelled); still == nil {
		return b.didYouMean(respelled)
	}
	if moved := findByName(root, b.path); moved != nil {
		return b.didYouMean(moved)
	}
	const shown = 8
	if len(names) == 0 || len(names) > shown {
		return ""
	}
	return "the fields there are " + spelling.List(names)
}

// findByName returns the shallowest declared field that has a path's last name, under the same top-level field.
func findByName(root *schema, path value.Path) value.Path {
	const maxVisits = 2000
	type visit struct {
		path value.Path
		node *schema
	}
	queue := []visit{{nil, root}}
	if top := root.fields[path[0].Field]; top != nil {
		queue = []visit{{path[:1], top}}
	}
	last := path[len(path)-1]
	for i := 0; i < len(queue) && len(queue) < maxVisits; i++ {
		v := queue[i]
		if _, ok := v.node.fields[last.Field]; ok {
			return append(slices.Clone(v.path), last)
		}
		for _, name := range slices.Sorted(maps.Keys(v.node.fields)) {
			if field := v.node.fields[name]; field != nil && len(field.fields) > 0 && !isCrossplaneRef(name) {
				queue = append(queue, visit{append(slices.Clone(v.path), value.Segment{Field: name}), field})
			}
		}
	}
	return nil
}

// isCrossplaneRef reports whether a field is one of the references that Crossplane adds to an XR's spec.
func isCrossplaneRef(name string) bool {
	switch name {
	case "claimRef", "compositionRef", "compositionRevisionRef", "compositionRevisionSelector", "compositionSelector", "writeConnectionSecretToRef":
		return true
	}
	return false
}
