package cluster

import (
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func encodeResource(u *unstructured.Unstructured) (*fnv1.Resource, error) {
	s, err := structpb.NewStruct(u.Object)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", describe(u), err)
	}
	return &fnv1.Resource{Resource: s}, nil
}

// decodeObject returns a struct as the API server would decode it. The wire has only
// floats, and a schema's integers and rules need int64s.
func decodeObject(s *structpb.Struct) map[string]any {
	obj := s.AsMap()
	restoreIntegers(obj)
	return obj
}

func restoreIntegers(v any) any {
	switch v := v.(type) {
	case float64:
		return manifest.Number(v)
	case []any:
		for i := range v {
			v[i] = restoreIntegers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = restoreIntegers(v[key])
		}
	}
	return v
}
