package apiserver

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/function-patchwork/function-patchwork/internal/tools/once"
)

// Schema returns the type's fields and their types. It has no list keys, and does not say what is required.
func (b *BuiltIn) Schema() *extv1.JSONSchemaProps { return schemaOf(b.goType) }

// schemaOf allows anything where a type occurs within itself.
func schemaOf(t reflect.Type, within ...reflect.Type) *extv1.JSONSchemaProps {
	t, name := jsonType(t)
	if slices.Contains(within, t) {
		return &extv1.JSONSchemaProps{}
	}
	within = append(within, t)
	s := &extv1.JSONSchemaProps{Type: name, XIntOrString: t == reflect.TypeFor[intstr.IntOrString]()}
	switch {
	case name == "array":
		s.Items = &extv1.JSONSchemaPropsOrArray{Schema: schemaOf(t.Elem(), within...)}
	case t.Kind() == reflect.Map:
		s.AdditionalProperties = &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: schemaOf(t.Elem(), within...)}
	case name == "object":
		s.Properties = map[string]extv1.JSONSchemaProps{}
		for key, field := range jsonFields(t) {
			s.Properties[key] = *schemaOf(field.Type, within...)
		}
	}
	return s
}

// jsonType returns a Go type less its pointer, and OpenAPI's name for it. A type that decodes itself has none.
func jsonType(t reflect.Type) (reflect.Type, string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return t, ""
	case kind == reflect.Struct || kind == reflect.Map:
		return t, "object"
	case kind == reflect.String || kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return t, "string"
	case kind == reflect.Slice:
		return t, "array"
	case kind == reflect.Bool:
		return t, "boolean"
	case kind == reflect.Float64:
		return t, "number"
	}
	return t, "integer"
}

// jsonTypeOf returns OpenAPI's name for the type of a JSON value, whose whole numbers are int64s.
func jsonTypeOf(v any) string {
	if v == nil {
		return "null"
	}
	_, name := jsonType(reflect.TypeOf(v))
	return name
}

// A jsonField is a field of a struct.
type jsonField struct {
	Type      reflect.Type
	omitEmpty bool
}

var structFields once.Map[reflect.Type, map[string]jsonField]

// jsonFields returns a struct's fields, by their names in JSON.
func jsonFields(t reflect.Type) map[string]jsonField {
	fields, _ := structFields.Get(t, func() (map[string]jsonField, error) {
		fields := map[string]jsonField{}
		for f := range t.Fields() {
			switch name, options, _ := strings.Cut(f.Tag.Get("json"), ","); {
			case name == "" && f.Anonymous:
				inlined, _ := jsonType(f.Type)
				maps.Copy(fields, jsonFields(inlined))
			case name != "" && name != "-":
				fields[name] = jsonField{f.Type, strings.Contains(options, "omitempty")}
			}
		}
		return fields, nil
	})
	return fields
}
