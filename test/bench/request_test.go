package bench

import (
	"bytes"
	"fmt"
	"maps"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
)

// request returns a scenario's request, once every resource that it composes has been observed.
func (s scenario) request(tb testing.TB) *fnv1.RunFunctionRequest {
	spec := parse(tb, "{region: eu-north-1, size: small, tags: {team: shop, stage: prod}}")
	maps.Copy(spec, s.spec)
	input := maps.Clone(s.input)
	input["apiVersion"], input["kind"] = "pt.fn.crossplane.io/v1beta1", "Resources"
	req := &fnv1.RunFunctionRequest{
		Input: toStruct(tb, input),
		Observed: &fnv1.State{
			Composite: s.observe(tb, "xr", object{"apiVersion": "example.org/v1", "kind": "App", "spec": spec}),
			Resources: map[string]*fnv1.Resource{},
		},
		Desired: &fnv1.State{Resources: map[string]*fnv1.Resource{}},
	}
	for name, o := range s.earlier {
		req.Desired.Resources[name] = &fnv1.Resource{Resource: toStruct(tb, o)}
	}
	for {
		rsp, err := compose.RunMessage(tb.Context(), req, compose.Options{})
		must(tb, err)
		desired := rsp.GetDesired().GetResources()
		if s.fresh || len(desired) == len(req.Observed.Resources) {
			if len(rsp.GetResults()) > 0 || len(desired) == 0 {
				tb.Fatalf("the scenario composes %d resources, with the results %v", len(desired), rsp.GetResults())
			}
			return req
		}
		for name, r := range desired {
			req.Observed.Resources[name] = s.observe(tb, name, r.GetResource().AsMap())
		}
	}
}

// observe returns an applied object as a cluster and a provider would give it back.
func (s scenario) observe(tb testing.TB, name string, applied object) *fnv1.Resource {
	const created = "2026-01-01T00:00:00Z"
	status := parse(tb, `
atProvider: {id: id-`+name+`, address: db.internal, port: 5432, `+repeat(10+s.padding, "attribute#: some value #,")+`}
conditions:
- {type: Ready, status: "True", reason: Available, lastTransitionTime: "`+created+`"}
- {type: Synced, status: "True", reason: ReconcileSuccess, lastTransitionTime: "`+created+`"}`)
	if own, ok := s.statuses[name].(object); ok {
		status = own
	}
	metadata := object{
		"name": "app-" + name, "namespace": "shop", "uid": "0b1c5f3e-uid-of-" + name, "resourceVersion": "1", "generation": 2, "creationTimestamp": created,
		"managedFields": []any{
			object{"manager": managedfields.ComposedManager + "4f2a", "operation": "Apply", "time": created, "fieldsType": "FieldsV1", "fieldsV1": fieldsOf(applied)},
			object{"manager": "provider", "operation": "Update", "time": created, "fieldsType": "FieldsV1", "fieldsV1": fieldsOf(object{"status": status})},
		},
	}
	given, _ := applied["metadata"].(object)
	maps.Copy(metadata, given)
	applied["metadata"], applied["status"] = metadata, status
	return &fnv1.Resource{Resource: toStruct(tb, applied), ConnectionDetails: map[string][]byte{"username": []byte("app"), "password": []byte("s3cret")}}
}

func fieldsOf(o object) object {
	fields := object{}
	for key, v := range o {
		below, _ := v.(object)
		fields["f:"+key] = fieldsOf(below)
	}
	return fields
}

func toStruct(tb testing.TB, o object) *structpb.Struct {
	s, err := structpb.NewStruct(o)
	must(tb, err)
	return s
}

// A stream is encodings of a scenario's request, each with its map entries in another order, as Crossplane's are.
type stream struct {
	requests [][]byte
	// nameAt has where each input's name is, if that is to change with every request.
	nameAt []int
}

const coldName = "cold-0000000000"

func (s scenario) stream(tb testing.TB) *stream {
	const most, mostBytes = 64, 16 << 20
	req, st := s.request(tb), &stream{}
	if s.cold {
		req.Input.Fields["metadata"] = structpb.NewStructValue(toStruct(tb, object{"name": coldName}))
	}
	for size := 0; len(st.requests) < most && size < mostBytes; {
		req.Meta = &fnv1.RequestMeta{Tag: fmt.Sprint("tag-", len(st.requests))}
		encoded, err := proto.Marshal(req)
		must(tb, err)
		st.requests, size = append(st.requests, encoded), size+len(encoded)
		if s.cold {
			st.nameAt = append(st.nameAt, bytes.Index(encoded, []byte(coldName)))
		}
	}
	return st
}

// at returns the stream's request of any number.
func (st *stream) at(i int) []byte {
	request := st.requests[i%len(st.requests)]
	if st.nameAt != nil {
		request = bytes.Clone(request)
		copy(request[st.nameAt[i%len(st.requests)]:], fmt.Sprintf("cold-%010d", i))
	}
	return request
}

// eachWorkload runs a benchmark for each size of each workload.
func eachWorkload(b *testing.B, run func(b *testing.B, w workload, n int, requests *stream)) {
	for _, w := range workloads {
		for _, n := range w.sizes {
			b.Run(fmt.Sprintf("%s/%d", w.name, n), func(b *testing.B) { run(b, w, n, w.build(b, n).stream(b)) })
		}
	}
}

// TestWorkloads keeps the benchmarks from measuring a rejection: request fails on any result.
func TestWorkloads(t *testing.T) {
	for _, w := range workloads {
		t.Run(w.name, func(t *testing.T) {
			s := w.build(t, w.sizes[0])
			if observed := len(s.request(t).GetObserved().GetResources()); s.fresh != (observed == 0) {
				t.Errorf("%d resources are observed", observed)
			}
		})
	}
}

// TestTemplatesDoTheSameWork keeps the comparison of templates with patches fair.
func TestTemplatesDoTheSameWork(t *testing.T) {
	answer := func(input object) *fnv1.RunFunctionResponse {
		rsp, err := compose.RunMessage(t.Context(), scenario{input: input}.request(t), compose.Options{})
		must(t, err)
		return rsp
	}
	if diff := cmp.Diff(answer(entries(t, 2, "")), answer(templates(t, 2)), protocmp.Transform()); diff != "" {
		t.Errorf("-patches, +templates:\n%s", diff)
	}
}
