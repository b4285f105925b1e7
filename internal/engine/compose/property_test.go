package compose

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

const scenarios = 400

// forScenarios calls a test with each scenario that does not end in a fatal result.
func forScenarios(t *testing.T, test func(s casetest.Scenario, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse)) {
	t.Helper()
	tested := 0
	for seed := range uint64(scenarios) {
		s := casetest.NewScenario(seed)
		req := s.Message()
		if rsp := answer(t, req, Options{}); fatalOf(rsp) == "" {
			tested++
			test(s, req, rsp)
		}
	}
	if tested < scenarios*8/10 {
		t.Errorf("only %d of %d scenarios ran to their end", tested, scenarios)
	}
}

// allRequests returns those of the case files and of the scenarios, by name.
func allRequests(t testing.TB) map[string]*fnv1.RunFunctionRequest {
	requests := map[string]*fnv1.RunFunctionRequest{}
	for _, c := range casetest.Load(t, "testdata") {
		requests[c.Name] = c.Message()
	}
	for seed := range uint64(scenarios / 2) {
		s := casetest.NewScenario(seed)
		requests[s.Name] = s.Message()
	}
	return requests
}

func diffOf(want, got proto.Message) string {
	if proto.Equal(want, got) {
		return ""
	}
	return cmp.Diff(want, got, protocmp.Transform())
}

func TestOnlyACleanNoDeletes(t *testing.T) {
	seen := map[bool]int{}
	forScenarios(t, func(s casetest.Scenario, _ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		for name := range s.Observed {
			_, stays := rsp.GetDesired().GetResources()[name]
			if seen[stays]++; stays != (s.Wanted[name] || s.Protected[name]) {
				t.Errorf("%s: %s is wanted: %t, protected: %t, but stays: %t", s.Name, name, s.Wanted[name], s.Protected[name], stays)
			}
		}
	})
	if seen[true] < 100 || seen[false] < 100 {
		t.Errorf("too few resources stay or go to tell: %v", seen)
	}
}

func TestWhatIsHeldBackIsExplained(t *testing.T) {
	forScenarios(t, func(s casetest.Scenario, _ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		for name, wanted := range s.Wanted {
			_, desired := rsp.GetDesired().GetResources()[name]
			_, exists := s.Observed[name]
			switch {
			case desired && !exists && !wanted:
				t.Errorf("%s: %s is created against a clean no", s.Name, name)
			case desired || !wanted || s.Input["crds"] == "Skip":
			case rsp.GetDesired().GetComposite().GetReady() != fnv1.Ready_READY_FALSE || len(rsp.GetResults()) == 0:
				t.Errorf("%s: %s is held back, with the XR %s and the results %v", s.Name, name, rsp.GetDesired().GetComposite().GetReady(), rsp.GetResults())
			}
		}
	})
}

func TestWhatIsNotNamedPassesThrough(t *testing.T) {
	// A field that a later version of the protocol could add.
	newer := []byte{0x7a, 1, 'n'}
	forScenarios(t, func(s casetest.Scenario, req *fnv1.RunFunctionRequest, _ *fnv1.RunFunctionResponse) {
		desired := req.GetDesired()
		for _, m := range []proto.Message{desired, desired.GetComposite(), desired.GetResources()["theirs"]} {
			m.ProtoReflect().SetUnknown(newer)
		}
		rsp := answer(t, req, Options{})
		theirs := func(tag string, state *fnv1.State, context object) []any {
			xr := state.GetComposite()
			return []any{
				tag, state.GetResources()["theirs"], xr.GetResource().AsMap()["status"].(object)["theirs"], xr.GetConnectionDetails()["theirs"],
				context["theirs"], context[program.EnvironmentKey].(object)["theirs"], state.ProtoReflect().GetUnknown(), xr.ProtoReflect().GetUnknown(),
			}
		}
		want := theirs(req.GetMeta().GetTag(), desired, req.GetContext().AsMap())
		if diff := cmp.Diff(want, theirs(rsp.GetMeta().GetTag(), rsp.GetDesired(), rsp.GetContext().AsMap()), protocmp.Transform()); diff != "" {
			t.Errorf("%s: -request, +response:\n%s", s.Name, diff)
		}
	})
}

