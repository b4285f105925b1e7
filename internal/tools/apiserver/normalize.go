package apiserver

import (
	"encoding/json"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// normalize returns a value as the API server would give it back after holding it in a Go type, and may change it in
// place. Unlike a round trip it adds no field. It leaves alone what does not fit the type, and what the live value at
// the same place has too, since releases differ in the zero values that they write.
func normalize(v, live any, t reflect.Type) any {
	t, want := jsonType(t)
	fields, isObject := v.(map[string]any)
	items, isList := v.([]any)
	liveFields, _ := live.(map[string]any)
	liveItems, _ := live.([]any)
	switch {
	case isList && want == "array":
		for i := range items {
			var was any
			if i < len(liveItems) {
				was = liveItems[i]
			}
			items[i] = normalize(items[i], was, t.Elem())
		}
	case isObject && t.Kind() == reflect.Map:
		for key, member := range fields {
			if t == reflect.TypeFor[corev1.ResourceList]() {
				fields[key] = respell(member, func(q *resource.Quantity) { q.RoundUp(resource.Milli) })
			} else {
				fields[key] = normalize(member, liveFields[key], t.Elem())
			}
		}
	case isObject && want == "object":
		normalizeStruct(fields, liveFields, t)
	case v == nil && want == "string":
		return ""
	case t == reflect.TypeFor[resource.Quantity]():
		return respell(v, func(*resource.Quantity) {})
	}
	return v
}

func normalizeStruct(fields, live map[string]any, t reflect.Type) {
	declared := jsonFields(t)
	for key, v := range fields {
		f, ok := declared[key]
		was, existed := live[key]
		switch {
		case !ok:
		case !isZero(v, f.Type):
			fields[key] = normalize(v, was, f.Type)
		case existed && (isZero(was, f.Type) || f.Type.Kind() == reflect.Struct && isBlank(was)):
			fields[key] = was
		case f.omitEmpty || v == nil:
			delete(fields, key)
		case jsonTypeOf(v) == "array": // Storage does not tell an empty list from none.
			fields[key] = nil
		}
	}
}

// isZero reports whether a JSON value leaves a field of a Go type empty.
func isZero(v any, t reflect.Type) bool {
	if v == nil || t.Kind() == reflect.Pointer || t.Kind() == reflect.Struct {
		return v == nil
	}
	return isBlank(v)
}

// isBlank reports whether a JSON value other than null is false, 0, "", [] or {}.
func isBlank(v any) bool {
	r := reflect.ValueOf(v)
	return r.IsZero() || (r.Kind() == reflect.Map || r.Kind() == reflect.Slice) && r.Len() == 0
}

// respell returns a quantity in its canonical form, after a change to it.
func respell(v any, change func(*resource.Quantity)) any {
	var q resource.Quantity
	data, _ := json.Marshal(v) // It is a JSON value.
	if text, _ := v.(string); hugeExponent.MatchString(text) || q.UnmarshalJSON(data) != nil {
		return v
	}
	change(&q)
	return q.String()
}
