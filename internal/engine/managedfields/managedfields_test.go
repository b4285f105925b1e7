package managedfields_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

const schema = `types:
- name: object
  map:
    fields:
    - {name: text, type: {scalar: string}}
    - {name: granular, type: {map: {elementType: {scalar: string}}}}
    - {name: atomic, type: {map: {elementType: {scalar: string}, elementRelationship: atomic}}}
    - {name: list, type: {list: {elementType: {scalar: string}, elementRelationship: atomic}}}
    - {name: set, type: {list: {elementType: {scalar: untyped}, elementRelationship: associative}}}
    - {name: ports, type: {list: {elementType: {namedType: port}, elementRelationship: associative, keys: [port, protocol, zone]}}}
    - {name: nested, type: {map: {elementType: {namedType: object}}}}
- name: port
  map:
    fields:
    - {name: port, type: {scalar: numeric}}
    - {name: protocol, type: {scalar: string}, default: TCP}
    - {name: zone, type: {scalar: string}}
    - {name: more, type: {namedType: object}}
`

const us = managedfields.ComposedManager + "abc"

// A server holds one object, and changes it with the API server's merge code.
type server struct {
	t        *testing.T
	kind     typed.ParseableType
	object   map[string]any
	managers fieldpath.ManagedFields
}

type oneVersion struct{}

func (oneVersion) Convert(v *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return v, nil
}
func (oneVersion) IsMissingVersionError(error) bool { return false }

func (s *server) typed(object any) *typed.TypedValue {
	v, err := s.kind.FromUnstructured(object)
	if err != nil {
		s.t.Fatalf("%v: %v", object, err)
	}
	return v
}

