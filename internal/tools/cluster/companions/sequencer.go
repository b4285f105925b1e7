package companions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The API versions of Usages in Crossplane v1 and v2.
const (
	usageV1 = "apiextensions.crossplane.io/v1beta1"
	usageV2 = "protection.crossplane.io/v1beta1"
)

// sequencer is the input of function-sequencer.
type sequencer struct {
	CacheTTL                 string         `json:"cacheTTL"`
	EnableDeletionSequencing bool           `json:"enableDeletionSequencing"`
	ReplayDeletion           bool           `json:"replayDeletion"`
	ResetCompositeReadiness  bool           `json:"resetCompositeReadiness"`
	UsageVersion             string         `json:"usageVersion"`
	Rules                    []sequenceRule `json:"rules"`
}

type sequenceRule struct {
	Sequence   []string `json:"sequence"`
	Condition  string   `json:"condition"`
	CreateOnly bool     `json:"createOnly"`
	DeleteOnly bool     `json:"deleteOnly"`
}

func (in *sequencer) prepare() error { return oneOf("usageVersion", in.UsageVersion, "v1", "v2") }

func (in *sequencer) run(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	usages := map[string]*fnv1.Resource{}
	for i, rule := range in.Rules {
		if err := in.runRule(ctx, rule, req, rsp, usages); err != nil {
			return fmt.Errorf("rules[%d]: %w", i, err)
		}
	}
	if len(usages) > 0 {
		maps.Copy(rsp.Desired.Resources, usages)
	}
	return setTTL(rsp, "cacheTTL", in.CacheTTL)
}

func (in *sequencer) runRule(ctx context.Context, rule sequenceRule, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse, usages map[string]*fnv1.Resource) (err error) {
	if rule.CreateOnly && rule.DeleteOnly {
		return errors.New("it has both createOnly and deleteOnly")
	}
	applies := true
	if rule.Condition != "" {
		if applies, err = evaluate(ctx, rule.Condition, false, req); err != nil {
			return fmt.Errorf("condition: %w", err)
		}
	}
	observed, seq := req.GetObserved().GetResources(), &sequence{items: rule.Sequence}
	if in.EnableDeletionSequencing && !rule.CreateOnly {
		in.addUsages(usages, seq, observed, rsp.GetDesired().GetResources())
	}
	if !applies {
		addResult(rsp, fnv1.Severity_SEVERITY_NORMAL, fmt.Sprintf("Skipping sequence %v: condition %q evaluated to false", rule.Sequence, rule.Condition))
	}
	if applies && !rule.DeleteOnly {
		err = in.holdBack(seq, observed, rsp)
	}
	return cmp.Or(seq.err, err)
}

// A sequence is a rule's items, which are regular expressions. An invalid one is an error only once it is used.
type sequence struct {
	items []string
	err   error
}

// matching returns the names that an item matches, sorted.
func (s *sequence) matching(i int, resources map[string]*fnv1.Resource) []string {
	item := s.items[i]
	if !strings.HasPrefix(item, "^") && !strings.HasSuffix(item, "$") {
		item = "^" + item + "$"
	}
	pattern, err := regexp.Compile(item)
	if err != nil {
		s.err = fmt.Errorf("sequence[%d]: %w", i, err)
		return nil
	}
	return matching(pattern, resources)
}

// holdBack removes each new resource whose item follows one that is not ready.
func (in *sequencer) holdBack(seq *sequence, observed map[string]*fnv1.Resource, rsp *fnv1.RunFunctionResponse) error {
	desired := rsp.GetDesired()
	for i, item := range seq.items {
		if i == 0 || observed[item] != nil {
			continue
		}
		names, cause := seq.matching(i, desired.GetResources()), seq.firstUnready(i, desired.GetResources())
		if cause == "" {
			continue
		}
		addResult(rsp, fnv1.Severity_SEVERITY_NORMAL, fmt.Sprintf("Delaying creation of resource(s) matching %q because %s", item, cause))
		for _, name := range names {
			if observed[name] != nil {
				continue
			}
			delete(desired.Resources, name)
			if !in.ResetCompositeReadiness {
				continue
			}
			if desired.GetComposite() == nil {
				return errors.New("function-sequencer crashes on resetCompositeReadiness when no earlier step has returned the XR")
			}
			desired.Composite = withReady(desired.GetComposite(), fnv1.Ready_READY_FALSE)
		}
	}
	return nil
}

