package cluster

import (
	"encoding/binary"
	"math"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// marshalRequest is proto.Marshal, but writes the observed resources itself. The library goes through maps by reflection,
// twice, which took a fifth of a plan's time.
func marshalRequest(req *fnv1.RunFunctionRequest) ([]byte, error) {
	rest := shallowCopy(req)
	rest.Observed = nil
	b, err := proto.Marshal(rest)
	appendResource := func(b []byte, tag wire.Tag, r *fnv1.Resource) []byte {
		return appendMessage(b, tag, func(b []byte) []byte {
			b = appendMessage(b, wire.Bytes1, func(b []byte) []byte { return appendStruct(b, r.GetResource()) })
			for key, data := range r.GetConnectionDetails() {
				b = appendMessage(b, wire.Bytes2, func(b []byte) []byte {
					return wire.AppendField(wire.AppendField(b, wire.Bytes1, key), wire.Bytes2, string(data))
				})
			}
			return b
		})
	}
	return appendMessage(b, wire.Bytes2, func(b []byte) []byte {
		b = appendResource(b, wire.Bytes1, req.GetObserved().GetComposite())
		for name, r := range req.GetObserved().GetResources() {
			b = appendMessage(b, wire.Bytes2, func(b []byte) []byte { return appendResource(wire.AppendField(b, wire.Bytes1, name), wire.Bytes2, r) })
		}
		return b
	}), err
}

// appendMessage appends a field with what content appends. It moves that up if its length needs more than a byte.
func appendMessage(b []byte, tag wire.Tag, content func([]byte) []byte) []byte {
	start := len(b) + 2
	b = content(append(b, byte(tag), 0))
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(b, start-1, start, protowire.AppendVarint(length[:0], uint64(len(b)-start))...)
}

func appendStruct(b []byte, s *structpb.Struct) []byte {
	for key, v := range s.GetFields() {
		b = appendMessage(b, wire.Bytes1, func(b []byte) []byte { return appendValue(wire.AppendField(b, wire.Bytes1, key), wire.Bytes2, v) })
	}
	return b
}

func appendValue(b []byte, tag wire.Tag, v *structpb.Value) []byte {
	return appendMessage(b, tag, func(b []byte) []byte {
		switch kind := v.GetKind().(type) {
		case *structpb.Value_NumberValue:
			return protowire.AppendFixed64(protowire.AppendTag(b, 2, protowire.Fixed64Type), math.Float64bits(kind.NumberValue))
		case *structpb.Value_StringValue:
			return wire.AppendField(b, wire.Bytes3, kind.StringValue)
		case *structpb.Value_BoolValue:
			return append(b, byte(wire.Varint4), byte(protowire.EncodeBool(kind.BoolValue)))
		case *structpb.Value_StructValue:
			return appendMessage(b, wire.Bytes5, func(b []byte) []byte { return appendStruct(b, kind.StructValue) })
		case *structpb.Value_ListValue:
			return appendMessage(b, wire.Bytes6, func(b []byte) []byte {
				for _, item := range kind.ListValue.GetValues() {
					b = appendValue(b, wire.Bytes1, item)
				}
				return b
			})
		}
		return append(b, byte(wire.Varint1), 0) // Null.
	})
}
