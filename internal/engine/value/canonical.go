package value

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A Sorter puts the fields of encoded objects in key order, so that equal objects become equal bytes. The zero Sorter
// is ready, and reuses its memory from one call to the next.
type Sorter struct {
	in    string
	out   []byte
	stack []span
}

// A span locates one map entry in the Sorter's input, which gRPC keeps below 2 GiB.
type span struct {
	// prefix is the start of the key, which settles most comparisons.
	prefix                         uint64
	start, key, keyEnd, value, end int32
}

// Sort returns a google.protobuf.Struct encoding with its fields in key order at every depth. The result is valid
// until the next call.
func (s *Sorter) Sort(message string) (sorted string, err error) {
	defer Catch(&err)
	defer func() { s.in = "" }()
	if !s.run(message) {
		s.run((*Arena)(nil).regularize(Object, message))
	}
	return wire.UnsafeString(s.out), nil
}

func (s *Sorter) run(message string) bool {
	s.in, s.stack = message, s.stack[:0]
	s.out = slices.Grow(s.out[:0], len(message))
	return s.object(0, len(message), 0)
}

// object copies the entries in s.in[at:end]. Their order changes no length, so every header is copied as it is.
func (s *Sorter) object(at, end, level int) bool {
	in, base := s.in[:end], len(s.stack)
	for at < end {
		start, entryEnd := wire.Span(in, at, wire.Bytes1)
		if entryEnd < 0 {
			return false
		}
		key, keyEnd := wire.Span(in, start, wire.Bytes1)
		if keyEnd < 0 {
			return false
		}
		value, valueEnd := wire.Span(in, keyEnd, wire.Bytes2)
		if valueEnd != entryEnd {
			return false
		}
		if len(s.stack) == limit.Members {
			panic(fault{errMembers})
		}
		s.stack = append(s.stack, span{prefix(s.in, key, keyEnd), int32(at), int32(key), int32(keyEnd), int32(value), int32(entryEnd)})
		at = entryEnd
	}
	top := len(s.stack)
	s.sort(s.stack[base:])
	for i := base; i < top; i++ {
		if e := &s.stack[i]; !s.member(int(e.start), int(e.value), int(e.end), level) {
			return false
		}
	}
	s.stack = s.stack[:base]
	return true
}

func (s *Sorter) list(at, end, level int) bool {
	for at < end {
		value, itemEnd := wire.Span(s.in[:end], at, wire.Bytes1)
		if itemEnd < 0 || !s.member(at, value, itemEnd, level) {
			return false
		}
		at = itemEnd
	}
	return true
}

// member copies s.in[start:end], whose google.protobuf.Value begins at value.
func (s *Sorter) member(start, value, end, level int) bool {
	if value == end || wire.Tag(s.in[value]) != tagObject && wire.Tag(s.in[value]) != tagList {
		s.out = append(s.out, s.in[start:end]...)
		// Most values are short text. A scalar that is not regular may have a container behind it.
		size := end - value - 2
		return uint(size) < 0x80 && wire.Tag(s.in[value]) == tagString && int(s.in[value+1]) == size || decodeRegular(s.in[value:end]).Exists()
	}
	if level >= maxLevel {
		panic(fault{limit.ErrTooDeep})
	}
	tag := wire.Tag(s.in[value])
	payload, payloadEnd := wire.Span(s.in, value, tag)
	if payloadEnd != end {
		return false
	}
	s.out = append(s.out, s.in[start:payload]...)
	if tag == tagObject {
		return s.object(payload, end, level+1)
	}
	return s.list(payload, end, level+1)
}

// sort is stable, so that of two equal keys the last still counts.
func (s *Sorter) sort(entries []span) {
	if len(entries) > 12 {
		slices.SortFunc(entries, func(a, b span) int {
			if a.prefix != b.prefix {
				return cmp.Compare(a.prefix, b.prefix)
			}
			return cmp.Or(strings.Compare(s.key(&a), s.key(&b)), cmp.Compare(a.start, b.start))
		})
		return
	}
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && s.less(&e, &entries[j-1]); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

func (s *Sorter) less(a, b *span) bool {
	return a.prefix < b.prefix || a.prefix == b.prefix && s.key(a) < s.key(b)
}

func (s *Sorter) key(e *span) string { return s.in[e.key:e.keyEnd] }

// prefix returns the first eight bytes of s[start:end] as a number that sorts as they do.
func prefix(s string, start, end int) uint64 {
	var word [8]byte
	if start+8 > len(s) {
		copy(word[:], s[start:end])
		return binary.BigEndian.Uint64(word[:])
	}
	return binary.BigEndian.Uint64(wire.UnsafeBytes(s[start:])) &^ (math.MaxUint64 >> (8 * (end - start)))
}
