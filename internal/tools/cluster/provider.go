package cluster

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composed"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// MakeReady sets the Ready condition of an XR's composed resources. Unlike Update it records no field manager.
func (c *Cluster) MakeReady(xr *XR) {
	for _, u := range c.lookUp(xr.refs) {
		c.Add(WithReady(u, true))
	}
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
