package valuetest

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Shuffled encodes a message with the entries of every map in a random order, as Crossplane does.
func (s Source) Shuffled(m proto.Message) []byte {
	return s.reencode(marshal(m), m.ProtoReflect().Descriptor(), false)
}

// Irregular is Shuffled with what protobuf allows and no encoder writes: unknown fields, messages in several parts,
// repeated keys, values before their keys and padded lengths.
func (s Source) Irregular(m proto.Message) []byte {
	return s.reencode(marshal(m), m.ProtoReflect().Descriptor(), true)
}

func (s Source) reencode(b []byte, message protoreflect.MessageDescriptor, irregular bool) []byte {
	sometimes := func() bool { return irregular && s.IntN(12) == 0 }
	var fields, entries [][]byte
	for len(b) > 0 {
		number, _, size := protowire.ConsumeField(b)
		whole, field := b[:size], message.Fields().ByNumber(number)
		b = b[size:]
		if field == nil || field.Message() == nil {
			fields = append(fields, whole)
			continue
		}
		embed := func(payload []byte) []byte {
			header := protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(len(payload)))
			if sometimes() {
				header[len(header)-1] |= 0x80
				header = append(header, 0)
			}
			return append(header, payload...)
		}
		plain, _ := protowire.ConsumeBytes(whole[protowire.SizeTag(number):])
		payload := s.reencode(plain, field.Message(), irregular)
		switch {
		case field.IsMap() && sometimes():
			entries = append(entries, append(embed(plain[:firstField(plain)]), embed(payload)...))
		case field.IsMap():
			entries = append(entries, embed(payload))
		case !field.IsList() && sometimes():
			cut := firstField(payload)
			fields = append(fields, append(embed(payload[:cut]), embed(payload[cut:])...))
		default:
			fields = append(fields, embed(payload))
		}
	}
	s.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	if message.IsMapEntry() && sometimes() {
		slices.Reverse(fields)
	}
	if sometimes() {
		unknown := protowire.AppendString(protowire.AppendTag(nil, 99, protowire.BytesType), "unknown")
		fields = slices.Insert(fields, s.IntN(len(fields)+1), unknown)
	}
	return slices.Concat(append(fields, entries...)...)
}

// firstField returns the size of a message's first field, if it has one.
func firstField(message []byte) int {
	_, _, size := protowire.ConsumeField(message)
	return max(size, 0)
}