func TestEqualRequestsGetEqualResponses(t *testing.T) {
	cache := program.NewCache(program.DefaultCacheBytes)
	for name, req := range allRequests(t) {
		want, random := answer(t, req, Options{}), valuetest.New(len(name))
		for _, variant := range []struct {
			how     string
			request []byte
			opts    Options
		}{
			{"maps in another order", random.Shuffled(req), Options{}},
			{"an irregular encoding", random.Irregular(req), Options{}},
			{"a program for the cache", random.Shuffled(req), Options{Programs: cache.Get}},
			{"a program from the cache", random.Shuffled(req), Options{Programs: cache.Get}},
			{"a trace", random.Shuffled(req), Options{Trace: &Trace{}}},
		} {
			got := &fnv1.RunFunctionResponse{}
			reply, err := Run(t.Context(), variant.request, nil, variant.opts)
			if err != nil || (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(reply.Response, got) != nil {
				t.Fatalf("%s, with %s: no response that decodes (%v)", name, variant.how, err)
			}
			if diff := diffOf(want, got); diff != "" {
				t.Errorf("%s, with %s: -first, +then:\n%s", name, variant.how, diff)
			}
		}
	}
}

// TestRequestsThatShareAProgramAreApart is for the race detector too. Each caller has its own XR, whose UID the patches
// write into the bases and values of the program.
func TestRequestsThatShareAProgramAreApart(t *testing.T) {
	cache := program.NewCache(program.DefaultCacheBytes)
	for name, req := range allRequests(t) {
		shared := casetest.Encode(req)
		if _, err := Run(t.Context(), shared, nil, Options{Programs: cache.Get}); err != nil {
			t.Fatal(err)
		}
		var callers sync.WaitGroup
		for _, uid := range []string{"uid-01", "uid-02", "uid-03", "uid-04"} {
			request := bytes.ReplaceAll(shared, []byte("xr-uid"), []byte(uid))
			want, _ := Run(t.Context(), request, nil, Options{Programs: program.NewCache(0).Get})
			callers.Go(func() {
				for range 3 {
					if got, err := Run(t.Context(), request, nil, Options{Programs: cache.Get}); err != nil || !bytes.Equal(want.Response, got.Response) {
						t.Errorf("%s: %s got another response than it gets alone (%v)", name, uid, err)
					}
				}
			})
		}
		callers.Wait()
	}
}

func TestReconcilingSettles(t *testing.T) {
	const most = 20
	forScenarios(t, func(s casetest.Scenario, _ *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) {
		for round := 0; fatalOf(rsp) == ""; round++ {
			view := casetest.View(rsp)
			s.XR = casetest.Overlay(s.XR)
			s.XR["status"], s.Observed = view["xr"].(object)["status"], map[string]object{}
			for name, desired := range view["resources"].(object) {
				s.Observed[name] = stored(name, desired.(object))
				if spec, _ := desired.(object)["spec"].(object); spec["late"] != nil {
					t.Errorf("%s: %s declares a field of its provider", s.Name, name)
				}
			}
			next := answer(t, s.Message(), Options{})
			diff := diffOf(rsp, next)
			if rsp = next; diff == "" {
				return
			} else if round == most {
				t.Errorf("%s still changes after %d reconciles:\n%s", s.Name, most, diff)
				return
			}
		}
		// A patch with a mistake may be reached only now.
		if fatal := fatalOf(rsp); !strings.Contains(fatal, "by zero") && !strings.Contains(fatal, "spec.size.below") && !strings.Contains(fatal, "p, q, r") {
			t.Errorf("%s: %s", s.Name, fatal)
		}
	})
}

// stored returns what is observed once a desired resource has been applied, and its provider has made it ready.
func stored(name string, desired object) object {
	return casetest.Overlay(desired, object{
		"metadata": object{"uid": "uid-" + name, "managedFields": []any{
			object{"manager": "apiextensions.crossplane.io/composed/0", "operation": "Apply", "fieldsV1": fieldsOf(desired)},
			object{"manager": "provider", "operation": "Update", "fieldsV1": fieldsOf(object{"spec": object{"late": true}})},
		}},
		"spec":   object{"late": true},
		"status": object{"id": "id-" + name, "conditions": []any{object{"type": "Ready", "status": "True"}}},
	})
}

// fieldsOf returns the FieldsV1 set of a value whose lists are atomic.
func fieldsOf(v any) object {
	set := object{}
	fields, _ := v.(object)
	for key, field := range fields {
		set["f:"+key] = fieldsOf(field)
	}
	return set
}
