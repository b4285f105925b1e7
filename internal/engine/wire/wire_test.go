package wire_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// The fuzz targets of the value and protocol packages hold this package against protobuf on any bytes.

func TestFieldsOfEachLengthOfHeader(t *testing.T) {
	for _, n := range []int{0, 1, 127, 128, 16383, 16384, 1<<21 - 1, 1 << 21} {
		payload := strings.Repeat("a", n)
		want := string(protowire.AppendString(protowire.AppendTag(nil, 2, protowire.BytesType), payload))
		start, end := wire.Span(want, 0, wire.Bytes2)
		if string(wire.AppendField(nil, wire.Bytes2, payload)) != want || wire.Size(n) != len(want) || start != len(want)-n || end != len(want) {
			t.Errorf("%d bytes: size %d, span %d to %d, in a field of %d", n, wire.Size(n), start, end, len(want))
		}
		_, cut := wire.Span(want[:len(want)-1], 0, wire.Bytes2)
		if _, other := wire.Span(want, 0, wire.Bytes1); cut >= 0 || other >= 0 {
			t.Errorf("%d bytes: a cut field ends at %d, and one with another tag at %d", n, cut, other)
		}
	}
}

func TestFields(t *testing.T) {
	for _, tc := range []struct {
		reason string
		parts  []string
		want   []string
		err    error
	}{
		{"each wire type has its payload", []string{"\x0a\x01a\x10\x81\x01\x1d1234"}, []string{"a", "\x81\x01", "1234"}, nil},
		{"tags and lengths may be padded", []string{"\x8a\x00\x81\x80\x80\x80\x80\x80\x00a"}, []string{"a"}, nil},
		{"parts are joined", []string{"", "\x0a\x01a", "\x0a\x01b", "\x0a\x01c"}, []string{"a", "b", "c"}, nil},
		{"a cut field stops the reading", []string{"\x0a\x01a\x0a\x05b"}, []string{"a"}, wire.ErrMalformed},
		{"no field has the number 0", []string{"\x02\x00"}, nil, wire.ErrMalformed},
		{"a part does not finish the first one's field", []string{"\x0a\x02", "\x0a\x00"}, nil, wire.ErrMalformed},
		{"nor a later one's", []string{"\x0a\x00", "\x0a\x02", "\x0a\x00"}, nil, wire.ErrMalformed},
	} {
		var message wire.Message
		for _, part := range tc.parts {
			message.Add(part)
		}
		var got []string
		var err error
		for f := range wire.Fields(message.String(), &err) {
			got = append(got, f.Payload)
		}
		if diff := cmp.Diff(tc.want, got); diff != "" || !errors.Is(err, tc.err) {
			t.Errorf("%s: %v, -want +got:\n%s", tc.reason, err, diff)
		}
	}
}
