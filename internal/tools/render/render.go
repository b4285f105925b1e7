// Package render prints a reconcile as crossplane render does.
package render

import (
	"bytes"
	"fmt"
	"io"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	yaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// Options say what to print besides the XR's status and the composed resources.
type Options struct {
	IncludeFunctionResults, IncludeContext, IncludeFullXR bool
}

// Print writes the YAML stream of a reconcile that has no Failure. It masks nothing.
func (o Options) Print(w io.Writer, r *cluster.Result) error {
	xr := r.Written
	if o.IncludeFullXR {
		xr = r.Admitted.DeepCopy()
		overlay(xr.Object, r.Written.Object)
	}
	objects := appendComposed([]map[string]any{withFixedTimes(xr)}, r, r)
	for _, result := range r.All() {
		for _, e := range result.Events {
			if o.IncludeFunctionResults {
				message := result.Within(&diagnostic.Diagnostic{Message: e.Message})[0].Message
				objects = append(objects, map[string]any{"apiVersion": repository.RenderAPIVersion, "kind": "Result", "severity": e.Type, "reason": e.Reason, "message": message})
			}
		}
	}
	if o.IncludeContext && r.Context != nil {
		objects = append(objects, map[string]any{"apiVersion": repository.RenderAPIVersion, "kind": "Context", "fields": r.Context})
	}

	var out bytes.Buffer
	for _, obj := range objects {
		text, err := yaml.Marshal(obj) // By way of JSON, as in sigs.k8s.io/yaml, some control characters would fail or change.
		if err != nil {
			return fmt.Errorf("cannot print %s: %w", obj["kind"], err)
		}
		out.WriteString("---\n")
		out.Write(text)
	}
	_, err := out.WriteTo(w)
	return err
}

// appendComposed appends an XR's resources. A nested XR has what its own reconcile wrote, and the UID by which its
// resources, which follow it, name it as their owner.
func appendComposed(objects []map[string]any, r, outermost *cluster.Result) []map[string]any {
	for _, c := range r.Composed {
		switch nested, rest := outermost.Owner(r.Prefix + c.Name + "/"); {
		case rest == "":
			u := c.Resource.DeepCopy()
			overlay(u.Object, nested.Written.DeepCopy().Object)
			u.SetUID(nested.XR.GetUID())
			objects = appendComposed(append(objects, withFixedTimes(u)), nested, outermost)
		case c.Defined: // It is printed as it would be stored.
			objects = append(objects, c.Resource.Object)
		default:
			objects = append(objects, withFixedTimes(c.Resource))
		}
	}
	return objects
}

// overlay merges objects key by key. All else in from replaces what is in into.
func overlay(into, from map[string]any) {
	for key, v := range from {
		a, okA := into[key].(map[string]any)
		b, okB := v.(map[string]any)
		if okA && okB {
			overlay(a, b)
			continue
		}
		into[key] = v
	}
}

// withFixedTimes gives all conditions one time. As in crossplane render, a
// status with no conditions gets "conditions: null", so that the two diff clean.
func withFixedTimes(u *unstructured.Unstructured) map[string]any {
	var status xpv2.ConditionedStatus
	if fieldpath.Pave(u.Object).GetValueInto("status", &status) != nil {
		return u.Object
	}
	for i := range status.Conditions {
		status.Conditions[i].LastTransitionTime = cluster.Now
	}
	u = u.DeepCopy()
	_ = fieldpath.Pave(u.Object).SetValue("status.conditions", status.Conditions) // A null status stays null.
	return u.Object
}
