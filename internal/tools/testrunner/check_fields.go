package testrunner

import (
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

func (t *testRun) checkFields(what string, root redact.Field, object value.Value, want *FieldChecks, at value.Path) {
	if want == nil {
		return
	}
	check := func(field string, wanted value.Value, at value.Path) {
		path, _ := value.ParsePath(field) // Decoding has checked it.
		got, err := object.Get(path)
		if !wanted.Exists() && got.Kind() == value.List && got.IsEmpty() && slices.ContainsFunc(path, isWildcard) {
			return
		}
		if err != nil {
			t.failf(at, "cannot read %s of %s: %v", field, what, err)
			return
		}
		t.checkValue(field+" of "+what, root.Child(path...), wanted, got, at)
	}
	for _, field := range slices.Sorted(maps.Keys(want.Fields)) {
		check(field, valueOf(want.Fields[field]), under(at, "fields", field))
	}
	for i, field := range want.Absent {
		check(field, value.Value{}, item(under(at, "absent"), i))
	}
}

func isWildcard(s value.Segment) bool { return s.Type == value.SegmentWildcard }

func (t *testRun) checkValue(what string, field redact.Field, want, got value.Value, at value.Path) {
	if want.Exists() == got.Exists() && (!want.Exists() || value.Equal(want, got)) {
		return
	}
	mask := func(x value.Value) value.Value {
		if !x.Exists() {
			return x
		}
		return valueOf(t.secrets.Value(field, x.Interface()))
	}
	wanted := want
	want, got = mask(want), mask(got)
	var d *diagnostic.Diagnostic
	switch {
	case !want.Exists():
		d = errorAt(t.doc, at, "%s is %s, want it absent", what, got)
	case !got.Exists():
		d = errorAt(t.doc, at, "%s is absent, want %s", what, want)
	case isShort(want) && isShort(got):
		d = errorAt(t.doc, at, "%s is %s, want %s", what, got, want)
	default:
		d = errorAt(t.doc, at, "%s differs", what)
		addDiff(d, "want", asYAML(want.Interface()), "got", asYAML(got.Interface()))
	}
	if want.Exists() && !value.Equal(want, wanted) {
		d.Position.Source = "" // It has what was wanted.
	}
	t.Failures = append(t.Failures, d)
}

// isShort reports whether a value reads better in a sentence than in a diff.
func isShort(v value.Value) bool {
	const longest = 50
	return !v.IsContainer() && len(v.Text()) <= longest
}

func valueOf(decoded any) value.Value {
	v, _ := value.FromInterface(decoded) // It is decoded JSON.
	return v
}

func texts[T string | []byte](entries map[string]T) value.Value {
	var members []value.Member
	for key, text := range entries {
		members = append(members, value.Member{Key: key, Value: value.NewString(string(text))})
	}
	return value.NewObject(members...)
}
