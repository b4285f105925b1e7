package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A Part is a kind of thing that a response holds.
type Part int

// The parts, in the order in which they are reported.
const (
	PartStep Part = iota
	PartXR
	PartXRReadiness
	PartConditions
	PartConnection
	PartContext
	PartRequirements
	PartTTL
	PartResource
	PartReadiness
	PartResourceConnection
)

// A Subject is one thing that a response holds.
type Subject struct {
	// Resource is the name of a composed resource, for the parts that each has.
	Resource string
	Part     Part
}

func (s Subject) String() string {
	resource := fmt.Sprintf("resource %q", s.Resource)
	return [...]string{
		PartStep: "the step", PartXR: "the XR", PartXRReadiness: "readiness of the XR", PartConditions: "conditions of the XR",
		PartConnection: "connection details of the XR", PartResource: resource, PartReadiness: "readiness of " + resource,
		PartResourceConnection: "connection details of " + resource,
		PartContext:            "the context", PartRequirements: "requirements", PartTTL: "time to live",
	}[s.Part]
}

func (s Subject) compare(t Subject) int {
	return cmp.Or(strings.Compare(s.Resource, t.Resource), cmp.Compare(s.Part, t.Part))
}

// effects are all in a response that has an effect, as JSON values and descriptions.
type effects map[Subject]any

// A description is a value that is shown in words, not as JSON.
type description string

// effectsOf leaves out results, which become events and no more. Of the last step it also leaves out what only a later
// one could read.
func effectsOf(rsp *fnv1.RunFunctionResponse, last bool) effects {
	xr := rsp.GetDesired().GetComposite()
	conditions := map[string]any{}
	for _, c := range rsp.GetConditions() {
		conditions[c.GetType()] = map[string]any{
			"status": c.GetStatus().String(), "reason": c.GetReason(), "message": c.GetMessage(),
			"toClaim": c.GetTarget() == fnv1.Target_TARGET_COMPOSITE_AND_CLAIM,
		}
	}
	o := effects{
		{Part: PartXR}:           xr.GetResource().AsMap(),
		{Part: PartXRReadiness}:  readiness[xr.GetReady()],
		{Part: PartConditions}:   conditions,
		{Part: PartConnection}:   details(xr),
		{Part: PartContext}:      rsp.GetContext().AsMap(),
		{Part: PartRequirements}: asObject(rsp.GetRequirements()),
		{Part: PartTTL}:          description(rsp.GetMeta().GetTtl().AsDuration().String()),
	}
	if last {
		o[Subject{Part: PartXR}] = map[string]any{"status": xr.GetResource().GetFields()["status"].GetStructValue().AsMap()}
		delete(o, Subject{Part: PartContext})
	}
	for name, r := range rsp.GetDesired().GetResources() {
		o[Subject{name, PartResource}] = r.GetResource().AsMap()
		o[Subject{name, PartReadiness}] = readiness[r.GetReady()]
		if !last {
			o[Subject{name, PartResourceConnection}] = details(r)
		} else if r.GetReady() != fnv1.Ready_READY_TRUE {
			o[Subject{name, PartReadiness}] = readiness[fnv1.Ready_READY_FALSE]
		}
	}
	return o
}

var readiness = map[fnv1.Ready]description{
	fnv1.Ready_READY_UNSPECIFIED: "not set",
	fnv1.Ready_READY_TRUE:        "ready",
	fnv1.Ready_READY_FALSE:       "not ready",
}

func details(r *fnv1.Resource) map[string]any {
	out := map[string]any{}
	for key, data := range r.GetConnectionDetails() {
		out[key] = string(data)
	}
	return out
}

// asObject returns a message as a JSON object. It came off the wire, so it can be encoded.
func asObject(m proto.Message) map[string]any {
	out := map[string]any{}
	data, _ := protojson.Marshal(m)
	_ = json.Unmarshal(data, &out)
	return out
}