// write applies an object by force. The manager "editor" updates instead.
func (s *server) write(manager string, object any) {
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	live := s.typed(s.object)
	stored, err := live.Merge(s.typed(object))
	if err == nil && manager == "editor" {
		stored, s.managers, err = updater.Update(live, stored, "v1", s.managers, manager)
	} else if err == nil {
		stored, s.managers, err = updater.Apply(live, s.typed(object), "v1", s.managers, manager, true)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	text, _ := json.Marshal(stored.AsValue().Unstructured()) // It came from JSON.
	s.object, _ = valuetest.JSON(string(text)).(map[string]any)
	setDefaults(s.object)
}

func setDefaults(decoded any) {
	switch v := decoded.(type) {
	case []any:
		for _, item := range v {
			setDefaults(item)
		}
	case map[string]any:
		if v["port"] != nil && v["protocol"] == nil {
			v["protocol"] = "TCP"
		}
		for _, field := range v {
			setDefaults(field)
		}
	}
}

func (s *server) observed() value.Value {
	var entries []any
	for manager, set := range s.managers {
		fields, err := set.Set().ToJSON()
		if err != nil {
			s.t.Fatal(err)
		}
		operation := map[bool]string{true: "Apply", false: "Update"}[set.Applied()]
		entries = append(entries, map[string]any{"manager": manager, "operation": operation, "fieldsV1": valuetest.JSON(string(fields))})
	}
	doc := valuetest.Lazy(s.object)
	if err := value.NewArena().Set(&doc, value.Fields("metadata", "managedFields"), valuetest.Lazy(entries)); err != nil {
		s.t.Fatal(err)
	}
	return doc
}

func newServer(t *testing.T) *server {
	parser, err := typed.NewParser(schema)
	if err != nil {
		t.Fatal(err)
	}
	return &server{t, parser.Type("object"), map[string]any{}, fieldpath.ManagedFields{}}
}

func TestLive(t *testing.T) {
	for _, tc := range []struct{ reason, ours, theirs, want string }{
		{"a granular map is shared", `{"granular":{"a":"1"}}`, `{"granular":{"b":"2"},"text":"t"}`, ""},
		{"an atomic map or list is whole", `{"atomic":{"a":"1"},"list":["a","a"]}`, `{"text":"t"}`, ""},
		{"and is lost as a whole", `{"atomic":{"a":"1"},"text":"t"}`, `{"atomic":{"b":"2"}}`, `{"text":"t"}`},
		{"a field that both set is ours too", `{"text":"t"}`, `{"text":"t"}`, ""},
		{"a set is shared", `{"set":["<é>",20000000,1.5,true]}`, `{"set":["b"]}`, ""},
		{"an empty map that others filled stays empty", `{"granular":{}}`, `{"granular":{"b":"2"}}`, ""},
		{"an item is shared, and its defaulted key is not ours", `{"ports":[{"port":80}]}`, `{"ports":[{"port":80,"more":{"text":"t"}},{"port":80,"protocol":"UDP"}]}`, ""},
		{"an optional key tells items apart", `{"ports":[{"port":80}]}`, `{"ports":[{"port":80,"zone":"z"}]}`, ""},
	} {
		for _, them := range []string{"applier", "editor"} {
			s := newServer(t)
			s.write(us, valuetest.JSON(tc.ours))
			s.write(them, valuetest.JSON(tc.theirs))
			if tc.want == "" {
				tc.want = tc.ours
			}
			if diff := cmp.Diff(valuetest.JSON(tc.want), managedfields.Live(nil, s.observed(), managedfields.ComposedManager).Interface()); diff != "" {
				t.Errorf("%s, beside the %s: -want +got:\n%s", tc.reason, them, diff)
			}
		}
	}
}

func randomObject(s valuetest.Source, levels int) map[string]any {
	object := map[string]any{}
	for range s.IntN(5) {
		switch field := valuetest.Pick(s, "text", "granular", "atomic", "list", "set", "ports", "ports", "nested"); {
		case field == "text":
			object[field] = s.Key()
		case field == "granular" || field == "atomic":
			object[field] = valuetest.Pick(s, map[string]any{}, map[string]any{s.Key(): s.Key(), s.Key(): "v"})
		case field == "list" || field == "set":
			object[field] = []any{s.Key(), "<set>"}[:s.IntN(3)]
		case field == "nested" && levels > 0:
			object[field] = map[string]any{s.Key(): randomObject(s, levels-1)}
		case levels > 0:
			port := valuetest.JSON(valuetest.Pick(s, `{"port":80}`, `{"port":80,"protocol":"TCP"}`, `{"port":80,"protocol":"UDP"}`, `{"port":80,"zone":"z"}`)).(map[string]any)
			if s.IntN(2) == 0 {
				port["more"] = randomObject(s, levels-1)
			}
			object[field] = []any{port, map[string]any{"port": 20e6}}[:s.IntN(3)]
		}
	}
	return object
}

// Applying the live part must change no value, and neither take a field nor give one up.
func TestApplyingTheLivePartChangesNothing(t *testing.T) {
	leaves := func(s *server) map[string]string {
		sets := map[string]string{}
		for manager, set := range s.managers {
			sets[manager] = set.Set().Leaves().String()
		}
		return sets
	}
	for seed := range 500 {
		random, s := valuetest.New(seed), newServer(t)
		for range 5 {
			s.write(valuetest.Pick(random, us, us, "applier", "editor"), randomObject(random, 2))
		}
		object, owners := s.object, leaves(s)
		if _, ok := owners[us]; !ok {
			continue
		}
		live := managedfields.Live(nil, s.observed(), managedfields.ComposedManager)
		s.write(us, live.Interface())
		if diff := cmp.Diff(object, s.object) + cmp.Diff(owners, leaves(s)); diff != "" {
			t.Fatalf("seed %d: applying %v to %v: -before +after:\n%s", seed, live.Interface(), object, diff)
		}
	}
}

func TestApplied(t *testing.T) {
	const object = `{"apiVersion":"v1","kind":"K","metadata":{"name":"n","namespace":"ns","uid":"u","generation":2,"labels":{"a":"b"}%s},"spec":{"a":1,"b":2},"status":{"c":3}}`
	const identity = `"apiVersion":"v1","kind":"K","metadata":{"name":"n","namespace":"ns"`
	entry := func(manager, operation, fields string) string {
		return fmt.Sprintf(`{"manager":%q,"operation":%q,"fieldsV1":%s}`, manager, operation, fields)
	}
	nothing := entry(us, "Apply", `{}`) + ","
	for _, tc := range []struct{ reason, entries, want string }{
		{"with no managers, all but the server's part", "", `{` + identity + `,"labels":{"a":"b"}},"spec":{"a":1,"b":2}}`},
		{"our fields, status too, and the identity", entry(us, "Apply", `{"f:spec":{"f:a":{}},"f:status":{"f:c":{}}}`), `{` + identity + `},"spec":{"a":1},"status":{"c":3}}`},
		{"the same with only others", entry("other", "Update", `{"f:spec":{"f:a":{}}}`), `{` + identity + `,"labels":{"a":"b"}},"spec":{"a":1,"b":2}}`},
		{"not what a nested XR's own reconciler applied", nothing + entry(managedfields.CompositeManager, "Apply", `{"f:status":{"f:c":{}}}`), `{` + identity + `}}`},
		{"nor an update", nothing + entry(us, "Update", `{"f:spec":{"f:a":{}}}`), `{` + identity + `}}`},
	} {
		text := fmt.Sprintf(object, `,"managedFields":[`+tc.entries+`]`)
		arena := value.NewArena()
		observed := arena.Adopt(valuetest.Parse(text))
		got := managedfields.Applied(arena, observed)
		if diff := cmp.Diff(valuetest.JSON(tc.want), got.Interface()) + cmp.Diff(valuetest.JSON(text), observed.Interface()); diff != "" {
			t.Errorf("%s: -want +got:\n%s", tc.reason, diff)
		}
	}
}

// BenchmarkLive has as many managers as fields. The time for one should be about the same at each size.
func BenchmarkLive(b *testing.B) {
	for _, size := range []int{100, 1000} {
		spec, entries := map[string]any{}, []any{}
		for i := range size {
			spec[fmt.Sprint(i)] = true
			entries = append(entries, valuetest.JSON(fmt.Sprintf(`{"manager":%q,"operation":"Apply","fieldsV1":{"f:spec":{"f:%d":{}}}}`, us, i)))
		}
		object := valuetest.Lazy(map[string]any{"spec": spec, "metadata": map[string]any{"managedFields": entries}})
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				arena := value.NewArena()
				managedfields.Live(arena, arena.Adopt(object), managedfields.ComposedManager)
				arena.Release()
			}
		})
	}
}
