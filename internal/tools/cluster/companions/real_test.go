package companions

import (
	"encoding/json"
	"flag"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
)

var inputs = flag.Uint64("inputs", 2000, "How many generated inputs TestReal gives each function.")

var generators = map[string]struct {
	address  *string
	generate func(dice) object
}{
	"function-environment-configs": {flag.String("environment-configs", "", "HOST:PORT of the real function."), dice.environmentRequest},
	"function-auto-ready":          {flag.String("auto-ready", "", "HOST:PORT of the real function."), dice.autoReadyRequest},
	"function-sequencer":           {flag.String("sequencer", "", "HOST:PORT of the real function."), dice.sequencerRequest},
	"function-cel-filter":          {flag.String("cel-filter", "", "HOST:PORT of the real function."), dice.celFilterRequest},
}

// TestReal compares each emulation with the real function, if a flag says where that listens without TLS.
func TestReal(t *testing.T) {
	for name, g := range generators {
		t.Run(name, func(t *testing.T) {
			if *g.address == "" {
				t.Skip("no address")
			}
			conn, err := grpc.NewClient(*g.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			var fatal, changed, random, differences int
			for seed := uint64(0); seed < *inputs && differences < 5; seed++ {
				generated := g.generate(newDice(seed))
				req := message(t, generated, &fnv1.RunFunctionRequest{})
				want, got := call(t, conn, req), run(t, name, req)
				// Only an emulation warns, and only that the real answer is random. Its own must be among those.
				if len(got.GetResults()) == 1 && got.GetResults()[0].GetSeverity() == fnv1.Severity_SEVERITY_WARNING {
					random++
					got.Results = nil
					for try := 0; try < 200 && !proto.Equal(want.GetContext(), got.GetContext()); try++ {
						want = call(t, conn, req)
					}
				}
				if diff := cmp.Diff(outcome(want), outcome(got), protocmp.Transform(), protocmp.IgnoreEmptyMessages()); diff != "" {
					differences++
					text, _ := json.Marshal(generated)
					t.Errorf("seed %d:\n%s\nreal: %s\nstand-in: %s\n-real, +stand-in:\n%s", seed, text, fatalResult(want), fatalResult(got), diff)
				}
				if fatalResult(want) != "" {
					fatal++
				} else if !proto.Equal(want.GetDesired(), req.GetDesired()) || !proto.Equal(want.GetContext(), req.GetContext()) {
					changed++
				}
			}
			t.Logf("%d inputs were fatal, %d changed the desired state or the context, and %d have a random answer", fatal, changed, random)
		})
	}
}

// call turns a function's own error into a fatal result, as both end a reconcile.
func call(t *testing.T, conn *grpc.ClientConn, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(t.Context(), req)
	if status.Code(err) == codes.Unknown {
		return &fnv1.RunFunctionResponse{Results: []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL, Message: err.Error()}}}
	}
	if err != nil {
		t.Fatal(err)
	}
	return rsp
}

// outcome leaves of a fatal response only that it is fatal: Crossplane applies none of it, and the words differ.
func outcome(rsp *fnv1.RunFunctionResponse) *fnv1.RunFunctionResponse {
	if fatalResult(rsp) != "" {
		return &fnv1.RunFunctionResponse{Results: []*fnv1.Result{{Severity: fnv1.Severity_SEVERITY_FATAL}}}
	}
	return rsp
}

// TestRequestIsKept matters as steps share what they are given, and explain shows it afterwards.
func TestRequestIsKept(t *testing.T) {
	for name, g := range generators {
		for seed := range uint64(100) {
			req := message(t, g.generate(newDice(seed)), &fnv1.RunFunctionRequest{})
			before := proto.Clone(req)
			if run(t, name, req); !proto.Equal(before, req) {
				t.Fatalf("%s, seed %d: -before, +after:\n%s", name, seed, cmp.Diff(before, req, protocmp.Transform()))
			}
		}
	}
}
