package companions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// environmentConfigs is the input of function-environment-configs.
type environmentConfigs struct {
	Spec struct {
		DefaultData map[string]any `json:"defaultData"`
		Sources     []configSource `json:"environmentConfigs"`
		Policy      struct {
			Resolution string `json:"resolution"`
		} `json:"policy"`
	} `json:"spec"`
}

type configSource struct {
	Type string `json:"type"`
	Ref  *struct {
		Name string `json:"name"`
	} `json:"ref"`
	Selector    *configSelector `json:"selector"`
	ToFieldPath string          `json:"toFieldPath"`
}

type configSelector struct {
	Mode            string  `json:"mode"`
	MinMatch        *uint64 `json:"minMatch"`
	MaxMatch        *uint64 `json:"maxMatch"`
	SortByFieldPath string  `json:"sortByFieldPath"`
	MatchLabels     []struct {
		Type                string  `json:"type"`
		Key                 string  `json:"key"`
		Value               *string `json:"value"`
		ValueFromFieldPath  *string `json:"valueFromFieldPath"`
		FromFieldPathPolicy string  `json:"fromFieldPathPolicy"`
	} `json:"matchLabels"`
}

func (in *environmentConfigs) prepare() error {
	for i, s := range in.Spec.Sources {
		if err := s.check(); err != nil {
			return fmt.Errorf("spec.environmentConfigs[%d].%w", i, err)
		}
	}
	return oneOf("spec.policy.resolution", in.Spec.Policy.Resolution, "Required", "Optional")
}

// check rejects values that the function's schema lacks, and sources that lack what their type needs.
func (s configSource) check() error {
	switch {
	case s.Type != "Selector" && s.Ref == nil:
		return errors.New("ref is missing, and the type is not Selector")
	case s.Type != "Selector":
		return oneOf("type", s.Type, "Reference", "Selector")
	case s.Selector == nil:
		return errors.New("selector is missing")
	}
	for i, l := range s.Selector.MatchLabels {
		err := cmp.Or(oneOf("type", l.Type, "FromCompositeFieldPath", "Value"), oneOf("fromFieldPathPolicy", l.FromFieldPathPolicy, "Required", "Optional"))
		switch {
		case l.Type == "Value" && l.Value == nil:
			err = errors.New("value is missing")
		case l.Type != "Value" && l.ValueFromFieldPath == nil:
			err = errors.New("valueFromFieldPath is missing, and the type is not Value")
		}
		if err != nil {
			return fmt.Errorf("selector.matchLabels[%d].%w", i, err)
		}
	}
	return oneOf("selector.mode", s.Selector.Mode, "Single", "Multiple")
}

func requirementName(i int) string { return fmt.Sprintf("environment-config-%d", i) }

func (in *environmentConfigs) run(_ context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	if in.Spec.Sources == nil {
		return nil
	}
	xr := fieldpath.Pave(req.GetObserved().GetComposite().GetResource().AsMap())
	asked := map[string]*fnv1.ResourceSelector{}
	for i, s := range in.Spec.Sources {
		selector, err := s.requirement(xr)
		if err != nil {
			return fmt.Errorf("spec.environmentConfigs[%d]: %w", i, err)
		}
		if selector != nil {
			asked[requirementName(i)] = selector
		}
	}
	rsp.Requirements = &fnv1.Requirements{Resources: asked}
	if len(req.GetRequiredResources()) == 0 {
		return nil
	}

	var layers []layer
	for i, s := range in.Spec.Sources {
		answer, answered := req.GetRequiredResources()[requirementName(i)]
		if !answered {
			continue
		}
		own, err := s.load(answer, in.Spec.Policy.Resolution == "Optional")
		if err != nil {
			return fmt.Errorf("spec.environmentConfigs[%d]: %w", i, err)
		}
		layers = append(layers, own...)
	}
	if orderIsRandom(layers) {
		addResult(rsp, fnv1.Severity_SEVERITY_WARNING, "EnvironmentConfigs with different toFieldPaths set the same field. In a cluster any of them may win, and that can change on each reconcile.")
	}
	return setEnvironment(rsp, in.Spec.DefaultData, mergeLayers(layers))
}

// A layer is one config's data, moved to its source's toFieldPath.
type layer struct {
	toFieldPath string
	data        map[string]any
}

// mergeLayers takes all layers of one toFieldPath together, as the function does, and the paths as they first appear.
func mergeLayers(layers []layer) (data map[string]any) {
	first := func(l layer) int {
		return slices.IndexFunc(layers, func(other layer) bool { return other.toFieldPath == l.toFieldPath })
	}
	for _, l := range slices.SortedStableFunc(slices.Values(layers), func(a, b layer) int { return first(a) - first(b) }) {
		data = merge(data, l.data)
	}
	return data
}

// orderIsRandom reports whether the order of the toFieldPaths may matter. The function takes them in any order.
func orderIsRandom(layers []layer) bool {
	for i, a := range layers {
		for _, b := range layers[:i] {
			if a.toFieldPath != b.toFieldPath && !reflect.DeepEqual(merge(a.data, b.data), merge(b.data, a.data)) {
				return true
			}
		}
	}
	return false
}

