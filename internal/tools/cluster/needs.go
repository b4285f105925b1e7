package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// Needs returns the Gaps that the pipeline's outcome could depend on. That is all but the connection Secrets which no
// step reads.
func (r *Result) Needs() []Gap {
	return slices.DeleteFunc(slices.Clone(r.Gaps), func(g Gap) bool { return g.Details && !r.readsDetails(g.Resource) })
}

// readsDetails reports whether a step may read the connection details of a resource, or with no name those of the XR.
func (r *Result) readsDetails(name string) bool {
	at := flow.At(program.Details, nil)
	if name != "" {
		at = flow.At(program.Secrets, nil, r.Flows().Group(name))
	}
	return slices.ContainsFunc(r.Steps, func(s *StepRun) bool {
		_, isRemote := s.Runner.(Remote)
		return isRemote
	}) || slices.ContainsFunc(r.Flows().Flows, func(f *flow.Flow) bool {
		return slices.ContainsFunc(f.From, func(from flow.Source) bool { return from.Overlaps(at) })
	})
}

// Observed returns the composed resources that the XR had when the reconcile began.
func (r *Result) Observed() Resources {
	if r.observed != nil {
		return r.observed
	}
	return r.Cluster.Resources(&r.Input)
}

// LoadSecretsOf copies the Secrets that an object's spec names from the starting state, as far as that has them. A
// provider may quote them in its messages.
func (c *Cluster) LoadSecretsOf(ctx context.Context, u *unstructured.Unstructured) {
	var walk func(key string, v any)
	walk = func(key string, v any) {
		items, _ := v.([]any)
		for _, item := range items {
			walk(key, item)
		}
		fields, _ := v.(map[string]any)
		for key, field := range fields {
			walk(key, field)
		}
		if name, _ := fields["name"].(string); name != "" && strings.Contains(strings.ToLower(key), "secret") {
			namespace, _ := fields["namespace"].(string)
			if namespace = cmp.Or(namespace, u.GetNamespace()); namespace != "" {
				_, _ = c.load(ctx, c.start.State, objectKey{"v1", "Secret", namespace, name}) // Only a find counts.
			}
		}
	}
	walk("", u.Object["spec"])
}
