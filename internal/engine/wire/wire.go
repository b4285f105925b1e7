// Package wire reads and writes protobuf fields in place. Encodings are strings, so that their parts can be shared
// and used as keys without a copy.
package wire

import (
	"errors"
	"iter"
	"unsafe"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed reports bytes that are not a protobuf encoding.
var ErrMalformed = errors.New("malformed protobuf encoding")

// UnsafeString views b as a string. The bytes must not change while the string or any part of it is in use.
func UnsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// UnsafeBytes views s as bytes, which must not be changed.
func UnsafeBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// A Tag is a field's number and wire type.
type Tag uint64

// The tags of the first fields of a message, where they are length-delimited.
const (
	Bytes1 Tag = (iota+1)<<3 | Tag(protowire.BytesType)
	Bytes2
	Bytes3
	Bytes4
	Bytes5
	Bytes6
	Bytes7
	Bytes8
)

// The tags of the first fields of a message, where they are varints.
const (
	Varint1 Tag = (iota+1)<<3 | Tag(protowire.VarintType)
	Varint2
	Varint3
	Varint4
)

// Span locates the payload of the length-delimited field at s[at:], which must have the given one-byte tag. The end
// is negative if it has another, or is cut short.
func Span(s string, at int, tag Tag) (start, end int) {
	if at+1 >= len(s) || s[at] != byte(tag) {
		return 0, -1
	}
	size, start := int(s[at+1]), at+2
	for shift := 7; s[start-1] >= 0x80; shift += 7 {
		if start == len(s) || shift > 28 {
			return 0, -1
		}
		size += (int(s[start]) - 1) << shift // The 1 takes back the previous byte's continuation bit.
		start++
	}
	if size > len(s)-start {
		return 0, -1
	}
	return start, start + size
}

// A Field is one field of a message.
type Field struct {
	Tag Tag
	// Payload is the content of a length-delimited field, or the encoded value of any other.
	Payload string
	// Whole is the field with its tag.
	Whole string
}

// Uint returns the value of a varint field.
func (f Field) Uint() uint64 {
	n, _ := protowire.ConsumeVarint(UnsafeBytes(f.Payload))
	return n
}

// Fields iterates over a message. At a malformed field it stops, and sets *err.
func Fields(message string, err *error) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for message != "" {
			f := first(message)
			if f.Whole == "" {
				*err = ErrMalformed
				return
			}
			if !yield(f) {
				return
			}
			message = message[len(f.Whole):]
		}
	}
}

func first(s string) Field {
	if tag := Tag(s[0]); tag&0x87 == Tag(protowire.BytesType) && tag >= Bytes1 {
		if start, end := Span(s, 0, tag); end >= 0 {
			return Field{Tag: tag, Payload: s[start:end], Whole: s[:end]}
		}
	}
	number, typ, size := protowire.ConsumeField(UnsafeBytes(s))
	if size < 0 || number > protowire.MaxValidNumber {
		return Field{}
	}
	_, _, tagSize := protowire.ConsumeTag(UnsafeBytes(s))
	f := Field{Tag: Tag(protowire.EncodeTag(number, typ)), Payload: s[tagSize:size], Whole: s[:size]}
	if typ == protowire.BytesType {
		payload, _ := protowire.ConsumeBytes(UnsafeBytes(f.Payload))
		f.Payload = UnsafeString(payload)
	}
	return f
}

// Size returns the size of a length-delimited field that has a one-byte tag and a payload of n bytes.
func Size(n int) int {
	if n < 0x80 {
		return 2 + n
	}
	return 1 + protowire.SizeVarint(uint64(n)) + n
}

// AppendHeader appends the one-byte tag and the length of a field whose payload of n bytes comes next.
func AppendHeader(b []byte, tag Tag, n int) []byte {
	if n < 0x80 {
		return append(b, byte(tag), byte(n))
	}
	return protowire.AppendVarint(append(b, byte(tag)), uint64(n))
}

// AppendField appends a length-delimited field that has a one-byte tag.
func AppendField(b []byte, tag Tag, payload string) []byte {
	return append(AppendHeader(b, tag, len(payload)), payload...)
}

// A Message gathers the parts of an embedded message. Protobuf lets one come in several fields, and merges them as if
// they were joined.
type Message struct {
	whole  string
	joined []byte
	// broken says that whole is a malformed part, which joining could have made look like something else.
	broken bool
}

// Add adds a part. The first is not copied.
func (m *Message) Add(part string) {
	if m.whole == "" {
		m.whole = part
		return
	}
	m.join(part)
}

func (m *Message) join(part string) {
	switch {
	case m.broken || m.joined == nil && !isFields(m.whole):
		m.broken = true
	case !isFields(part):
		m.whole, m.broken = part, true
	default:
		if m.joined == nil {
			m.joined = []byte(m.whole)
		}
		m.joined = append(m.joined, part...)
		m.whole = UnsafeString(m.joined)
	}
}

func isFields(message string) bool {
	var err error
	for range Fields(message, &err) {
		continue
	}
	return err == nil
}

// String returns the message's encoding.
func (m *Message) String() string { return m.whole }

// Entry reads one entry of a map whose keys are text. With isMessage its value may come in parts; else the last counts.
func Entry(entry string, isMessage bool, err *error) (key, value string) {
	var parts Message
	for f := range Fields(entry, err) {
		switch {
		case f.Tag == Bytes1:
			key = f.Payload
		case f.Tag == Bytes2 && isMessage:
			parts.Add(f.Payload)
			value = parts.String()
		case f.Tag == Bytes2:
			value = f.Payload
		}
	}
	return key, value
}
