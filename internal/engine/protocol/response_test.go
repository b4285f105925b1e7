package protocol_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

func TestResponsePassesDesiredStateOn(t *testing.T) {
	for seed := range 100 {
		s := valuetest.New(seed)
		sent := randomRequest(s)
		sent.GetDesired().ProtoReflect().SetUnknown([]byte("\x78\x01"))
		sent.GetDesired().GetComposite().ProtoReflect().SetUnknown([]byte("\x78\x02"))
		var req protocol.Request
		if err := req.Read(s.Shuffled(sent)); err != nil {
			t.Fatal(err)
		}
		ttl := valuetest.Pick(s, 0, time.Minute, 1500*time.Millisecond, math.MaxInt64)
		want := &fnv1.RunFunctionResponse{
			Meta:    &fnv1.ResponseMeta{Tag: req.Tag, Ttl: durationpb.New(ttl)},
			Desired: sent.GetDesired(), Context: sent.GetContext(),
			Results:      valuetest.Pick(s, nil, []*fnv1.Result{{Message: "m"}}),
			Conditions:   valuetest.Pick(s, nil, []*fnv1.Condition{{Type: "T"}}),
			Requirements: valuetest.Pick(s, nil, &fnv1.Requirements{}),
		}
		rsp := protocol.Response{
			Tag: req.Tag, TTL: ttl, Composite: req.Desired.Composite.Unchanged(), StateRest: req.Desired.Rest,
			Results: want.GetResults(), Conditions: want.GetConditions(), Requirements: want.GetRequirements(),
		}
		for _, r := range req.Desired.Resources {
			rsp.Resources = append(rsp.Resources, r.Unchanged())
		}
		if req.HasContext {
			rsp.Context = value.Encoded(req.Context)
		}
		rsp.Composite.AddDetails(valuetest.Parse(`{"a": "added"}`))
		want.GetDesired().GetComposite().GetConnectionDetails()["a"] = []byte("added")

		encoded, err := rsp.Append(nil, math.MaxInt)
		got := &fnv1.RunFunctionResponse{}
		if err = errors.Join(err, proto.Unmarshal(encoded, got)); err != nil || !proto.Equal(want, got) {
			t.Fatalf("seed %d: %v, -want +got:\n%s", seed, err, cmp.Diff(want, got, protocmp.Transform()))
		}
		_, exact := rsp.Append(nil, len(encoded))
		if _, over := rsp.Append(nil, len(encoded)-1); exact != nil || !errors.Is(over, limit.ErrExceeded) {
			t.Fatalf("seed %d: at the limit %v, and past it %v", seed, exact, over)
		}
	}
}

func TestResponseLimitNamesTheLargestResources(t *testing.T) {
	sized := func(name string, bytes int) protocol.Desired {
		return protocol.Desired{Name: name, Object: valuetest.Lazy(map[string]any{"a": strings.Repeat("a", bytes)})}
	}
	rsp := protocol.Response{Resources: []protocol.Desired{sized("small", 10), sized("large", 100)}}
	const want = `(--max-response-size); its largest parts are "large" (111), "small" (21), the XR`
	if _, err := rsp.Append(nil, 100); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
