package expr

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A shape is the schema of a part of a variable. All but shapeJSON are parts of the State protobuf message.
type shape uint8

const (
	// shapeJSON has ints for whole numbers.
	shapeJSON shape = iota
	// shapeStruct is a google.protobuf.Struct, which has only doubles.
	shapeStruct
	shapeState
	shapeResources
	shapeResource
	shapeDetails
	shapeDetail
	shapeReady
)

// messageFields has the fields of the shapes that are messages.
var messageFields = map[shape]map[string]shape{
	shapeState:    {"composite": shapeResource, "resources": shapeResources},
	shapeResource: {"resource": shapeStruct, "connection_details": shapeDetails, "ready": shapeReady},
}

func (s shape) isMessage() bool { return s == shapeState || s == shapeResource }

// member returns the shape of a field or item, and false if a message has no such field.
func (s shape) member(key string) (shape, bool) {
	switch s {
	case shapeState, shapeResource:
		field, ok := messageFields[s][key]
		return field, ok
	case shapeResources:
		return shapeResource, true
	case shapeDetails:
		return shapeDetail, true
	default:
		return s, true
	}
}

func (s shape) types() typeSet {
	switch s {
	case shapeJSON, shapeStruct:
		return typeJSON
	case shapeDetail:
		return typeBytes
	case shapeReady:
		return typeInt
	default:
		return typeMap
	}
}

// A document is a part of a variable, still in the engine's form.
type document struct {
	value value.Value
	shape shape
	origin
}

// An origin is where a document comes from: a variable, and the first key below that, such as a resource's name.
type origin struct {
	variable Variable
	named    bool
	name     string
}

// member returns a field or item, and false if a message has no such field. The origin of observed.composite is xr, and
// that of observed.resources is resources.
func (d document) member(key string, v value.Value) (document, bool) {
	shape, declared := d.shape.member(key)
	member := document{v, shape, d.origin}
	switch {
	case d.variable == Observed && key == "composite":
		member.variable = XR
	case d.variable == Observed:
		member.variable = Resources
	case !d.named && !d.shape.isMessage():
		member.name, member.named = key, true
	}
	return member, declared
}

// orDefault replaces an unset field of a message with its default.
func (d document) orDefault() document {
	switch {
	case !d.value.IsNil():
	case d.shape == shapeReady:
		d.value = value.NewInt(0)
	default:
		d.value = value.Encoded("")
	}
	return d
}

// isSet reports whether a field of a message differs from its default.
func (d document) isSet() bool {
	if d.shape != shapeResource {
		return !d.value.IsEmpty()
	}
	for _, m := range d.value.Members() {
		if !m.Value.IsEmpty() {
			return true
		}
	}
	return false
}

// load returns a document as a CEL value. It does not look into containers.
func (f *frame) load(d document) ref.Val {
	switch v := d.value; v.Kind() {
	case value.Bool:
		return types.Bool(v.Bool())
	case value.String:
		if d.shape == shapeDetail {
			return types.Bytes(wire.UnsafeBytes(v.Str()))
		}
		return types.String(v.Str())
	case value.Number:
		if i, ok := v.Int(); ok && d.shape != shapeStruct {
			return types.Int(i)
		}
		return types.Double(v.Float())
	case value.Object, value.List:
		f.hold(containerBytes)
		f.spend(2 * itemCost)
		if d.value = f.cacheDecoded(v); v.Kind() == value.Object {
			return &mapVal{source: d}
		}
		return &listVal{source: d}
	default:
		return types.NullValue
	}
}
