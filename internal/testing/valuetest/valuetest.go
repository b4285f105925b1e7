// Package valuetest makes the values and encodings that tests need.
package valuetest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// JSON decodes a test's own JSON text, and panics if it cannot.
func JSON(text string) any {
	var decoded any
	err := json.Unmarshal([]byte(text), &decoded)
	return must(decoded, err)
}

// Struct returns decoded JSON as a message, and panics if it cannot.
func Struct(object map[string]any) *structpb.Struct { return must(structpb.NewStruct(object)) }

// Lazy returns decoded JSON as a value that has just come off the wire.
func Lazy(decoded any) value.Value {
	return value.Decode(string(marshal(must(structpb.NewValue(decoded)))))
}

// Parse is Lazy for JSON text.
func Parse(text string) value.Value { return Lazy(JSON(text)) }

// Path parses a test's own field path, and panics if it cannot.
func Path(text string) value.Path { return must(value.ParsePath(text)) }

func marshal(m proto.Message) []byte {
	return must(proto.MarshalOptions{Deterministic: true}.Marshal(m))
}

// A Source makes the same random things for the same seed. It draws on few keys and scalars, so that paths often hit
// and values often clash.
type Source struct{ *rand.Rand }

// New returns the Source of a seed.
func New(seed int) Source { return Source{rand.New(rand.NewPCG(uint64(seed), 0))} }

// Pick returns one of the choices.
func Pick[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// Key returns a key that a field path can name in brackets.
func (s Source) Key() string {
	return Pick(s, "a", "a", "a", "b", "b", "b", "c", "é", "example.org/a", "example.org/b")
}

// Scalar returns decoded JSON that is no container.
func (s Source) Scalar() any {
	return Pick[any](s, nil, true, false, 0.0, 1.0, -2.5, 20e6, "", "a", "1", "<ü>\n", strings.Repeat("long", 40))
}

// Value returns decoded JSON with at most this many levels of containers.
func (s Source) Value(levels int) any {
	switch kind := s.IntN(5); {
	case levels > 0 && kind < 2:
		return s.Object(levels)
	case levels > 0 && kind == 2:
		return s.List(levels)
	}
	return s.Scalar()
}

// Object returns a decoded JSON object with at most this many levels. A few have dozens of fields.
func (s Source) Object(levels int) map[string]any {
	object := map[string]any{}
	for range s.IntN(5) {
		object[s.Key()] = s.Value(levels - 1)
	}
	for i := range s.surplus() {
		object[fmt.Sprint("field", i)] = s.Scalar()
	}
	return object
}

// List returns a decoded JSON list with at most this many levels. A few have dozens of items.
func (s Source) List(levels int) []any {
	list := []any{}
	for range s.IntN(4) {
		list = append(list, s.Value(levels-1))
	}
	for range s.surplus() {
		list = append(list, s.Value(min(levels-1, 1)))
	}
	return list
}

func (s Source) surplus() int {
	if s.IntN(25) > 0 {
		return 0
	}
	return 30 + s.IntN(10)
}

// FieldPath returns a field path of up to four segments that starts with a key, and may have wildcards if asked.
func (s Source) FieldPath(wildcards bool) string {
	segments := []string{s.Key()}
	for range s.IntN(4) {
		switch kind := s.IntN(4); {
		case kind == 0:
			segments = append(segments, fmt.Sprint(s.IntN(3)))
		case kind == 1 && wildcards:
			segments = append(segments, "*")
		default:
			segments = append(segments, s.Key())
		}
	}
	return "[" + strings.Join(segments, "][") + "]"
}

// Text returns up to six of the pieces, joined.
func (s Source) Text(pieces ...string) string {
	picked := make([]string, s.IntN(7))
	for i := range picked {
		picked[i] = Pick(s, pieces...)
	}
	return strings.Join(picked, "")
}
