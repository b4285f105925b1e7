package value

import (
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// The tags of google.protobuf.Value's fields.
const (
	tagNull   = wire.Varint1
	tagNumber = wire.Tag(2<<3 | 1)
	tagString = wire.Bytes3
	tagBool   = wire.Varint4
	tagObject = wire.Bytes5
	tagList   = wire.Bytes6
)

// maxLevel bounds every recursion over decoded bytes. It leaves room for what surrounds a value of limit.Depth levels.
const maxLevel = limit.Depth + 16

// A fault is the panic of an accessor.
type fault struct{ err error }

func (f fault) Error() string { return f.err.Error() }

// Catch turns the panic of an accessor into an error, if it is deferred. Other panics go on.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case fault:
		*err = r.err
	default:
		panic(r)
	}
}

// Decode returns the value that a google.protobuf.Value encoding holds.
func Decode(message string) Value {
	if v := decodeRegular(message); v.Exists() {
		return v
	}
	return decodeRegular((*Arena)(nil).regularize(Absent, message))
}

// open returns a container's node with its members filled in.
func (v Value) open() *node {
	if v.node != nil && v.node.opened {
		return v.node
	}
	n := v.node
	if n == nil {
		n = new(node)
	}
	n.decode(v.kind, v.data, 0)
	return n
}

// decode fills the node from one level of an encoding, with room for some more members.
func (n *node) decode(kind Kind, data string, spare int) {
	if n.level >= maxLevel {
		panic(fault{limit.ErrTooDeep})
	}
	if !n.decodeRegular(kind, data, spare) {
		n.decodeRegular(kind, n.arena.regularize(kind, data), spare)
	}
}

// decodeRegular reads the layout that protobuf encoders write, and reports whether the bytes have it.
func (n *node) decodeRegular(kind Kind, data string, spare int) bool {
	count := 0
	for at := 0; at < len(data); count++ {
		if _, at = wire.Span(data, at, wire.Bytes1); at < 0 {
			return false
		}
	}
	members := n.arena.newMembers(count + spare)[:count]
	at := 0
	for i := range members {
		start, end := wire.Span(data, at, wire.Bytes1)
		at = end
		m := &members[i]
		if kind == Object {
			if m.Key, start = entry(data[:end], start); start < 0 {
				return false
			}
		}
		v := decodeRegular(data[start:end])
		if v.IsContainer() {
			v.node = n.arena.newNode()
			v.node.level = n.level + 1
		} else if !v.Exists() {
			return false
		}
		m.Value = v
	}
	n.members, n.opened = members, true
	return true
}

// entry reads the map entry that is s[at:]. It returns the key and where the value starts, which is negative unless
// the entry is just those two.
func entry(s string, at int) (key string, valueAt int) {
	keyAt, keyEnd := wire.Span(s, at, wire.Bytes1)
	if keyEnd < 0 {
		return "", -1
	}
	valueAt, end := wire.Span(s, keyEnd, wire.Bytes2)
	if end != len(s) {
		return "", -1
	}
	return s[keyAt:keyEnd], valueAt
}

// decodeRegular reads a google.protobuf.Value of at most one field. Any other gives Absent.
func decodeRegular(s string) Value {
	if s == "" {
		return NewNull()
	}
	var kind Kind
	tag := wire.Tag(s[0])
	switch {
	case tag == tagString:
		kind = String
	case tag == tagObject:
		kind = Object
	case tag == tagList:
		kind = List
	case tag == tagNumber && len(s) == 9:
		return Value{kind: Number, data: s[1:]}
	case tag == tagBool && len(s) == 2 && s[1] < 0x80:
		return Value{kind: Bool, data: s[1:]}
	case tag == tagNull && len(s) > 1:
		return decodeNull(s)
	default:
		return Value{}
	}
	if start, end := wire.Span(s, 0, tag); end == len(s) {
		return Value{kind: kind, data: s[start:]}
	}
	return Value{}
}

// decodeNull accepts any number in NullValue, which is an open enum.
func decodeNull(s string) Value {
	var err error
	for f := range wire.Fields(s, &err) {
		if f.Whole == s {
			return NewNull()
		}
		break
	}
	return Value{}
}

// regularize leaves all that protobuf allows but no encoder writes (split messages, unknown fields, values before
// keys) to the protobuf library. The data is the payload of an Object or a List, or else a google.protobuf.Value.
func (a *Arena) regularize(kind Kind, data string) string {
	total := len(data)
	if a != nil {
		a.irregular += total
		total = a.irregular
	}
	if total > limit.IrregularBytes {
		panic(fault{limit.Errorf("%d bytes of objects may be malformed, or not as protobuf encoders write them", limit.IrregularBytes)})
	}
	var message proto.Message
	switch kind {
	case Object:
		message = &structpb.Struct{}
	case List:
		message = &structpb.ListValue{}
	default:
		message = &structpb.Value{}
	}
	options := proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: 4 * maxLevel}
	if err := options.Unmarshal(wire.UnsafeBytes(data), message); err != nil {
		panic(fault{fmt.Errorf("%w: %w", wire.ErrMalformed, err)})
	}
	regular, err := proto.Marshal(message)
	if err != nil {
		panic(fault{fmt.Errorf("%w: %w", wire.ErrMalformed, err)})
	}
	return wire.UnsafeString(regular)
}
