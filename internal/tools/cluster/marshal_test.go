package cluster

import (
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"
)

func TestMarshalRequestMeansWhatItDoesToTheLibrary(t *testing.T) {
	for _, size := range []int{0, 100, 127, 128, 16_383, 16_384, 1 << 21} {
		object, err := structpb.NewStruct(map[string]any{
			"": nil, "no": false, "yes": true, "number": -1.5, "empty": map[string]any{},
			"list": []any{nil, []any{}, map[string]any{"é": strings.Repeat("x", size)}, 0},
		})
		if err != nil {
			t.Fatal(err)
		}
		resource := &fnv1.Resource{Resource: object, ConnectionDetails: map[string][]byte{"key": {0xff}, "empty": {}}}
		want := &fnv1.RunFunctionRequest{Context: object, Observed: &fnv1.State{Composite: resource, Resources: map[string]*fnv1.Resource{"a": resource, "b": resource}}}
		got := &fnv1.RunFunctionRequest{}
		encoded, err := marshalRequest(want)
		if err == nil {
			err = proto.Unmarshal(encoded, got)
		}
		if diff := cmp.Diff(want, got, protocmp.Transform()); err != nil || diff != "" {
			t.Errorf("with a string of %d bytes: %v\n-want, +got:\n%.2000s", size, err, diff)
		}
	}
}
