package value_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// messageOf reads all of a value into a message. Unlike structpb's own functions, it keeps bad text and NaN.
func messageOf(v value.Value) *structpb.Value {
	switch v.Kind() {
	case value.Bool:
		return structpb.NewBoolValue(v.Bool())
	case value.Number:
		return structpb.NewNumberValue(v.Float())
	case value.String:
		return structpb.NewStringValue(v.Str())
	case value.Object:
		fields := map[string]*structpb.Value{}
		for _, m := range v.Members() {
			fields[m.Key] = messageOf(v.Field(m.Key))
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	case value.List:
		list := &structpb.ListValue{}
		for _, item := range v.Items() {
			list.Values = append(list.Values, messageOf(item))
		}
		return structpb.NewListValue(list)
	default:
		return structpb.NewNullValue()
	}
}

func read(encoded string) (object *structpb.Struct, err error) {
	defer value.Catch(&err)
	arena := value.NewArena()
	defer arena.Release()
	return messageOf(arena.Adopt(value.Encoded(encoded))).GetStructValue(), nil
}

// unmarshal is proto.Unmarshal, with one spelling for null.
func unmarshal(encoded string) (*structpb.Struct, error) {
	var settle func(*structpb.Value)
	settle = func(v *structpb.Value) {
		if v.GetKind() == nil || v.GetNullValue() != 0 {
			v.Kind = &structpb.Value_NullValue{}
		}
		for _, field := range v.GetStructValue().GetFields() {
			settle(field)
		}
		for _, item := range v.GetListValue().GetValues() {
			settle(item)
		}
	}
	object := &structpb.Struct{}
	err := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(encoded), object)
	if err == nil {
		settle(structpb.NewStructValue(object))
	}
	return object, err
}

// repeatsKey reports whether the bytes of an object that can be read have a key twice, at any depth.
func repeatsKey(v value.Value) bool {
	var err error
	fields := 0
	for range wire.Fields(string(v.AppendPayload(nil)), &err) {
		fields++
	}
	return v.IsContainer() && fields > v.Len() || slices.ContainsFunc(v.Members(), func(m value.Member) bool { return repeatsKey(m.Value) })
}

func FuzzWire(f *testing.F) {
	for seed := range 40 {
		s := valuetest.New(seed)
		object := valuetest.Struct(s.Object(3))
		f.Add(s.Irregular(object))
		shuffled := s.Shuffled(object)
		f.Add(shuffled)
		f.Add(shuffled[:len(shuffled)/2])
	}
	f.Add([]byte("\x0a\x08\x0a\x01a\x12\x03\x1a\x01\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		encoded := string(data)
		want, refusal := unmarshal(encoded)
		got, err := read(encoded)
		sorted, sortErr := new(value.Sorter).Sort(encoded)
		switch {
		case errors.Is(err, limit.ErrExceeded) || errors.Is(sortErr, limit.ErrExceeded):
			return
		case refusal != nil:
			// Text is checked when it is written, and a field that a later one replaces is never looked into.
			if _, badText := proto.Marshal(got); err == nil && badText == nil && !repeatsKey(value.Encoded(encoded)) {
				t.Fatalf("read %v from what protobuf refuses: %v", got, refusal)
			}
			return
		case err != nil || sortErr != nil || !proto.Equal(want, got):
			t.Fatalf("read %v, want %v; errors: %v, %v", got, want, err, sortErr)
		}
		if got, err := unmarshal(sorted); err != nil || !proto.Equal(want, got) {
			t.Fatalf("sorted into %v, %v; want %v", got, err, want)
		}

		doc := value.Encoded(encoded)
		proto.Merge(want, valuetest.Struct(map[string]any{"written": true}))
		if err := (*value.Arena)(nil).Set(&doc, value.Fields("written"), value.NewBool(true)); err != nil {
			t.Fatal(err)
		}
		written := doc.AppendPayload(nil)
		if got, err := unmarshal(string(written)); err != nil || !proto.Equal(want, got) || len(written) != doc.Size() {
			t.Fatalf("wrote %v, %v, in %d bytes; want %v in %d", got, err, len(written), want, doc.Size())
		}
	})
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{
		"", "a.b[0][c.d]", "a[*].b", "a.*['*']", `a["b"].'c'`, "a[4294967296]", "a[01]b", "a..b", "a.", ".a", "a.[0]", "a[", "a]", "a[]", "a[[0]]", "a['']",
		`l[?(@.name=='x')].v`, `l[?(@.a[b.c] == 1.5 )]`, `l[?(@.a=="\u0000)]")]`, `l[?(@.a>1&&@.b==true)]`, `a['?(b.c']`, `l[?(@['a ']==null)]`,
	} {
		f.Add(seed)
	}
	sameValue := cmp.Comparer(value.Equal)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := value.ParsePath(text)
		if err == nil && utf8.ValidString(text) {
			again, err := value.ParsePath(got.String())
			if diff := cmp.Diff(got, again, sameValue); err != nil || diff != "" {
				t.Fatalf("%q is printed as %q, which is read differently: %v\n%s", text, got, err, diff)
			}
		}
		if strings.Contains(text, "[?(") {
			return // fieldpath has no filters.
		}
		want, refusal := fieldpath.Parse(text)
		if (err == nil) != (refusal == nil) || !slices.Equal(segmentsOf(got), want) {
			t.Fatalf("ParsePath(%q) = %v, %v; want %v, %v", text, got, err, want, refusal)
		}
	})
}

func segmentsOf(p value.Path) (segments fieldpath.Segments) {
	for _, s := range p {
		switch s.Type {
		case value.SegmentIndex:
			segments = append(segments, fieldpath.Segment{Type: fieldpath.SegmentIndex, Index: uint(s.Index)})
		case value.SegmentWildcard:
			segments = append(segments, fieldpath.Field("*"))
		default:
			segments = append(segments, fieldpath.Segment{Type: fieldpath.SegmentField, Field: s.Field})
		}
	}
	return segments
}