// firstUnready describes the first of n items that matches nothing, or something that is not flagged ready. Else it is "".
func (s *sequence) firstUnready(n int, desired map[string]*fnv1.Resource) string {
	for i, item := range s.items[:n] {
		names, ready := s.matching(i, desired), 0
		for _, name := range names {
			if desired[name].GetReady() == fnv1.Ready_READY_TRUE {
				ready++
			}
		}
		switch {
		case len(names) == 0:
			return fmt.Sprintf("%q does not exist yet", item)
		case ready < len(names):
			return fmt.Sprintf("%q is not fully ready (%d of %d)", item, ready, len(names))
		}
	}
	return ""
}

// addUsages links the existing resources of each item to those of the item before it.
func (in *sequencer) addUsages(usages map[string]*fnv1.Resource, seq *sequence, observed, desired map[string]*fnv1.Resource) {
	for i := 1; i < len(seq.items); i++ {
		used := seq.matching(i-1, desired)
		for _, by := range seq.matching(i, observed) {
			for _, of := range used {
				if observed[of] != nil && !in.isUsage(observed[by]) {
					usages[by+"-"+of+"-usage"] = in.usage(observed[by], observed[of])
				}
			}
		}
	}
}

// isUsage reports whether a resource is of a type that this step makes.
func (in *sequencer) isUsage(r *fnv1.Resource) bool {
	fields := r.GetResource().GetFields()
	apiVersion, kind := fields["apiVersion"].GetStringValue(), fields["kind"].GetStringValue()
	if in.UsageVersion == "v1" {
		return apiVersion == usageV1 && kind == "Usage"
	}
	return apiVersion == usageV2 && (kind == "Usage" || kind == "ClusterUsage")
}

func (in *sequencer) usage(user, used *fnv1.Resource) *fnv1.Resource {
	by, of := &unstructured.Unstructured{Object: user.GetResource().AsMap()}, &unstructured.Unstructured{Object: used.GetResource().AsMap()}
	reference := func(u *unstructured.Unstructured) map[string]any {
		return map[string]any{"apiVersion": u.GetAPIVersion(), "kind": u.GetKind(), "resourceRef": map[string]any{"name": u.GetName()}}
	}
	usage := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": usageV2,
		"kind":       "Usage",
		"spec":       map[string]any{"by": reference(by), "of": reference(of), "reason": "dependency", "replayDeletion": in.ReplayDeletion},
	}}
	switch {
	case in.UsageVersion == "v1":
		usage.SetAPIVersion(usageV1)
	case of.GetNamespace() == "":
		usage.SetKind("ClusterUsage")
	default:
		usage.SetNamespace(of.GetNamespace())
	}
	usage.SetName(usageName(strings.ToLower(by.GetKind() + "-" + by.GetName() + "-" + of.GetKind() + "-" + of.GetName())))
	encoded, _ := structpb.NewStruct(usage.Object) // Its strings are constants or come from messages, and so are valid.
	return &fnv1.Resource{Resource: encoded, Ready: fnv1.Ready_READY_TRUE}
}

// usageName adds a hash to a name, and cuts the name so that the whole has at most 63 characters.
func usageName(name string) string {
	hash := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x-dependency", hash[:3])
	if room := 63 - len(suffix); len(name) > room {
		name = strings.TrimSuffix(strings.ToValidUTF8(name[:room], ""), "-")
	}
	return name + suffix
}
