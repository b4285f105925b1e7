package compose

import (
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/casetest"
	"github.com/function-patchwork/function-patchwork/internal/plan"
)

// FuzzRun takes a request as its encoding or as JSON, in which an edit need not keep any length right.
func FuzzRun(f *testing.F) {
	cases := casetest.Load(f, "testdata")
	for seed := range uint64(20) {
		cases = append(cases, casetest.NewScenario(seed).Case)
	}
	for _, c := range cases {
		f.Add(casetest.Encode(c.Message()))
		f.Add([]byte(protojson.MarshalOptions{}.Format(c.Message())))
	}
	cache := plan.NewCache(1 << 20)
	f.Fuzz(func(t *testing.T, request []byte) {
		req := &fnv1.RunFunctionRequest{}
		if protojson.Unmarshal(request, req) == nil {
			request = casetest.Encode(req)
		}
		reply, err := Run(t.Context(), request, nil, Options{Plans: cache.Get})
		if proto.Unmarshal(request, req) != nil {
			return // What the run has no need to read goes back as it came, malformed or not.
		}
		if err != nil {
			t.Fatalf("a well-formed request is refused: %v", err)
		}
		rsp := &fnv1.RunFunctionResponse{}
		if err := proto.Unmarshal(reply.Response, rsp); err != nil {
			t.Fatalf("cannot decode the response: %v", err)
		}
		if again := answer(t, req, Options{}); fatalOf(again) != fatalOf(rsp) {
			t.Errorf("the request gets %q, and once it is encoded again %q", fatalOf(rsp), fatalOf(again))
		}
		if reply.Fatal > 0 {
			return
		}
		for name := range req.GetObserved().GetResources() {
			if rsp.GetDesired().GetResources()[name] == nil && (req.GetDesired().GetResources()[name] != nil || isSureToBeMade(req, name)) {
				t.Errorf("%q is lost, with no fatal result", name)
			}
		}
	})
}

// isSureToBeMade reports whether an entry with a base has this name, with nothing that could say no to it.
func isSureToBeMade(req *fnv1.RunFunctionRequest, name string) bool {
	input := req.GetInput().AsMap()
	entries, _ := input["resources"].([]any)
	for _, entry := range entries {
		if e, _ := entry.(object); e["name"] == name && e["base"] != nil && e["condition"] == nil && e["forEach"] == nil {
			return input["condition"] == nil && input["requiredResources"] == nil
		}
	}
	return false
}
