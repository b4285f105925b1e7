package program

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var (
	jsonType     = reflect.TypeFor[v1beta1.JSON]()
	metadataType = reflect.TypeFor[metav1.ObjectMeta]()
)

// A shape is the JSON fields of one struct of the typed input.
type shape struct {
	names []string
	index map[string][]int
}

var shapes = sync.OnceValue(func() map[reflect.Type]*shape {
	all := map[reflect.Type]*shape{}
	addShapes(all, reflect.TypeFor[v1beta1.Resources]())
	return all
})

func addShapes(all map[reflect.Type]*shape, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		addShapes(all, t.Elem())
	case reflect.Struct:
		if all[t] == nil && t != jsonType {
			all[t] = &shape{index: map[string][]int{}}
			all[t].addFields(all, t, nil)
		}
	default:
	}
}

func (s *shape) addFields(all map[reflect.Type]*shape, t reflect.Type, prefix []int) {
	for f := range t.Fields() {
		index := slices.Concat(prefix, f.Index)
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" {
			s.addFields(all, f.Type, index)
			continue
		}
		s.names, s.index[name] = append(s.names, name), index
		if f.Type != metadataType {
			addShapes(all, f.Type)
		}
	}
}

// decode fills a part of the typed input. Unlike encoding/json, it reports every unknown field and wrong type.
func (r *report) decode(v value.Value, into reflect.Value, at *cursor) {
	t := into.Type()
	switch {
	case v.IsNil():
	case t.Kind() == reflect.Pointer:
		into.Set(reflect.New(t.Elem()))
		r.decode(v, into.Elem(), at)
	case t == jsonType:
		into.Field(0).SetString(v.Message())
	case v.Kind() != kindOf(t):
		hint := ""
		if t.Kind() == reflect.String && !v.IsContainer() {
			hint = "; put it in quotes"
		}
		r.errorf(at, "must be %s, not %s%s", kindOf(t), v.Kind(), hint)
		r.cover(at)
	case v.IsContainer():
		r.decodeMembers(v, into, at)
	default:
		r.decodeScalar(v, into, at)
	}
}

func kindOf(t reflect.Type) value.Kind {
	switch t.Kind() {
	case reflect.String:
		return value.String
	case reflect.Bool:
		return value.Bool
	case reflect.Int64, reflect.Float64:
		return value.Number
	case reflect.Slice:
		return value.List
	default:
		return value.Object
	}
}

func (r *report) decodeScalar(v value.Value, into reflect.Value, at *cursor) {
	switch into.Kind() {
	case reflect.String:
		into.SetString(v.Str())
	case reflect.Bool:
		into.SetBool(v.Bool())
	case reflect.Float64:
		into.SetFloat(v.Float())
	default:
		i, ok := v.Int()
		if into.SetInt(i); !ok {
			r.errorf(at, "must be a whole number, not %s", v)
			r.cover(at)
		}
	}
}

// kroFields has our names for the fields of a resource in kro.
var kroFields = map[string]string{"includeWhen": "condition", "readyWhen": "readinessChecks"}

func (r *report) decodeMembers(v value.Value, into reflect.Value, at *cursor) {
	t, members := into.Type(), v.Members()
	child := &cursor{parent: at, index: -1} // One serves for all, because nothing keeps it.
	switch {
	case t.Kind() == reflect.Slice:
		if !r.spend(at, itemCost*len(members)) {
			return
		}
		into.Grow(len(members))
		into.SetLen(len(members))
		for child.index = 0; child.index < into.Len(); child.index++ {
			r.decode(members[child.index].Value, into.Index(child.index), child)
		}
	case t.Kind() == reflect.Map:
		if !r.spend(at, keyCost*len(members)) {
			return
		}
		into.Set(reflect.MakeMapWithSize(t, len(members)))
		for _, m := range members {
			item := reflect.New(t.Elem()).Elem()
			child.key = m.Key
			r.decode(m.Value, item, child)
			into.SetMapIndex(reflect.ValueOf(m.Key), item)
		}
	case t != metadataType: // Which the function has no use for.
		s := shapes()[t]
		for _, m := range members {
			child.key = m.Key
			if index, ok := s.index[m.Key]; ok {
				r.decode(m.Value, into.FieldByIndex(index), child)
			} else if ours := kroFields[m.Key]; s.index[ours] != nil {
				r.add(child, Problem{AtKey: true, Message: fmt.Sprintf("unknown field %q", m.Key), Suggestion: ours})
			} else if meant := r.unknown(child, "field", m.Key, s.names); meant != "" && !v.Field(meant).Exists() {
				r.cover(at.field(meant))
			}
		}
	}
}
