package compose

import (
	"cmp"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/protocol"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const secretPlace = "writeConnectionSecretToRef"

// secretKey is the name of the composed connection Secret within the Composition.
func (r *run) secretKey() string {
	return r.xr.Field("metadata").Field("name").Str() + "-connection-secret"
}

func namesSecret(p *plan.Patch) bool {
	path := p.Target.Segments
	return len(path) == 1 && (path[0].Field == "name" || path[0].Field == "namespace")
}

// connect gives the XR its connection details. Crossplane writes no Secret for a v2 XR, so that gets a composed one.
func (r *run) connect() error {
	r.place = secretPlace
	if r.details.Exists() {
		if err := r.budget.Fits(r.details.Size()); err != nil {
			return r.fail("connectionDetails", err)
		}
		r.rsp.Composite.AddDetails(r.details)
	}
	if spec := r.xr.Field("spec"); !spec.Field("crossplane").Exists() || spec.Field("compositionRevisionRef").Exists() {
		return nil
	}
	all := detailsOf(&protocol.Resource{Rest: r.rsp.Composite.Rest})
	if !all.IsEmpty() {
		return r.composeSecret(all)
	}
	if secret := r.roster.byName[r.secretKey()]; r.wantsDetails && secret != nil && !secret.isDesired() && !secret.isLeaving() {
		return r.keep(secret, "none of the connection details can be read just now")
	}
	return nil
}

func (r *run) composeSecret(details value.Value) error {
	name, namespace, err := r.secretName()
	if err != nil {
		return err
	}
	secret := r.roster.named(r.secretKey())
	if cmp.Or(namespace, r.xr.Field("metadata").Field("namespace").Str(), secret.observed.Field("metadata").Field("namespace").Str()) == "" {
		r.warn(secretPlace, "the connection Secret is not composed, as it has no namespace; set writeConnectionSecretToRef.namespace in the input or in the XR's spec")
		return nil
	}
	data := make([]value.Member, 0, details.Len())
	for _, m := range details.Members() {
		data = append(data, textField(m.Key, transform.ToBase64(m.Value.Str())))
	}
	for _, m := range r.unknownDetails.Members() {
		if live := secret.observed.Field("data").Field(m.Key); live.Exists() && !details.Field(m.Key).Exists() {
			data = append(data, value.Member{Key: m.Key, Value: live})
			r.warn("connectionDetails", fmt.Sprintf("the Secret's key %.253q keeps its live value, as %s", m.Key, m.Value.Str()))
		}
	}
	metadata := []value.Member{textField("name", name)}
	if namespace != "" {
		metadata = append(metadata, textField("namespace", namespace))
	}
	secret.Desired = protocol.Desired{Name: secret.Name, Ready: fnv1.Ready_READY_TRUE, Object: value.NewObject(
		textField("apiVersion", "v1"),
		textField("kind", "Secret"),
		textField("type", "connection.crossplane.io/v1alpha1"),
		value.Member{Key: "metadata", Value: value.NewObject(metadata...)},
		value.Member{Key: "data", Value: value.NewObject(data...)},
	)}
	return nil
}

// secretName takes the first reference that there is whole, and patches it.
func (r *run) secretName() (name, namespace string, err error) {
	metadata, input := r.xr.Field("metadata"), r.plan.Secret
	defaultName := metadata.Field("name").Str() + "-connection"
	name, namespace = defaultName, metadata.Field("namespace").Str()
	if ref := r.xr.Field("spec").Field("writeConnectionSecretToRef"); ref.Kind() == value.Object {
		name, namespace = ref.Field("name").Str(), ref.Field("namespace").Str()
	} else if input != nil && (input.Name != "" || input.Namespace != "") {
		name, namespace = input.Name, input.Namespace
	}
	if input != nil && len(input.Patches) > 0 {
		r.secretRef = value.NewObject(textField("name", name), textField("namespace", namespace))
		err = r.patches(input.Patches, nil)
		name, namespace = r.secretRef.Field("name").Str(), r.secretRef.Field("namespace").Str()
	}
	return cmp.Or(name, defaultName), namespace, err
}

func textField(key, text string) value.Member {
	return value.Member{Key: key, Value: value.NewString(text)}
}
