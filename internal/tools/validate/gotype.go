package validate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kfield "k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The CRDs of Compositions and XRDs are generated from Go types, so the checks in this file go by those.

// enums has what the types' markers say, which reflection does not see.
var enums = map[reflect.Type][]string{
	reflect.TypeFor[xpv1.FunctionCredentialsSource](): {"None", "Secret"},
	reflect.TypeFor[xpv1.CompositeResourceScope]():    {"LegacyCluster", "Namespaced", "Cluster"},
	reflect.TypeFor[xpv2.CompositeDeletePolicy]():     {"Background", "Foreground"},
	reflect.TypeFor[xpv2.UpdatePolicy]():              {"Automatic", "Manual"},
}

// checkObject checks the version, metadata and spec of one of Crossplane's own objects, except for unknown fields.
func (c *checker) checkObject(d *manifest.Document, spec reflect.Type, versions ...string) {
	if gvk := d.GroupVersionKind(); !slices.Contains(versions, gvk.Version) {
		c.reject(d.At("apiVersion"), UnusableType, fmt.Sprintf("Crossplane has no %s in the version %.100q", gvk.Kind, gvk.Version), didYouMean(gvk.Group+"/"+versions[0]))
	}
	c.checkGoType(d, d.Object()["metadata"], reflect.TypeFor[metav1.ObjectMeta](), value.Fields("metadata"))
	c.checkGoType(d, d.Object()["spec"], spec, value.Fields("spec"))

	u := &unstructured.Unstructured{Object: d.Object()}
	meta := &metav1.ObjectMeta{Name: cmp.Or(u.GetName(), strings.TrimSuffix(u.GetGenerateName(), "-")), Labels: u.GetLabels(), Annotations: u.GetAnnotations()}
	for _, err := range apivalidation.ValidateObjectMeta(meta, false, apivalidation.NameIsDNSSubdomain, kfield.NewPath("metadata")) {
		c.rejectField(d, program.Place(err.Field), err)
	}
}

// rejectField reports an error of the API server's, unless it is about a variable.
func (c *checker) rejectField(d *manifest.Document, place program.Place, err *kfield.Error) {
	key, node, found := d.Find(place)
	if bad, _ := err.BadValue.(string); isPlaceholder(bad) || found && isPlaceholder(node.Value) {
		return
	}
	c.rejectUnlessChanged(d.File.Position(key), fmt.Sprintf("the API server would reject %.100s: %.500s", lastField(place.Path()), err.ErrorBody()))
}

var kindsOfGo = map[reflect.Kind]value.Kind{
	reflect.String: value.String, reflect.Bool: value.Bool, reflect.Int32: value.Number, reflect.Int64: value.Number, reflect.Float64: value.Number,
	reflect.Slice: value.List, reflect.Map: value.Object, reflect.Struct: value.Object,
}

// checkGoType reports the parts of the value at a path that have the wrong type, or are required and missing.
func (c *checker) checkGoType(d *manifest.Document, v any, t reflect.Type, path value.Path) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	text, _ := v.(string)
	if v == nil || t == reflect.TypeFor[[]byte]() || t.Kind() == reflect.Struct && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return
	}
	want, got := kindsOfGo[t.Kind()], kindsOfGo[reflect.TypeOf(v).Kind()]
	switch choices := enums[t]; {
	case want != got && !isPlaceholder(text):
		c.reject(d.KeyAtPath(path), WrongType, fmt.Sprintf("%.300s of a %s takes %s, not %s", path, d.Kind(), want, got), "")
		return
	case choices != nil && !slices.Contains(choices, text) && !isPlaceholder(text):
		c.reject(d.KeyAtPath(path), WrongValue, fmt.Sprintf("%.300s of a %s does not take %.100q", path, d.Kind(), text), spelling.Suggest(text, choices))
	}
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			c.checkGoType(d, item, t.Elem(), append(path, value.Segment{Type: value.SegmentIndex, Index: uint32(i)}))
		}
	case map[string]any:
		c.checkGoFields(d, v, t, path)
	}
}

func (c *checker) checkGoFields(d *manifest.Document, fields map[string]any, t reflect.Type, path value.Path) {
	if t.Kind() == reflect.Map {
		for key, member := range fields {
			c.checkGoType(d, member, t.Elem(), child(path, key))
		}
		return
	}
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if v := fields[name]; v != nil && v != "" {
			c.checkGoType(d, v, f.Type, child(path, name))
		} else if options == "" {
			c.rejectUnlessChanged(d.KeyAtPath(child(path, name)), fmt.Sprintf("a %s needs %.300s", d.Kind(), child(path, name)))
		}
	}
}
