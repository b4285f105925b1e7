package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
)

// A field is a place that the CRD describes, with the first item standing for each list.
type field struct {
	path     value.Path
	schema   extv1.JSONSchemaProps
	goType   reflect.Type
	required bool
}

func fieldsOfCRD(t *testing.T) []field {
	text, err := os.ReadFile("../../../package/input/pt.fn.crossplane.io_resources.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var all []field
	var walk func(path value.Path, schema extv1.JSONSchemaProps, goType reflect.Type)
	walk = func(path value.Path, schema extv1.JSONSchemaProps, goType reflect.Type) {
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		if schema.Items != nil {
			walk(append(slices.Clip(path), value.Segment{Type: value.SegmentIndex}), *schema.Items.Schema, goType.Elem())
		}
		s := shapes()[goType]
		if s == nil {
			return
		}
		names := slices.Sorted(maps.Keys(schema.Properties))
		if diff := cmp.Diff(names, slices.Sorted(slices.Values(s.names))); diff != "" {
			t.Fatalf("the fields of %s: -CRD, +code:\n%s", path, diff)
		}
		for _, name := range names {
			f := field{append(slices.Clip(path), value.Segment{Field: name}), schema.Properties[name], goType.FieldByIndex(s.index[name]).Type, slices.Contains(schema.Required, name)}
			all = append(all, f)
			walk(f.path, f.schema, f.goType)
		}
	}
	walk(nil, *casetest.Parse[extv1.CustomResourceDefinition](string(text)).Spec.Versions[0].Schema.OpenAPIV3Schema, reflect.TypeFor[v1beta1.Resources]())
	return all
}

// siblings has, by the end of a path, what else an object needs for that part of it to count and to be valid.
var siblings = casetest.Parse[map[string]object](`
"patches[0]": {fromFieldPath: a, toFieldPath: a}
combine: {type: CombineFromComposite}
"transforms[0]": {type: math, math: {multiply: 2}}
match: {type: match}
convert: {type: convert}
string: {type: string}
cel: {type: cel}
string.convert: {type: Convert}
string.regexp: {type: Regexp}
string.split: {type: Split}
string.replace: {type: Replace}
string.truncate: {type: Truncate}
matchCondition: {type: MatchCondition}`)

// inputWith returns an input that has a value at a field, and has the types on the way that make the function read it.
func inputWith(t *testing.T, f field, v any) string {
	for at, segment := range slices.Backward(f.path) {
		if segment.Type == value.SegmentIndex {
			v = []any{v}
			continue
		}
		parent := object{}
		for _, end := range slices.Sorted(maps.Keys(siblings)) {
			isList := strings.HasSuffix(end, "]")
			if isList && strings.HasSuffix(f.path[:at].String(), end) && parent["type"] == nil {
				parent = casetest.Overlay(siblings[end], parent)
			} else if !isList && strings.HasSuffix(f.path[:at+1].String(), "]."+end) {
				maps.Copy(parent, siblings[end])
			}
		}
		parent[segment.Field] = v
		v = parent
	}
	return encode(t, v.(object))
}

// problemAt returns what the function has against a value at a field.
func problemAt(t *testing.T, f field, v any) string {
	_, err := Compile(inputWith(t, f, v))
	problems, _ := errors.AsType[Problems](err)
	for _, p := range problems {
		if string(p.Place) == f.path.String() {
			return p.Message
		}
	}
	return ""
}

func enumOf(f field) (values []string) {
	for _, v := range f.schema.Enum {
		values = append(values, strings.Trim(string(v.Raw), `"`))
	}
	return values
}

func TestCRDEnums(t *testing.T) {
	fields := fieldsOfCRD(t)
	words := map[string]bool{"Nonsense": true}
	for _, f := range fields {
		for _, word := range enumOf(f) {
			words[word] = true
		}
	}
	// The same types stand in many places, and one of each in each list is enough.
	tested := map[string]bool{}
	for _, f := range fields {
		var inCode []string
		if values := reflect.Zero(f.goType).MethodByName("Values"); values.IsValid() {
			for _, v := range values.Call(nil)[0].Seq2() {
				inCode = append(inCode, v.String())
			}
		}
		if diff := cmp.Diff(enumOf(f), inCode); diff != "" {
			t.Errorf("%s: -CRD, +code:\n%s", f.path, diff)
		}
		id := fmt.Sprint(f.path[0].Field, f.path[max(len(f.path)-2, 0):], f.goType)
		if inCode == nil || tested[id] {
			continue
		}
		tested[id] = true
		for word := range words {
			if problem := problemAt(t, f, word); (problem == "") != slices.Contains(inCode, word) {
				t.Errorf("%s: the CRD has %v, but of %s the function says %q", f.path, inCode, word, problem)
			}
		}
	}
	if len(tested) < 40 {
		t.Errorf("only %d enums were found", len(tested))
	}
}

func TestCRDRequiredFields(t *testing.T) {
	for _, f := range fieldsOfCRD(t) {
		if problem := problemAt(t, f, nil); f.required && problem != "is required" {
			t.Errorf("%s is required by the CRD, but the function says %q", f.path, problem)
		} else if f.schema.Default != nil && problem != "" {
			t.Errorf("%s has a default in the CRD, but the function says %q", f.path, problem)
		}
	}
}

// TestCRDDefaults compares what the function makes of a field that is left out with what it makes of each choice. The
// rest of the input has problems of its own, which tell apart the choices that need different settings.
func TestCRDDefaults(t *testing.T) {
	defaults := 0
	for _, f := range fieldsOfCRD(t) {
		if f.schema.Default == nil {
			continue
		}
		defaults++
		var stated string
		if err := json.Unmarshal(f.schema.Default.Raw, &stated); err != nil {
			t.Fatal(err)
		}
		omitted := outcome(t, f, nil)
		for _, choice := range append(enumOf(f), stated, "2m") {
			if same := outcome(t, f, choice) == omitted; same != (choice == stated) {
				t.Errorf("%s defaults to %s in the CRD; in the function, %s is the same as none: %t", f.path, stated, choice, same)
			}
		}
	}
	if defaults < 40 {
		t.Errorf("only %d defaults were found", defaults)
	}
}

// companions has, by the end of a path, the settings beside it that show what its value does.
var companions = casetest.Parse[map[string]object](`
convert.format: {toType: object}
match.fallbackTo: {patterns: [{literal: other}]}`)

// outcome describes the program and the problems of an input with a value at a field. A transform is described by what it
// makes of a few texts.
func outcome(t *testing.T, f field, v any) string {
	for end, settings := range companions {
		if strings.HasSuffix(f.path.String(), end) {
			v = casetest.Overlay(settings, object{f.path[len(f.path)-1].Field: v})
			f.path = f.path[:len(f.path)-1]
			break
		}
	}
	p, err := Compile(inputWith(t, f, v))
	var b strings.Builder
	fmt.Fprintln(&b, err)
	describe(t, &b, reflect.ValueOf(p))
	return b.String()
}

func describe(t *testing.T, b *strings.Builder, v reflect.Value) {
	switch part := v.Interface().(type) {
	case value.Value:
		fmt.Fprint(b, part.Kind(), part.Str())
	case transform.Func:
		for _, text := range []string{"{}", "a: b", "1Gi"} {
			if budget := limit.NewBudget(t.Context(), 0); part != nil {
				out, err := part(value.NewString(text), &budget)
				fmt.Fprint(b, out.Kind(), err)
			}
		}
	default:
		switch v.Kind() {
		case reflect.Pointer:
			if !v.IsNil() {
				describe(t, b, v.Elem())
			}
		case reflect.Slice:
			for _, item := range v.Seq2() {
				describe(t, b, item)
			}
		case reflect.Struct:
			for info, member := range v.Fields() {
				if info.IsExported() {
					describe(t, b, member)
				}
			}
		default:
			fmt.Fprint(b, part, ";")
		}
	}
}
