package testrunner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composed"
	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A world is all that lasts from one reconcile to the next. Its objects are replaced, never changed in place.
type world struct {
	composition *manifest.Composition
	definitions *manifest.Definitions
	required    []*unstructured.Unstructured
	context     map[string]any

	xr      *unstructured.Unstructured
	details map[string][]byte
	// resources are the composed ones, by their names in the Composition.
	resources map[string]resource
	// created counts creations, so that a resource that is made again has a new UID.
	created int
	stores  map[schema.GroupVersionKind]*store
}

type resource struct {
	object *unstructured.Unstructured
	// ready is what the pipeline last said.
	ready   bool
	details map[string]string
}

func newCluster() *world {
	return &world{resources: map[string]resource{}, stores: map[schema.GroupVersionKind]*store{}}
}

// reconcile completes the inputs, runs the pipeline once, and stores what the API server would take. After an error nothing has changed.
func (c *world) reconcile(ctx context.Context, in *cluster.Inputs) (*cluster.Result, error) {
	in.XR, in.Composition, in.Definitions, in.Context = c.xr, c.composition, c.definitions, c.context
	in.Required = slices.Clone(c.required)
	for _, name := range slices.Sorted(maps.Keys(c.resources)) {
		r := c.resources[name]
		in.Observed = append(in.Observed, r.object)
		if secret := connectionSecret(r.object, r.details); secret != nil && r.details != nil {
			in.Required = append(in.Required, secret)
		}
	}
	result, err := cluster.Run(ctx, in)
	if err != nil {
		return result, err
	}

	refused := map[string]bool{}
	for _, f := range result.Findings {
		refused[f.Resource] = refused[f.Resource] || f.Refused
	}
	xr := result.XR.DeepCopy()
	if refused[""] {
		xr.Object = merge(xr.Object, Object{"status": nil})
		xr.Object = merge(xr.Object, Object{"status": c.xr.Object["status"]})
	}
	c.xr, c.details = xr, result.ConnectionDetails
	for _, name := range result.Deleted {
		delete(c.resources, name)
	}
	for _, desired := range result.Composed {
		if refused[desired.Name] {
			continue
		}
		if err := c.apply(desired); err != nil {
			return result, fmt.Errorf("cannot apply resource %q: %w", desired.Name, err)
		}
	}
	return result, nil
}

func (c *world) apply(desired cluster.Composed) error {
	gvk := desired.Resource.GroupVersionKind()
	s, err := c.store(gvk)
	if err != nil {
		return err
	}
	r := c.resources[desired.Name]
	if r.object == nil || r.object.GroupVersionKind().GroupKind() != gvk.GroupKind() {
		c.created++
		r = resource{object: &unstructured.Unstructured{}}
		r.object.SetUID(types.UID(uuid.NewSHA1(uuid.Nil, []byte(string(c.xr.GetUID())+strconv.Itoa(c.created))).String()))
		r.object.SetCreationTimestamp(epoch)
	}
	if r.object, err = s.apply(r.object, desired.Resource); err != nil {
		return err
	}
	r.ready = desired.Ready
	c.resources[desired.Name] = r
	return nil
}

func (c *world) store(gvk schema.GroupVersionKind) (*store, error) {
	if s := c.stores[gvk]; s != nil {
		return s, nil
	}
	t, err := c.definitions.Type(gvk)
	if err != nil {
		return nil, err
	}
	s := &store{}
	if t != nil {
		if s.endpoint, err = apiserver.NewEndpoint(t); err != nil {
			return nil, err
		}
	}
	s.fields, err = apiserver.NewFieldManager(gvk)
	c.stores[gvk] = s
	return s, err
}

// connectionSecret returns the Secret in which a provider would publish details, or nil if the resource names none.
func connectionSecret(u *unstructured.Unstructured, details map[string]string) *unstructured.Unstructured {
	ref := (&composed.Unstructured{Unstructured: *u}).GetWriteConnectionSecretToReference()
	if ref == nil || ref.Name == "" {
		return nil
	}
	data := map[string]any{}
	for key, text := range details {
		data[key] = text
	}
	secret := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": data}}
	secret.SetName(ref.Name)
	secret.SetNamespace(cmp.Or(u.GetNamespace(), ref.Namespace))
	encodeSecret(secret)
	return secret
}

func (c *world) editContext(context, environment Object) {
	c.context = merge(c.context, context)
	if environment != nil {
		c.context = merge(c.context, Object{program.EnvironmentKey: map[string]any(environment)})
	}
}

// merge applies a JSON merge patch (RFC 7386). It changes neither argument.
func merge(target, patch map[string]any) map[string]any {
	merged := make(map[string]any, len(target))
	maps.Copy(merged, target)
	for key, v := range patch {
		switch v := v.(type) {
		case nil:
			delete(merged, key)
		case map[string]any:
			inner, _ := merged[key].(map[string]any)
			merged[key] = merge(inner, v)
		default:
			merged[key] = runtime.DeepCopyJSONValue(v)
		}
	}
	return merged
}

// changes are what reconciles did to the composed resources, by name and sorted.
type changes struct{ created, updated, deleted []string }

// since compares the resources with earlier ones. One that was replaced is both deleted and created.
func (c *world) since(before map[string]resource) changes {
	var ch changes
	for _, name := range slices.Sorted(maps.Keys(c.resources)) {
		switch was, is := before[name].object, c.resources[name].object; {
		case was == nil || was.GetUID() != is.GetUID():
			ch.created = append(ch.created, name)
		case !reflect.DeepEqual(content(was), content(is)):
			ch.updated = append(ch.updated, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if is := c.resources[name].object; is == nil || is.GetUID() != before[name].object.GetUID() {
			ch.deleted = append(ch.deleted, name)
		}
	}
	return ch
}

// content is an object less the record of who wrote it.
func content(u *unstructured.Unstructured) map[string]any {
	return merge(u.Object, Object{"metadata": map[string]any{"managedFields": nil}})
}
