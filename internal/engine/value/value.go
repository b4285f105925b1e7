// Package value is the one JSON value type of the engine. It reads google.protobuf.Struct encodings lazily: a
// container is decoded one level at a time and only when it is looked into, a write copies only the path to it, and
// whatever is untouched is encoded as the bytes that came in.
//
// Values from an Arena belong to one goroutine. Values from Encoded and Decode hold nothing but bytes, and may be
// shared freely.
//
// Accessors return no errors. When one meets malformed bytes or a limit it panics, and Catch turns that into an error.
package value

import (
	"encoding/binary"
	"iter"
	"math"
	"strings"
)

// A Kind is a JSON type, or Absent.
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Object
	List
)

// String names the kind as it would stand in a sentence.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a map", "a list"}[k]
}

// AnyOf names a choice of kinds as it would stand in a sentence.
func AnyOf(kinds []Kind) string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.String()
	}
	return strings.Join(names, " or ")
}

// A Value is a JSON value. The zero Value is Absent, which is what every accessor gives for what is not there.
//
// It has four words so that the compiler keeps it in registers.
type Value struct {
	// data is the value's payload on the wire. It is unused once a container has been built or written to.
	data string
	node *node
	kind Kind
	// wide marks a number whose data is an int64 beyond 2^53, where a float64 would lose or misprint digits.
	wide bool
}

// A Member is a field of an object, or an item of a list with an empty key.
type Member struct {
	Key   string
	Value Value
}

// NewNull returns null.
func NewNull() Value { return Value{kind: Null, data: "\x00"} }

// NewBool returns a boolean.
func NewBool(b bool) Value {
	if b {
		return Value{kind: Bool, data: "\x01"}
	}
	return Value{kind: Bool, data: "\x00"}
}

// NewString returns text, which may hold any bytes until it is written.
func NewString(s string) Value { return Value{kind: String, data: s} }

// NewFloat returns a number.
func NewFloat(f float64) Value { return Value{kind: Number, data: fixed64(math.Float64bits(f))} }

// NewInt returns a number that keeps all 64 bits until it is written.
func NewInt(i int64) Value {
	if -1<<53 <= i && i <= 1<<53 {
		return NewFloat(float64(i))
	}
	return Value{kind: Number, data: fixed64(uint64(i)), wide: true}
}

// NewObject returns an object of these fields, and keeps the slice. Of two equal keys the last counts.
func NewObject(fields ...Member) Value {
	n := &node{members: fields, opened: true, built: true}
	n.dropRepeats()
	return Value{kind: Object, node: n}
}

// NewList returns a list of these items.
func NewList(items ...Value) Value {
	members := make([]Member, len(items))
	for i, item := range items {
		members[i].Value = item
	}
	return Value{kind: List, node: &node{members: members, opened: true, built: true}}
}

// Encoded returns the object that a google.protobuf.Struct encoding holds.
func Encoded(message string) Value { return Value{kind: Object, data: message} }

func fixed64(bits uint64) string {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], bits)
	return string(b[:])
}

func (v Value) bits() uint64 { return binary.LittleEndian.Uint64([]byte(v.data)) }

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.kind }

// Exists reports whether there is a value. Null is one.
func (v Value) Exists() bool { return v.kind != Absent }

// IsNil reports whether the value is absent or null.
func (v Value) IsNil() bool { return v.kind <= Null }

// IsContainer reports whether the value is an object or a list.
func (v Value) IsContainer() bool { return v.kind >= Object }

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.kind == Bool && v.data[0] != 0 }

// Str returns the value if it is text, else "".
func (v Value) Str() string {
	if v.kind != String {
		return ""
	}
	return v.data
}

// Float returns the value if it is a number, else 0.
func (v Value) Float() float64 {
	switch {
	case v.kind != Number:
		return 0
	case v.wide:
		return float64(int64(v.bits()))
	}
	return math.Float64frombits(v.bits())
}

// Int returns the value if it is a whole number within int64.
func (v Value) Int() (int64, bool) {
	if v.wide {
		return int64(v.bits()), true
	}
	if f := v.Float(); v.kind == Number && f == math.Trunc(f) && f >= -1<<63 && f < 1<<63 {
		return int64(f), true
	}
	return 0, false
}

// IsEmpty reports whether the value is absent, null, false, 0, "", [] or {}.
func (v Value) IsEmpty() bool {
	switch v.kind {
	case Absent, Null:
		return true
	case Bool:
		return !v.Bool()
	case Number:
		return v.Float() == 0
	case String:
		return v.data == ""
	default:
		return len(v.open().members) == 0
	}
}

// Field returns a field of an object.
func (v Value) Field(key string) Value {
	if v.kind != Object {
		return Value{}
	}
	n := v.open()
	if i := n.find(key); i >= 0 {
		return n.members[i].Value
	}
	return Value{}
}

// Index returns an item of a list.
func (v Value) Index(i int) Value {
	if v.kind != List {
		return Value{}
	}
	if items := v.open().members; i >= 0 && i < len(items) {
		return items[i].Value
	}
	return Value{}
}

// Members returns the fields of an object in key order, or the items of a list. The caller must not change them.
func (v Value) Members() []Member {
	if !v.IsContainer() {
		return nil
	}
	n := v.open()
	if v.kind == Object {
		n.sort()
	}
	return n.members
}

// Len returns the number of an object's fields or a list's items.
func (v Value) Len() int {
	if v.isBuilt() {
		return len(v.node.members) // Its keys are unique without a sort.
	}
	return len(v.Members())
}

// Items iterates over a list. Any other value has no items.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.kind != List {
			return
		}
		for i, m := range v.open().members {
			if !yield(i, m.Value) {
				return
			}
		}
	}
}

// Equal reports whether two values are the same JSON.
func Equal(a, b Value) bool {
	switch {
	case a.kind != b.kind:
		return false
	case a.wide || b.wide:
		i, aIsInt := a.Int()
		j, bIsInt := b.Int()
		return aIsInt && bIsInt && i == j
	case a.kind == Number:
		return a.Float() == b.Float()
	case a.kind == Bool:
		return a.Bool() == b.Bool()
	case a.kind == String:
		return a.data == b.data
	}
	as, bs := a.Members(), b.Members()
	if len(as) != len(bs) {
		return false
	}
	for i := range as {
		if as[i].Key != bs[i].Key || !Equal(as[i].Value, bs[i].Value) {
			return false
		}
	}
	return true
}
