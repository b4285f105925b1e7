package compose

import (
	"cmp"
	"errors"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/protocol"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const secretPlace = "writeConnectionSecretToRef"

// gatherDetails takes the current entry's connection details from its resource.
func (r *run) gatherDetails() error {
	details := r.entry.Details
	r.wantsDetails = r.wantsDetails || len(details) > 0
	for i := 0; i < len(details) && r.res.exists(); i++ {
		d := &details[i]
		r.place = d.Place
		v, err := r.readDetail(d)
		if err != nil {
			return err
		}
		v, _, failure := r.refine(v, gap{}, refinement{transforms: d.Transforms})
		if failure != nil {
			return r.failTransform(d.Place, failure, true)
		}
		if !v.Exists() {
			continue
		}
		if err := r.addDetail(d.Name, v); err != nil {
			return r.fail(d.Place, concealIf(true, err))
		}
	}
	return nil
}

// readDetail gives an absent value for what cannot be read.
func (r *run) readDetail(d *plan.Detail) (v value.Value, err error) {
	if err := r.budget.Spend(patchCost + len(r.res.source.Rest)); err != nil {
		return v, r.fail(d.Place, err)
	}
	switch d.Type {
	case v1beta1.DetailFromValue:
		v = value.NewString(d.Text)
	case v1beta1.DetailFromConnectionSecretKey:
		for key, text := range r.res.source.Details() {
			if key == d.Text {
				v = value.NewString(text)
			}
		}
	case v1beta1.DetailFromFieldPath:
		if v, err = r.read(r.res.observed, d.Path); errors.Is(err, limit.ErrExceeded) {
			return v, r.fail(d.Place, err)
		}
		if len(d.Path.Segments) == 0 {
			v = value.Value{}
		}
	case v1beta1.DetailFromExpression:
		v, _, err = r.evalSource(d.Expression)
		return v, err
	}
	return v, nil
}

func (r *run) addDetail(name string, v value.Value) error {
	if err := r.chargeFor(v); err != nil {
		return err
	}
	text, err := transform.TextOrJSON(v)
	if err = cmp.Or(err, r.budget.Spend(len(name)+heldByteCost*len(text))); err != nil {
		return err
	}
	return r.arena.Set(&r.details, value.Path{{Field: name}}, value.NewString(text))
}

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
	data := make([]value.Member, details.Len())
	for i, m := range details.Members() {
		data[i] = textField(m.Key, transform.ToBase64(m.Value.Str()))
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
