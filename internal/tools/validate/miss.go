package validate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A miss is where a path leaves a schema.
type miss struct {
	path value.Path
	// at is the segment that cannot be followed from parent.
	at     int
	parent *schema
	// misfit says that the parent is of the wrong type. Otherwise it lacks the field.
	misfit bool
	// spell writes a path as its author would have to, if that is not as a field path.
	spell func(value.Path) string
}

// finding describes the miss in a subject. The consequence is that of a field which is not there.
func (m *miss) finding(in *subject, consequence string) Finding {
	if m.misfit {
		want := value.List
		if m.path[m.at].Type == value.SegmentField {
			want = value.Object
		}
		where := in.name
		if m.at > 0 {
			where = fmt.Sprintf("%.300s of %s", m.path[:m.at], in.name)
		}
		f := Finding{Rule: WrongType, Message: fmt.Sprintf("%s is %s, not %s", where, value.AnyOf(m.parent.kinds()), want)}
		if m.parent.typ == "array" {
			f.Suggestion = "pick an item, as with [0]"
		}
		f.Suggestion = m.orKeyInBrackets(in.root, f.Suggestion)
		return f
	}
	f := Finding{
		Rule:       UnknownField,
		Message:    fmt.Sprintf("%s has no field %.300s%s", in.name, m.path[:m.at+1], consequence),
		Suggestion: m.suggest(in.root),
	}
	if m.at == 1 && m.path[0].Field == "status" && in.statusSeemsOpen {
		f.Notes = []string{"Crossplane drops x-kubernetes-preserve-unknown-fields from status itself; put it on a field of status"}
	}
	return f
}

func (m *miss) didYouMean(path value.Path) string {
	if m.spell == nil || path == nil {
		return didYouMean(path.String())
	}
	return didYouMean(m.spell(path))
}

// orKeyInBrackets suggests brackets if the path goes on past a value of a map, as its key may have dots.
func (m *miss) orKeyInBrackets(root *schema, otherwise string) string {
	if m.at == 0 || m.parent.typ == "array" {
		return otherwise
	}
	if owner, _ := follow(root, m.path[:m.at-1]); owner == nil || !owner.open || owner.member != m.parent {
		return otherwise
	}
	return m.didYouMean(joinKey(m.path, m.at-1))
}

// suggest looks for the field under a near spelling and elsewhere in the schema, and else lists those that there are.
func (m *miss) suggest(root *schema) string {
	names := slices.Sorted(maps.Keys(m.parent.fields))
	respelled := slices.Clone(m.path)
	respelled[m.at].Field = spelling.Nearest(m.path[m.at].Field, names)
	if _, still := follow(root, respelled); still == nil {
		return m.didYouMean(respelled)
	}
	if moved := search(root, m.path); moved != nil {
		return m.didYouMean(moved)
	}
	const shown = 8
	if len(names) == 0 || len(names) > shown {
		return ""
	}
	return "the fields there are " + spelling.List(names)
}

// search returns the shallowest declared field that has the name which a path ends in, within the same top field.
func search(root *schema, path value.Path) value.Path {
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
			if field := v.node.fields[name]; field != nil && len(field.fields) > 0 && !isCrossplanes(name) {
				queue = append(queue, visit{append(slices.Clone(v.path), value.Segment{Field: name}), field})
			}
		}
	}
	return nil
}

// isCrossplanes reports whether a field is one of the references that Crossplane adds, whose name and namespace are
// never what was meant.
func isCrossplanes(name string) bool {
	switch name {
	case "claimRef", "compositionRef", "compositionRevisionRef", "compositionRevisionSelector", "compositionSelector", "writeConnectionSecretToRef":
		return true
	}
	return false
}
