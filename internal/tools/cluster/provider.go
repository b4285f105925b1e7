package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composed"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

const providerManager = "provider"

// Update stores and returns a provider's or a person's edit of an object that exists. Unless details are
// nil, they replace its connection details.
func (c *Cluster) Update(edited *unstructured.Unstructured, details map[string]string) (*unstructured.Unstructured, error) {
	live := c.objects[keyOf(edited)]
	u, err := c.server.Update(live, edited, providerManager)
	if err != nil {
		return nil, err
	}
	if details != nil {
		if c.details[u.GetUID()] = details; c.connectionSecret(u) == nil {
			return nil, errors.New("it has no spec.writeConnectionSecretToRef.name, so Crossplane would see no connection details")
		}
	}
	delete(c.applied, u.GetUID())
	c.replace(live, u)
	return u, nil
}

// MakeReady sets the Ready condition of all an XR's resources but nested XRs, which set their own. Unlike Update it
// records no field manager.
func (c *Cluster) MakeReady(xr *XR) {
	for _, u := range c.AllResources(xr) {
		if !c.Follows(u) {
			c.Add(WithReady(u, true))
		}
	}
}

// CheckStatus returns why a resource could not have the fields of a status, if the cluster has its definition. A
// status may be partial, so a field that it lacks is no problem.
func (c *Cluster) CheckStatus(ctx context.Context, live *unstructured.Unstructured, status map[string]any) ([]apiserver.Problem, error) {
	e, err := c.server.Endpoint(live.GroupVersionKind())
	if e == nil || len(status) == 0 {
		return nil, err
	}
	u := &unstructured.Unstructured{Object: map[string]any{"status": status}}
	u.SetGroupVersionKind(live.GroupVersionKind())
	u.SetNamespace(live.GetNamespace())
	u.SetName(live.GetName())
	problems, err := e.Validate(ctx, apiserver.Write{Applied: u, Live: live, Manager: providerManager, Status: e.StatusSubresource()})
	given, _ := value.FromInterface(u.Object) // It is decoded JSON.
	problems = slices.DeleteFunc(problems, func(p apiserver.Problem) bool {
		v, _ := given.Get(p.Path)
		return !p.Path.HasPrefix(value.Fields("status")) || !v.Exists()
	})
	if len(problems) == 0 {
		for _, path := range e.Emptied(u) {
			problems = append(problems, apiserver.Problem{Path: path, Message: "the API server empties it", QuotesNoValue: true})
		}
	}
	return problems, err
}

// connectionSecret returns the Secret in which a provider publishes a resource's details, or nil if there is none.
func (c *Cluster) connectionSecret(u *unstructured.Unstructured) *unstructured.Unstructured {
	details := c.details[u.GetUID()]
	if details == nil {
		return nil
	}
	ref := (&composed.Unstructured{Unstructured: *u}).GetWriteConnectionSecretToReference()
	if ref == nil || ref.Name == "" {
		return nil
	}
	secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret"}}
	secret.SetName(ref.Name)
	secret.SetNamespace(cmp.Or(u.GetNamespace(), ref.Namespace))
	_ = unstructured.SetNestedStringMap(secret.Object, details, "stringData") // It cannot fail at the top level.
	apiserver.EncodeSecret(secret)
	return secret
}

// WithReady returns a copy of an object with its Ready condition set. A status or conditions of another type are replaced.
func WithReady(u *unstructured.Unstructured, ready bool) *unstructured.Unstructured {
	condition := map[string]any{"type": "Ready", "status": "False", "reason": "Unavailable", "lastTransitionTime": Now.Format(time.RFC3339)}
	if ready {
		condition["status"], condition["reason"] = "True", "Available"
	}
	u = &unstructured.Unstructured{Object: maps.Clone(u.Object)}
	old, _ := u.Object["status"].(map[string]any)
	status := map[string]any{}
	maps.Copy(status, old)
	conditions, _ := status["conditions"].([]any)
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c any) bool {
		fields, _ := c.(map[string]any)
		return fields["type"] == "Ready"
	})
	status["conditions"], u.Object["status"] = append(conditions, condition), status
	return u
}
