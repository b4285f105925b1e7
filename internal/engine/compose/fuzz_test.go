package compose

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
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
	cache := program.NewCache(1 << 20)
	f.Fuzz(func(t *testing.T, request []byte) {
		req := &fnv1.RunFunctionRequest{}
		if protojson.Unmarshal(request, req) == nil {
			request = casetest.Encode(req)
		}
		checkAnyRequest(t, request, cache)
	})
}

var splices = flag.Int("splices", 2000, "how many requests TestSplicedRequests makes")

// TestSplicedRequests combines features as no case does, by grafting fields of the cases onto each other.
func TestSplicedRequests(t *testing.T) {
	var requests []*fnv1.RunFunctionRequest
	var keys []string
	donors := map[string][]*structpb.Value{}
	for _, c := range casetest.Load(t, "testdata") {
		requests = append(requests, c.Message())
		for _, o := range objectsOf(c.Message()) {
			for _, key := range slices.Sorted(maps.Keys(o.GetFields())) {
				keys, donors[key] = append(keys, key), append(donors[key], o.GetFields()[key])
			}
		}
	}
	// The fields that go together are those that some case has side by side, so most grafts are valid input.
	neighbours := map[string][]string{}
	for _, req := range requests {
		for _, o := range objectsOf(req) {
			all := slices.Sorted(maps.Keys(o.GetFields()))
			for _, key := range all {
				neighbours[key] = append(neighbours[key], all...)
			}
		}
	}
	cache, ran := program.NewCache(1<<20), 0
	for seed := range *splices {
		random := valuetest.New(seed)
		req := proto.CloneOf(valuetest.Pick(random, requests...))
		for range 1 + seed%4 {
			o := valuetest.Pick(random, objectsOf(req)...)
			key := valuetest.Pick(random, neighbours[valuetest.Pick(random, slices.Sorted(maps.Keys(o.GetFields()))...)]...)
			donor := valuetest.Pick(random, key, key, key, key, key, valuetest.Pick(random, keys...))
			o.Fields[key] = proto.CloneOf(valuetest.Pick(random, donors[donor]...))
		}
		if checkAnyRequest(t, random.Shuffled(req), cache) {
			ran++
		}
		if t.Failed() {
			t.Fatalf("seed %d: %s", seed, protojson.Format(req))
		}
	}
	if ran < *splices/5 {
		t.Errorf("only %d of %d requests ran to their end", ran, *splices)
	}
}

// objectsOf returns the objects that have fields, at any depth of a request's input and observed state.
func objectsOf(req *fnv1.RunFunctionRequest) (all []*structpb.Struct) {
	var walk func(*structpb.Value)
	walk = func(v *structpb.Value) {
		for _, item := range v.GetListValue().GetValues() {
			walk(item)
		}
		if o := v.GetStructValue(); len(o.GetFields()) > 0 {
			all = append(all, o)
			for _, key := range slices.Sorted(maps.Keys(o.GetFields())) {
				walk(o.GetFields()[key])
			}
		}
	}
	observed := req.GetObserved().GetResources()
	walk(structpb.NewStructValue(req.GetInput()))
	walk(structpb.NewStructValue(req.GetObserved().GetComposite().GetResource()))
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		walk(structpb.NewStructValue(observed[name].GetResource()))
	}
	return all
}

// checkAnyRequest holds a response to what is true of all, and returns whether it has no fatal result.
func checkAnyRequest(t *testing.T, request []byte, cache *program.Cache) bool {
	req := &fnv1.RunFunctionRequest{}
	reply, err := Run(t.Context(), request, nil, Options{Programs: cache.Get})
	if proto.Unmarshal(request, req) != nil {
		return false // What the run has no need to read goes back as it came, malformed or not.
	}
	if err != nil {
		t.Fatalf("a well-formed request is refused: %v", err)
	}
	rsp := &fnv1.RunFunctionResponse{}
	if err := proto.Unmarshal(reply.Response, rsp); err != nil {
		t.Fatalf("cannot decode the response: %v", err)
	}
	again := answer(t, req, Options{Trace: &Trace{}})
	if diff := cmp.Diff(fmt.Sprint(casetest.View(rsp), rsp.GetResults()), fmt.Sprint(casetest.View(again), again.GetResults())); diff != "" {
		t.Errorf("-as it came, +encoded again, with a fresh program and a trace:\n%s", diff)
	}
	if reply.Fatal > 0 {
		return false
	}
	for name := range req.GetObserved().GetResources() {
		if rsp.GetDesired().GetResources()[name] == nil && (req.GetDesired().GetResources()[name] != nil || isSureToBeMade(req, name)) {
			t.Errorf("%q is lost, with no fatal result", name)
		}
	}
	return true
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
