package value

import (
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

var tags = [...]wire.Tag{Absent: tagNull, Null: tagNull, Bool: tagBool, Number: tagNumber, String: tagString, Object: tagObject, List: tagList}

func (v Value) isBuilt() bool { return v.node != nil && v.node.built }

// Size returns the size of the value's payload: for an object, of its google.protobuf.Struct encoding. It freezes the
// value, and costs nothing for what was frozen before.
func (v Value) Size() int {
	if !v.isBuilt() {
		return len(v.data)
	}
	n := v.node
	if !n.frozen {
		n.size = 0
		for _, m := range n.members {
			size := m.Value.messageSize()
			if v.kind == Object {
				size = wire.Size(len(m.Key)) + wire.Size(size)
			}
			// Containers share members, so a small one can stand for more bytes than an int can count.
			n.size = min(n.size+wire.Size(size), math.MaxInt>>2)
		}
		n.frozen = true
	}
	return n.size
}

// Freeze returns the value as it is now: later writes to the document that it came from will not show in it.
func (v Value) Freeze() Value {
	v.Size()
	return v
}

func (v Value) messageSize() int {
	if v.kind < String {
		return 1 + max(len(v.data), 1)
	}
	return wire.Size(v.Size())
}

// AppendPayload appends the Size bytes of the value's payload.
func (v Value) AppendPayload(b []byte) []byte {
	if !v.isBuilt() {
		return append(b, v.data...)
	}
	for _, m := range v.node.members {
		size := m.Value.messageSize()
		if v.kind == Object {
			b = wire.AppendHeader(b, wire.Bytes1, wire.Size(len(m.Key))+wire.Size(size))
			b = wire.AppendHeader(wire.AppendField(b, wire.Bytes1, m.Key), wire.Bytes2, size)
		} else {
			b = wire.AppendHeader(b, wire.Bytes1, size)
		}
		b = m.Value.appendMessage(b)
	}
	return b
}

func (v Value) appendMessage(b []byte) []byte {
	switch {
	case v.kind >= String:
		return v.AppendPayload(wire.AppendHeader(b, tags[v.kind], v.Size()))
	case v.kind == Absent:
		v = NewNull()
	case v.wide:
		v = NewFloat(v.Float())
	}
	return append(append(b, byte(tags[v.kind])), v.data...)
}

// Message returns the value as an encoded google.protobuf.Value, which shares no memory with it.
func (v Value) Message() string {
	return wire.UnsafeString(v.appendMessage(make([]byte, 0, v.messageSize())))
}

// MayContain reports whether a text could be in a string or key of the value. For one that is still encoded it decodes
// nothing.
func (v Value) MayContain(text string) bool { return v.isBuilt() || strings.Contains(v.data, text) }

// The reasons why the wire cannot carry a value. None quotes it.
var (
	errNotUTF8   = errors.New("the string is not valid UTF-8; keep it encoded, for example in base64")
	errRounded   = errors.New("the integer is too large for a float64 and would be rounded; write it as a string")
	errNotFinite = errors.New("the number is not finite")
)

// Check fails if the value has more than the given levels of containers, or holds what the wire would corrupt.
func (v Value) Check(levels int) error {
	switch v.kind {
	case String:
		if !utf8.ValidString(v.data) {
			return errNotUTF8
		}
	case Number:
		if v.wide && !Equal(v, NewFloat(v.Float())) {
			return errRounded
		}
		if f := v.Float(); math.IsInf(f, 0) || math.IsNaN(f) {
			return errNotFinite
		}
	case Object, List:
		return v.checkMembers(levels)
	case Absent, Null, Bool:
	}
	return nil
}

func (v Value) checkMembers(levels int) error {
	if levels <= 0 {
		return limit.ErrTooDeep
	}
	if !v.isBuilt() {
		// Encoded bytes have been on the wire, so only their depth is in question.
		if regular, err := checkDepth(v.kind, v.data, levels); regular {
			return err
		}
		data := v.arena().regularize(v.kind, v.data)
		_, err := checkDepth(v.kind, data, levels)
		return err
	}
	for _, m := range v.node.members {
		if !utf8.ValidString(m.Key) {
			return errNotUTF8
		}
		if err := m.Value.Check(levels - 1); err != nil {
			return err
		}
	}
	return nil
}

// checkDepth checks the levels of a container's payload without decoding it into memory, as long as it is regular.
func checkDepth(kind Kind, data string, levels int) (regular bool, err error) {
	const levelBytes = 4 // The least that one more level takes.
	if levels <= 0 {
		return true, limit.ErrTooDeep
	}
	if len(data) < levelBytes*levels {
		return true, nil
	}
	for at := 0; at < len(data); {
		start, end := wire.Span(data, at, wire.Bytes1)
		if end < 0 {
			return false, nil
		}
		size := end - at
		if at = end; size < levelBytes*levels {
			continue
		}
		if kind == Object {
			if _, start = entry(data[:end], start); start < 0 {
				return false, nil
			}
		}
		switch v := decodeRegular(data[start:end]); {
		case !v.Exists():
			return false, nil
		case v.IsContainer():
			if regular, err := checkDepth(v.kind, v.data, levels-1); !regular || err != nil {
				return regular, err
			}
		}
	}
	return true, nil
}
