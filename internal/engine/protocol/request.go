// Package protocol reads a RunFunctionRequest and writes a RunFunctionResponse, leaving the objects in them encoded.
package protocol

import (
	"iter"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A Request is the outline of a RunFunctionRequest. Its strings are parts of the encoding, and those that stand for
// objects are google.protobuf.Struct encodings. Of two map entries with one name the last counts.
type Request struct {
	Tag               string
	Observed, Desired State
	Input, Context    string
	HasContext        bool
	// Required has the extra resources, then the required ones, which replaced them.
	Required []Answer
	// HonorsRequired says that the caller advertises CAPABILITY_REQUIRED_RESOURCES.
	HonorsRequired bool
}

// A State is the XR and its composed resources.
type State struct {
	Composite Resource
	Resources []Resource
	// Rest is the fields that this version of the protocol does not have.
	Rest string
}

// A Resource is an object with what Crossplane knows of it.
type Resource struct {
	Name   string
	Object string
	// Rest is the connection details, and the fields that this version of the protocol does not have.
	Rest  string
	Ready fnv1.Ready
}

// An Answer is the objects that Crossplane found for a requirement.
type Answer struct {
	Name    string
	Objects []string
}

// Details iterates over the resource's connection details. Of two with one key the last counts.
func (r *Resource) Details() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		var checked error // By Read.
		for f := range wire.Fields(r.Rest, &checked) {
			if f.Tag == wire.Bytes2 && !yield(wire.Entry(f.Payload, false, &checked)) {
				return
			}
		}
	}
}

// Reset empties the request, and keeps its memory for the next Read.
func (r *Request) Reset() {
	clear(r.Observed.Resources)
	clear(r.Desired.Resources)
	*r = Request{Observed: State{Resources: r.Observed.Resources[:0]}, Desired: State{Resources: r.Desired.Resources[:0]}}
}

// Read fills an empty request from its encoding, which must not change while the request is in use. It checks the
// outline, not the objects.
func (r *Request) Read(encoded []byte) error {
	var d decoder
	var meta, observed, desired, input, context wire.Message
	var required []Answer
	for f := range wire.Fields(wire.UnsafeString(encoded), &d.err) {
		switch f.Tag {
		case wire.Bytes1:
			meta.Add(f.Payload)
		case wire.Bytes2:
			observed.Add(f.Payload)
		case wire.Bytes3:
			desired.Add(f.Payload)
		case wire.Bytes4:
			input.Add(f.Payload)
		case wire.Bytes5:
			context.Add(f.Payload)
			r.HasContext = true
		case wire.Bytes6:
			r.Required = d.answer(r.Required, f.Payload)
		case wire.Bytes8:
			required = d.answer(required, f.Payload)
		}
	}
	r.Input, r.Context, r.Required = input.String(), context.String(), append(r.Required, required...)
	d.meta(r, meta.String())
	d.state(&r.Observed, observed.String())
	d.state(&r.Desired, desired.String())
	return d.err
}

type decoder struct {
	err       error
	resources int
}

// admit counts a resource or a connection detail, and returns whether the request is still within the limit.
func (d *decoder) admit() bool {
	if d.resources++; d.resources == limit.Resources+1 {
		d.err = limit.Errorf("a request may have %d observed, desired and required resources and connection details", limit.Resources)
	}
	return d.resources <= limit.Resources
}

func (d *decoder) meta(r *Request, message string) {
	for f := range wire.Fields(message, &d.err) {
		switch f.Tag {
		case wire.Bytes1:
			r.Tag = f.Payload
		case wire.Bytes2, wire.Varint2: // Packed or not, the payload is varints.
			for rest := wire.UnsafeBytes(f.Payload); len(rest) > 0; {
				capability, size := protowire.ConsumeVarint(rest)
				if size < 0 {
					d.err = wire.ErrMalformed
					return
				}
				r.HonorsRequired = r.HonorsRequired || fnv1.Capability(capability) == fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES
				rest = rest[size:]
			}
		}
	}
}

func (d *decoder) state(s *State, message string) {
	var composite, rest wire.Message
	for f := range wire.Fields(message, &d.err) {
		switch f.Tag {
		case wire.Bytes1:
			composite.Add(f.Payload)
		case wire.Bytes2:
			if d.admit() {
				s.Resources = append(s.Resources, d.resource(wire.Entry(f.Payload, true, &d.err)))
			}
		default:
			rest.Add(f.Whole)
		}
	}
	s.Composite, s.Rest = d.resource("", composite.String()), rest.String()
}

func (d *decoder) resource(name, message string) Resource {
	var object, rest wire.Message
	var ready fnv1.Ready
	for f := range wire.Fields(message, &d.err) {
		switch f.Tag {
		case wire.Bytes1:
			object.Add(f.Payload)
		case wire.Varint3:
			ready = fnv1.Ready(f.Uint())
		case wire.Bytes2:
			if d.admit() {
				wire.Entry(f.Payload, false, &d.err)
				rest.Add(f.Whole)
			}
		default:
			rest.Add(f.Whole)
		}
	}
	return Resource{Name: name, Object: object.String(), Rest: rest.String(), Ready: ready}
}

func (d *decoder) answer(answers []Answer, entry string) []Answer {
	if !d.admit() {
		return answers
	}
	name, items := wire.Entry(entry, true, &d.err)
	a := Answer{Name: name}
	for f := range wire.Fields(items, &d.err) {
		if f.Tag == wire.Bytes1 && d.admit() {
			a.Objects = append(a.Objects, d.resource("", f.Payload).Object)
		}
	}
	return append(answers, a)
}