// setEnvironment puts the defaults below the context's environment, and the configs' data above it.
func setEnvironment(rsp *fnv1.RunFunctionResponse, defaults, data map[string]any) error {
	incoming := rsp.GetContext().GetFields()[program.EnvironmentKey].GetStructValue().AsMap()
	environment := &unstructured.Unstructured{Object: merge(defaults, merge(incoming, data))}
	if environment.GroupVersionKind().Empty() {
		environment.SetAPIVersion("internal.crossplane.io/v1alpha1")
		environment.SetKind("Environment")
	}
	encoded, err := structpb.NewValue(environment.Object)
	if err != nil {
		return fmt.Errorf("cannot encode the environment: %w", err)
	}
	fields := map[string]*structpb.Value{}
	maps.Copy(fields, rsp.GetContext().GetFields())
	fields[program.EnvironmentKey] = encoded
	rsp.Context = &structpb.Struct{Fields: fields}
	return nil
}

// requirement returns what to ask Crossplane for. It is nil for a selector that is left with no label.
func (s configSource) requirement(xr *fieldpath.Paved) (*fnv1.ResourceSelector, error) {
	selector := &fnv1.ResourceSelector{ApiVersion: "apiextensions.crossplane.io/v1beta1", Kind: "EnvironmentConfig"}
	if s.Type != "Selector" {
		selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: s.Ref.Name}
		return selector, nil
	}
	labels := map[string]string{}
	for _, l := range s.Selector.MatchLabels {
		if l.Type == "Value" {
			labels[l.Key] = *l.Value
		} else if value, err := xr.GetString(*l.ValueFromFieldPath); err == nil {
			labels[l.Key] = value
		} else if l.FromFieldPathPolicy != "Optional" {
			return nil, fmt.Errorf("cannot read the label %q from the XR: %w", l.Key, err)
		}
	}
	if len(labels) == 0 {
		return nil, nil
	}
	selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: labels}}
	return selector, nil
}

// load returns those configs that the source takes of Crossplane's answer.
func (s configSource) load(answer *fnv1.Resources, optional bool) (layers []layer, err error) {
	var configs []map[string]any
	for _, item := range answer.GetItems() {
		configs = append(configs, item.GetResource().AsMap())
	}
	if s.Type == "Selector" {
		configs, err = s.Selector.pick(configs)
	} else if len(configs) == 0 && !optional {
		err = fmt.Errorf("the EnvironmentConfig %q is not among the required resources", s.Ref.Name)
	}
	if err != nil {
		return nil, err
	}
	for _, config := range configs {
		own, ok := config["data"].(map[string]any)
		if s.ToFieldPath != "" {
			moved := fieldpath.Pave(map[string]any{})
			if err := moved.SetValue(s.ToFieldPath, config["data"]); err != nil {
				return nil, fmt.Errorf("toFieldPath: %w", err)
			}
			own = moved.UnstructuredContent()
		} else if !ok {
			return nil, fmt.Errorf("the EnvironmentConfig %q has no data", (&unstructured.Unstructured{Object: config}).GetName())
		}
		layers = append(layers, layer{s.ToFieldPath, own})
	}
	return layers, nil
}

func (s *configSelector) pick(configs []map[string]any) ([]map[string]any, error) {
	n := uint64(len(configs))
	switch {
	case s.Mode != "Multiple" && n != 1:
		return nil, fmt.Errorf("%d EnvironmentConfigs among the required resources match, and the mode Single needs exactly one", n)
	case s.Mode != "Multiple":
		return configs, nil
	case s.MinMatch != nil && n < *s.MinMatch:
		return nil, fmt.Errorf("%d EnvironmentConfigs among the required resources match, and minMatch is %d", n, *s.MinMatch)
	case s.MaxMatch != nil:
		n = min(n, *s.MaxMatch)
	}
	return configs[:n], sortConfigs(configs, cmp.Or(s.SortByFieldPath, "metadata.name"))
}

// sortConfigs sorts by a field that has strings or has numbers. Where it is missing, it counts as "" or 0.
func sortConfigs(configs []map[string]any, path string) error {
	key := func(config map[string]any) any {
		v, _ := fieldpath.Pave(config).GetValue(path)
		return v
	}
	types := map[string]bool{}
	for _, config := range configs {
		v, err := fieldpath.Pave(config).GetValue(path)
		if err != nil && !fieldpath.IsNotFound(err) {
			return fmt.Errorf("sortByFieldPath: %w", err)
		}
		if v != nil {
			types[fmt.Sprintf("%T", v)] = true
		}
	}
	switch {
	case len(types) == 0 || len(configs) == 1:
	case len(types) == 1 && types["string"]:
		sortBy[string](configs, key)
	case len(types) == 1 && types["float64"]:
		sortBy[float64](configs, key)
	default:
		return fmt.Errorf("sortByFieldPath: %s must have only strings or only numbers", path)
	}
	return nil
}

func sortBy[T cmp.Ordered](configs []map[string]any, key func(map[string]any) any) {
	slices.SortFunc(configs, func(a, b map[string]any) int {
		x, _ := key(a).(T)
		y, _ := key(b).(T)
		return cmp.Compare(x, y)
	})
}

// merge returns two objects as one, and changes neither. Objects merge, and all else replaces.
func merge(weak, strong map[string]any) map[string]any {
	out := map[string]any{}
	maps.Copy(out, weak)
	for key, v := range strong {
		below, belowIsObject := out[key].(map[string]any)
		if above, ok := v.(map[string]any); ok && belowIsObject {
			v = merge(below, above)
		}
		out[key] = v
	}
	return out
}
