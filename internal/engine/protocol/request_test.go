package protocol_test

import (
	"errors"
	"maps"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

func randomResource(s valuetest.Source) *fnv1.Resource {
	r := &fnv1.Resource{Resource: valuetest.Struct(s.Object(2)), Ready: fnv1.Ready(s.IntN(3)), ConnectionDetails: map[string][]byte{}}
	for range s.IntN(3) {
		r.ConnectionDetails[s.Key()] = []byte(valuetest.Pick(s, "", "text", "\xff"))
	}
	return r
}

func randomState(s valuetest.Source) *fnv1.State {
	state := &fnv1.State{Composite: randomResource(s), Resources: map[string]*fnv1.Resource{}}
	for range s.IntN(3) {
		state.Resources[s.Key()] = randomResource(s)
	}
	return state
}

func randomRequest(s valuetest.Source) *fnv1.RunFunctionRequest {
	answers := func() map[string]*fnv1.Resources {
		return map[string]*fnv1.Resources{s.Key(): {}, s.Key(): {Items: []*fnv1.Resource{randomResource(s), randomResource(s)}}}
	}
	return &fnv1.RunFunctionRequest{
		Meta:              &fnv1.RequestMeta{Tag: s.Key(), Capabilities: []fnv1.Capability{fnv1.Capability(s.IntN(4)), 300}},
		Observed:          randomState(s),
		Desired:           randomState(s),
		Input:             valuetest.Struct(s.Object(2)),
		Context:           valuetest.Pick(s, nil, valuetest.Struct(s.Object(1))),
		ExtraResources:    answers(),
		RequiredResources: answers(),
	}
}

// An outline is all that a Request says, in a form that can be compared. Objects are their deterministic encodings.
type outline struct {
	Tag, Input, Context        string
	HasContext, HonorsRequired bool
	Resources                  map[string]resourceOutline
	Required                   map[string][]string
}

type resourceOutline struct {
	Object  string
	Details map[string]string
	Ready   fnv1.Ready
}

func encode(object *structpb.Struct) string {
	b, _ := proto.MarshalOptions{Deterministic: true}.Marshal(object) // It has been decoded.
	return string(b)
}

func outlineOfMessage(m *fnv1.RunFunctionRequest) outline {
	o := outline{
		Tag: m.GetMeta().GetTag(), Input: encode(m.GetInput()), Context: encode(m.GetContext()), HasContext: m.GetContext() != nil,
		Resources: map[string]resourceOutline{}, Required: map[string][]string{},
	}
	for _, c := range m.GetMeta().GetCapabilities() {
		o.HonorsRequired = o.HonorsRequired || c == fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES
	}
	add := func(name string, r *fnv1.Resource) {
		o.Resources[name] = resourceOutline{encode(r.GetResource()), map[string]string{}, r.GetReady()}
		for key, detail := range r.GetConnectionDetails() {
			o.Resources[name].Details[key] = string(detail)
		}
	}
	for side, state := range map[string]*fnv1.State{"observed": m.GetObserved(), "desired": m.GetDesired()} {
		add(side, state.GetComposite())
		for name, r := range state.GetResources() {
			add(side+"/"+name, r)
		}
	}
	for _, answers := range []map[string]*fnv1.Resources{m.GetExtraResources(), m.GetRequiredResources()} { //nolint:staticcheck // Older Crossplanes send extra resources.
		for name, answer := range answers {
			o.Required[name] = nil
			for _, r := range answer.GetItems() {
				o.Required[name] = append(o.Required[name], encode(r.GetResource()))
			}
		}
	}
	return o
}

// readOutline reads a request, and then has protobuf decode each object that it found.
func readOutline(encoded []byte) (outline, error) {
	var req protocol.Request
	err := req.Read(encoded)
	object := func(encoded string) string {
		decoded := &structpb.Struct{}
		err = errors.Join(err, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal([]byte(encoded), decoded))
		return encode(decoded)
	}
	o := outline{req.Tag, object(req.Input), object(req.Context), req.HasContext, req.HonorsRequired, map[string]resourceOutline{}, map[string][]string{}}
	add := func(name string, r protocol.Resource) {
		o.Resources[name] = resourceOutline{object(r.Object), maps.Collect(r.Details()), r.Ready}
	}
	for side, state := range map[string]protocol.State{"observed": req.Observed, "desired": req.Desired} {
		add(side, state.Composite)
		for _, r := range state.Resources {
			add(side+"/"+r.Name, r)
		}
	}
	for _, answer := range req.Required {
		o.Required[answer.Name] = nil
		for _, found := range answer.Objects {
			o.Required[answer.Name] = append(o.Required[answer.Name], object(found))
		}
	}
	return o, err
}

// asKnown is a RunFunctionRequest less what Read does not look into, so that all faults left are its to find.
func asKnown(encoded []byte) (known []byte) {
	var err error
	for f := range wire.Fields(string(encoded), &err) {
		if f.Tag != wire.Bytes7 && f.Tag <= wire.Bytes8 {
			known = append(known, f.Whole...)
		}
	}
	if err != nil {
		return encoded
	}
	return known
}

func FuzzRead(f *testing.F) {
	for seed := range 60 {
		s := valuetest.New(seed)
		req := randomRequest(s)
		irregular := s.Irregular(req)
		f.Add(irregular)
		f.Add(irregular[:s.IntN(len(irregular))])
		f.Add(append(s.Shuffled(req), s.Shuffled(randomRequest(s))...))
	}
	f.Add([]byte("\x0a\x02\x0a\x02\x0a\x02ab")) // Two malformed parts, which would be a tag if they were joined.
	f.Fuzz(func(t *testing.T, encoded []byte) {
		got, err := readOutline(encoded)
		var want fnv1.RunFunctionRequest
		if refusal := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(asKnown(encoded), &want); refusal != nil {
			// Names are only compared and sent back, so their bytes are not checked.
			if err == nil && !strings.Contains(refusal.Error(), "UTF-8") {
				t.Fatalf("read %+v from what protobuf refuses: %v", got, refusal)
			}
		} else if diff := cmp.Diff(outlineOfMessage(&want), got); err != nil || diff != "" {
			t.Fatalf("Read: %v, -want +got:\n%s", err, diff)
		}
	})
}

func TestReadLimit(t *testing.T) {
	field := func(tag wire.Tag, payload string) string { return string(wire.AppendField(nil, tag, payload)) }
	many := func(tag wire.Tag) string { return strings.Repeat(field(tag, ""), limit.Resources+1) }
	for reason, encoded := range map[string]string{
		"observed resources": field(wire.Bytes2, many(wire.Bytes2)),
		"connection details": field(wire.Bytes2, field(wire.Bytes1, many(wire.Bytes2))),
		"requirements":       many(wire.Bytes8),
		"required resources": field(wire.Bytes8, field(wire.Bytes2, many(wire.Bytes1))),
	} {
		if err := new(protocol.Request).Read([]byte(encoded)); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("too many %s: got %v, want a limit", reason, err)
		}
	}
}

func TestReset(t *testing.T) {
	s := valuetest.New(1)
	var req protocol.Request
	if err := req.Read(s.Shuffled(randomRequest(s))); err != nil {
		t.Fatal(err)
	}
	req.Reset()
	if diff := cmp.Diff(protocol.Request{}, req, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("Reset left something, -want +got:\n%s", diff)
	}
}
