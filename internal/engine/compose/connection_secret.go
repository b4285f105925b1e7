package compose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const secretPlace = "writeConnectionSecretToRef"

// composesSecret reports whether the XR is one of Crossplane v2, for which Crossplane writes no connection Secret.
func (r *run) composesSecret() bool {
	spec := r.xr.observed.Field("spec")
	return spec.Field("crossplane").Exists() && !spec.Field("compositionRevisionRef").Exists()
}

// secretKey is the name of the composed connection Secret within the Composition.
func (r *run) secretKey() string {
	return r.xr.observed.Field("metadata").Field("name").Str() + "-connection-secret"
}

// hasLiveDetail reports whether the XR's connection Secret has a key.
func (r *run) hasLiveDetail(key string) bool { return r.liveDetails().Field(key).Exists() }

// liveDetails returns the data of the XR's connection Secret: in base64 if that is composed, and else as it is.
func (r *run) liveDetails() value.Value {
	return once(&r.connection.live, func() value.Value {
		if !r.composesSecret() {
			return detailsOf(r.xr.source)
		}
		if secret := r.resources.byName[r.secretKey()]; secret != nil && secret.observed.Field("data").Exists() {
			return secret.observed.Field("data")
		}
		return value.NewNull()
	})
}

// connect gives the XR its connection details, and a v2 XR a Secret with them.
func (s scope) connect() error {
	c := &s.connection
	s.at = s.siteAt(secretPlace)
	if len(c.kept) > 0 && !s.composesSecret() {
		// Crossplane removes no key from the Secret that it writes, so only an override has to be undone.
		for _, key := range slices.Sorted(maps.Keys(c.kept)) {
			if c.kept[key].overrides {
				_ = s.arena.Set(&c.details, value.Fields(key), s.liveDetails().Field(key)) // details is an object.
			}
		}
		clear(c.kept)
	}
	if c.details.Exists() {
		if err := s.budget.Fits(c.details.Size()); err != nil {
			return s.fail("connectionDetails", err)
		}
		s.xr.AddDetails(c.details)
	}
	if s.xr.Rest == "" && !c.incomplete || !s.composesSecret() {
		return nil
	}
	if all := detailsOf(&protocol.Resource{Rest: s.xr.Rest}); !all.IsEmpty() {
		return s.composeSecret(all)
	}
	if s.res = s.resources.byName[s.secretKey()]; c.incomplete && s.res != nil && s.res.canBeKept() && (!s.res.isDesired() || s.res.inherited != nil) {
		if err := s.keep(Reason{CodeUnknown, "none of the connection details can be read right now"}); err != nil || len(c.kept) == 0 {
			return err
		}
		return s.arena.Set(&s.res.Object, value.Fields("data"), s.secretData(value.Value{}))
	}
	return nil
}

func (s scope) composeSecret(details value.Value) error {
	secret := s.resources.named(s.secretKey())
	ref, err := s.secretReference(secret)
	if err != nil {
		return err
	}
	xr := s.xr.observed.Field("metadata")
	name, namespace := cmp.Or(ref.Object.Field("name").Str(), xr.Field("name").Str()+"-connection"), ref.Object.Field("namespace").Str()
	switch {
	case ref.heldBack != nil:
		secret.heldBack = ref.heldBack
		return nil
	case cmp.Or(namespace, xr.Field("namespace").Str(), ref.observed.Field("namespace").Str()) == "":
		s.warn(secretPlace, "the connection Secret is not composed because it has no namespace; set writeConnectionSecretToRef.namespace in the input or in the XR's spec")
		return nil
	}
	metadata := []value.Member{textField("name", name)}
	if namespace != "" {
		metadata = append(metadata, textField("namespace", namespace))
	}
	secret.inherited, secret.Desired = nil, protocol.Desired{Name: secret.Name, Ready: fnv1.Ready_READY_TRUE, Object: value.NewObject(
		textField("apiVersion", "v1"),
		textField("kind", "Secret"),
		textField("type", "connection.crossplane.io/v1alpha1"),
		value.Member{Key: "metadata", Value: value.NewObject(metadata...)},
		value.Member{Key: "data", Value: s.secretData(details)},
	)}
	return nil
}

// secretData returns the Secret's data: the details, and the live values of the keys that cannot be read.
func (s scope) secretData(details value.Value) value.Value {
	kept := s.connection.kept
	data := make([]value.Member, 0, details.Len()+len(kept))
	for _, m := range details.Members() {
		if !kept[m.Key].overrides {
			delete(kept, m.Key)
			data = append(data, textField(m.Key, transform.ToBase64(m.Value.Str())))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(kept)) {
		k := kept[key]
		if live := s.liveDetails().Field(key); live.Exists() {
			data = append(data, value.Member{Key: key, Value: live})
		}
		if why := s.unknownAbsence(k.at.place, k.absent); k.at.place != "" && !why.reported {
			s.results.add(s.run, result{true, CodeUnknown, k.at, fmt.Sprintf("the Secret's key %.253q keeps its live value", key), why})
		}
	}
	return value.NewObject(data...)
}

// secretReference takes the first reference that there is whole, and patches it. The result stands for the Secret's
// metadata.
func (s scope) secretReference(secret *resource) (*resource, error) {
	xr, input := s.xr.observed, s.program.Secret
	name, namespace := xr.Field("metadata").Field("name").Str()+"-connection", xr.Field("metadata").Field("namespace").Str()
	if ref := xr.Field("spec").Field("writeConnectionSecretToRef"); ref.Kind() == value.Object {
		name, namespace = ref.Field("name").Str(), ref.Field("namespace").Str()
	} else if input != nil && (input.Name != "" || input.Namespace != "") {
		name, namespace = input.Name, input.Namespace
	}
	metadata := secret.observed.Field("metadata")
	s.res = &resource{source: secret.source, observed: metadata, live: metadata}
	s.res.Name, s.res.Object = secret.Name, value.NewObject(textField("name", name), textField("namespace", namespace))
	if input == nil {
		return s.res, nil
	}
	return s.res, s.runPatches(input.Patches)
}
