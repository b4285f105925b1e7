package testrunner

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

const (
	goldenSuffix = ".golden.yaml"
	// maxProblems is how many problems of one document are reported.
	maxProblems = 50
)

// A Field is a field of one of the format's structs.
type Field struct {
	reflect.StructField

	// Key is its name in a file.
	Key      string
	Required bool
	// Enum has its valid values, if it is text that has only some.
	Enum []string
}

// FieldsOf returns the fields of one of the format's structs, those of embedded ones included.
func FieldsOf(t reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		if key, options, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" {
			fields = append(fields, Field{f, key, options == "", strings.FieldsFunc(f.Tag.Get("enum"), func(c rune) bool { return c == ',' })})
		}
	}
	return fields
}

// A decoder collects all that is wrong with a document. It is stricter than Kubernetes, because a check that is
// dropped in silence is a test that cannot fail.
type decoder struct {
	doc      *manifest.Document
	problems diagnostic.List
}

// decode returns the Test that a document holds. Its error is a diagnostic.List or a *diagnostic.Diagnostic.
func decode(doc *manifest.Document) (*Test, error) {
	d, t := &decoder{doc: doc}, &Test{}
	d.checkKeys(doc.Node)
	d.checkShape(doc.Value, reflect.TypeFor[Test](), nil)
	if len(d.problems) == 0 {
		if err := doc.Decode("", doc.Value, t); err != nil {
			return nil, err
		}
		d.checkMeaning(t)
	}
	if len(d.problems) == 0 {
		return t, nil
	}
	slices.SortStableFunc(d.problems, func(a, b *diagnostic.Diagnostic) int { return a.Position.Compare(b.Position) })
	return nil, d.problems
}

func (d *decoder) full() bool { return len(d.problems) >= maxProblems }

func (d *decoder) errorf(at value.Path, format string, args ...any) {
	if !d.full() {
		d.problems = append(d.problems, errorAt(d.doc, at, format, args...))
	}
}

func errorAt(doc *manifest.Document, at value.Path, format string, args ...any) *diagnostic.Diagnostic {
	return diagnostic.Errorf(doc.KeyAtPath(at), format, args...)
}

func under(at value.Path, keys ...string) value.Path { return slices.Concat(at, value.Fields(keys...)) }

func item(at value.Path, index int) value.Path {
	return slices.Concat(at, value.Path{{Type: value.SegmentIndex, Index: uint32(index)}})
}

// checkKeys rejects a key that is there twice, because the second would replace the first.
func (d *decoder) checkKeys(n *yaml.Node) {
	lines := map[string]int{}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 && child.Value != "<<" {
			if line, repeated := lines[child.Value]; repeated && !d.full() {
				d.problems = append(d.problems, diagnostic.Errorf(d.doc.File.Position(child), "%q is already on line %d", child.Value, line))
			}
			lines[child.Value] = child.Line
		}
		d.checkKeys(child)
	}
}

var kinds = map[reflect.Kind]value.Kind{
	reflect.String: value.String, reflect.Bool: value.Bool, reflect.Slice: value.List, reflect.Map: value.Object, reflect.Struct: value.Object,
	reflect.Int64: value.Number, reflect.Float64: value.Number, reflect.Invalid: value.Null,
}

// checkShape checks decoded JSON against a type of the format.
func (d *decoder) checkShape(v any, t reflect.Type, at value.Path) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	got, want := kinds[reflect.ValueOf(v).Kind()], kinds[t.Kind()]
	switch {
	case t == reflect.TypeFor[Source]():
		if got != value.String && got != value.Object || v == "" {
			d.errorf(at, "%s must be a path or an object", at)
		}
	case t.Kind() == reflect.Interface:
	case got == value.Null:
		d.errorf(at, "%s has no value, and needs %s", at, want)
	case got != want && want == value.String && got != value.List && got != value.Object:
		d.errorf(at, "%s must be a string, not %s; put it in quotes", at, got)
	case got != want:
		d.errorf(at, "%s must be %s, not %s", cmp.Or(at.String(), "a test"), want, got)
	case t.Kind() == reflect.Struct:
		d.checkFields(v.(map[string]any), t, at)
	case t.Kind() == reflect.Slice:
		for i, member := range v.([]any) {
			d.checkShape(member, t.Elem(), item(at, i))
		}
	case t.Kind() == reflect.Map:
		members := v.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			d.checkShape(members[key], t.Elem(), under(at, key))
		}
	}
}

