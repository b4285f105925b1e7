package protocol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A Response is a RunFunctionResponse whose objects are values.
type Response struct {
	Tag       string
	TTL       time.Duration
	Composite Desired
	Resources []Desired
	// StateRest is the request's Desired.Rest.
	StateRest string
	// Context may be absent.
	Context value.Value

	Results      []*fnv1.Result
	Conditions   []*fnv1.Condition
	Requirements *fnv1.Requirements
}

// Desired is a desired resource.
type Desired struct {
	Name   string
	Object value.Value
	// Rest is as in Resource.
	Rest  string
	Ready fnv1.Ready
}

// Unchanged returns a resource of the request as it goes into a response.
func (r *Resource) Unchanged() Desired {
	return Desired{Name: r.Name, Object: value.Encoded(r.Object), Rest: r.Rest, Ready: r.Ready}
}

// AddDetails adds an object of texts to the connection details, in place of those with the same keys.
func (d *Desired) AddDetails(details value.Value) {
	b := append(make([]byte, 0, len(d.Rest)+details.Size()), d.Rest...)
	for _, m := range details.Members() {
		b = wire.AppendHeader(b, wire.Bytes2, wire.Size(len(m.Key))+wire.Size(len(m.Value.Str())))
		b = wire.AppendField(wire.AppendField(b, wire.Bytes1, m.Key), wire.Bytes2, m.Value.Str())
	}
	d.Rest = wire.UnsafeString(b)
}

// Append appends the response's encoding. If that would have more than maxBytes, it fails before it builds anything.
func (r *Response) Append(b []byte, maxBytes int) ([]byte, error) {
	var tail []byte
	if len(r.Results) > 0 || len(r.Conditions) > 0 || r.Requirements != nil {
		var err error
		tail, err = proto.MarshalOptions{Deterministic: true}.Marshal(&fnv1.RunFunctionResponse{Results: r.Results, Conditions: r.Conditions, Requirements: r.Requirements})
		if err != nil {
			return nil, fmt.Errorf("cannot encode the response: %w", err)
		}
	}
	var scratch [24]byte
	ttl := appendVarint(appendVarint(scratch[:0], wire.Varint1, int64(r.TTL/time.Second)), wire.Varint2, int64(r.TTL%time.Second))
	meta := wire.Size(len(r.Tag)) + wire.Size(len(ttl))
	state := wire.Size(r.Composite.size()) + len(r.StateRest)
	for i := range r.Resources {
		state += wire.Size(r.Resources[i].entrySize())
	}
	size := wire.Size(meta) + wire.Size(state) + len(tail)
	if r.Context.Exists() {
		size += wire.Size(r.Context.Size())
	}
	if size > maxBytes {
		return nil, limit.Errorf("the response would have %d bytes, and may have %d (--max-response-size); its largest parts are %s", size, maxBytes, r.largest())
	}

	b = wire.AppendField(wire.AppendHeader(slices.Grow(b, size), wire.Bytes1, meta), wire.Bytes1, r.Tag)
	b = append(wire.AppendHeader(b, wire.Bytes2, len(ttl)), ttl...)
	b = r.Composite.append(wire.AppendHeader(b, wire.Bytes2, state), wire.Bytes1)
	for i := range r.Resources {
		d := &r.Resources[i]
		b = d.append(wire.AppendField(wire.AppendHeader(b, wire.Bytes2, d.entrySize()), wire.Bytes1, d.Name), wire.Bytes2)
	}
	b = append(b, r.StateRest...)
	if r.Context.Exists() {
		b = r.Context.AppendPayload(wire.AppendHeader(b, wire.Bytes4, r.Context.Size()))
	}
	return append(b, tail...), nil
}

// largest names the parts that take the most room.
func (r *Response) largest() string {
	type part struct {
		name string
		size int
	}
	parts := []part{{"the XR", r.Composite.size()}, {"the context", r.Context.Size()}}
	for i := range r.Resources {
		parts = append(parts, part{fmt.Sprintf("%.253q", r.Resources[i].Name), r.Resources[i].size()})
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.name, b.name)) })
	names := make([]string, min(len(parts), 5))
	for i := range names {
		names[i] = fmt.Sprintf("%s (%d)", parts[i].name, parts[i].size)
	}
	return strings.Join(names, ", ")
}

func (d *Desired) size() int {
	size := wire.Size(d.Object.Size()) + len(d.Rest)
	if d.Ready != 0 {
		size += 1 + protowire.SizeVarint(uint64(d.Ready))
	}
	return size
}

func (d *Desired) entrySize() int { return wire.Size(len(d.Name)) + wire.Size(d.size()) }

func (d *Desired) append(b []byte, tag wire.Tag) []byte {
	b = d.Object.AppendPayload(wire.AppendHeader(wire.AppendHeader(b, tag, d.size()), wire.Bytes1, d.Object.Size()))
	return appendVarint(append(b, d.Rest...), wire.Varint3, int64(d.Ready))
}

// appendVarint appends a field unless it is zero.
func appendVarint(b []byte, tag wire.Tag, n int64) []byte {
	if n == 0 {
		return b
	}
	return protowire.AppendVarint(append(b, byte(tag)), uint64(n))
}