func (d *decoder) checkFields(object map[string]any, t reflect.Type, at value.Path) {
	fields := FieldsOf(t)
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	misspelt := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(keys, key) && !d.full() {
			d.errorf(under(at, key), "unknown field %q; %s", key, spelling.Suggest(key, keys))
			misspelt[spelling.Nearest(key, keys)] = true
		}
	}
	for _, f := range fields {
		v, present := object[f.Key]
		text, isText := v.(string)
		switch at := under(at, f.Key); {
		case !present && f.Required && !misspelt[f.Key]:
			d.errorf(at, "%s is required", at)
		case !present:
		case isText && len(f.Enum) > 0 && !slices.Contains(f.Enum, text):
			d.errorf(at, "unknown %s %q; %s", f.Key, text, spelling.Suggest(text, f.Enum))
		case v == "" && f.Type.Kind() == reflect.String:
			d.errorf(at, "%s is empty", at)
		default:
			d.checkShape(v, f.Type, at)
		}
	}
}

// checkMeaning rejects a well-formed test that checks nothing or contradicts itself.
func (d *decoder) checkMeaning(t *Test) {
	if !slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Expect != nil }) {
		d.errorf(value.Fields("steps"), "the test checks nothing; give a step an expect")
	}
	for i, s := range t.Steps {
		at := item(value.Fields("steps"), i)
		for _, name := range slices.Sorted(maps.Keys(s.Given.Resources)) {
			if c := s.Given.Resources[name]; c.Delete && !reflect.DeepEqual(c, Change{Delete: true}) {
				d.errorf(under(at, "given", "resources", name), "delete cannot be combined with another change")
			}
		}
		if s.Expect != nil {
			d.checkExpect(s.Expect, under(at, "expect"))
		}
	}
}

func (d *decoder) checkExpect(e *Expect, at value.Path) {
	bare := *e
	if len(e.Resources) == 0 {
		bare.Resources = nil
	}
	if len(e.Results) == 0 {
		bare.Results = nil
	}
	if reflect.ValueOf(bare).IsZero() {
		d.errorf(at, "%s checks nothing", at)
	}
	if e.XR != nil {
		d.checkPaths(&e.XR.FieldChecks, e.XR.Ready != nil, under(at, "xr"))
	}
	d.checkPaths(e.Environment, false, under(at, "environment"))
	d.checkPaths(e.Context, false, under(at, "context"))
	for _, name := range slices.Sorted(maps.Keys(e.Resources)) {
		c, at := e.Resources[name], under(at, "resources", name)
		d.checkPaths(&c.FieldChecks, true, at)
		if c.Exists != nil && !*c.Exists && (c.Ready != nil || len(c.Fields)+len(c.Absent) > 0) {
			d.errorf(at, "exists: false cannot be combined with another check")
		}
	}
	switch at := under(at, "golden"); {
	case e.Golden != "" && !strings.HasSuffix(e.Golden, goldenSuffix):
		d.errorf(at, "a golden file's name must end in %s, so that --update overwrites nothing else", goldenSuffix)
	case e.Golden != "" && e.Fatal != "":
		d.errorf(at, "a fatal result renders nothing for a golden file")
	}
}

func (d *decoder) checkPaths(c *FieldChecks, mayBeEmpty bool, at value.Path) {
	if c == nil {
		return
	}
	if len(c.Fields)+len(c.Absent) == 0 && !mayBeEmpty {
		d.errorf(at, "%s checks nothing", at)
	}
	check := func(text string, at value.Path) {
		if path, err := value.ParsePath(text); err != nil {
			d.errorf(at, "cannot parse the field path %q: %v", text, err)
		} else if len(path) == 0 {
			d.errorf(at, "the field path is empty")
		}
	}
	for _, text := range slices.Sorted(maps.Keys(c.Fields)) {
		check(text, under(at, "fields", text))
	}
	for i, text := range c.Absent {
		check(text, item(under(at, "absent"), i))
	}
}
