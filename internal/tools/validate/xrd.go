package validate

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

var xrdShape = sync.OnceValue(func() manifest.Shape {
	shape := manifest.ShapeOf(reflect.TypeFor[xpv1.CompositeResourceDefinition]())
	shape["status"] = nil
	return shape
})

// checkXRD reports why the API server would reject an XRD, or the CRD that Crossplane generates from it.
func (c *checker) checkXRD(ctx context.Context, xrd *manifest.Definition) {
	d := xrd.Document
	versions := jsondiff.At(d.Value, value.Fields("spec", "versions"))
	if c.checkUnknownFields(d, xrdShape()); c.isPatch || versions == nil && xrd.Defines.Empty() {
		return
	}
	if c.checkObject(d, reflect.TypeFor[xpv1.CompositeResourceDefinitionSpec](), "v2", "v1"); len(c.Findings) > 0 {
		return
	}
	if d.GroupVersionKind().Version == "v2" && d.Text("spec", "scope") == "LegacyCluster" {
		c.reject(d.At("spec.scope"), WrongValue, "a v2 XRD cannot have the scope LegacyCluster", "use apiextensions.crossplane.io/v1, or the scope Cluster")
	}
	for _, place := range []program.Place{"spec.claimNames", "spec.connectionSecretKeys"} {
		if jsondiff.At(d.Value, place.Path()) != nil && xrd.Scope != manifest.ScopeLegacyCluster {
			c.reject(d.KeyAt(place), Refused, "only an XRD of the scope LegacyCluster can have "+string(place), "that is the default in apiextensions.crossplane.io/v1")
		}
	}
	list, _ := versions.([]any)
	referenceable := 0
	for i, item := range list {
		version, _ := item.(map[string]any)
		if version["referenceable"] != false {
			referenceable++
		}
		name, _ := version["name"].(string)
		c.checkDerivedCRD(ctx, xrd, name, program.Place("spec.versions").Item(i))
	}
	if referenceable != 1 {
		c.rejectUnlessChanged(d.KeyAt("spec.versions"), fmt.Sprintf("an XRD needs exactly one referenceable version, and this has %d", referenceable))
	}
}

// checkDerivedCRD runs the API server's validation on the CRD for the version at a place.
func (c *checker) checkDerivedCRD(ctx context.Context, xrd *manifest.Definition, version string, place program.Place) {
	t, err := xrd.Type(xrd.Defines.WithVersion(version))
	if err != nil {
		c.add(xrd.KeyAt(place), c.unlessChanged(certainIf(!hasVariable(xrd.Value), finding(Refused, "Crossplane cannot generate a CRD for this version: "+diagnostic.Of(err)[0].Message, ""))))
		return
	}
	crd := &extv1.CustomResourceDefinition{Spec: t.CRD.Spec}
	crd.Name, crd.Annotations, crd.Spec.Conversion = t.CRD.Name, t.CRD.Annotations, nil
	crd.Spec.Versions = slices.Clone(crd.Spec.Versions)
	own := place.Field("schema").Field("openAPIV3Schema")
	crd.Spec.Versions[0].Storage, crd.Spec.Versions[0].Schema = true, &extv1.CustomResourceValidation{OpenAPIV3Schema: authorsPart(xrd, own, *t.Schema())}
	extv1.SetDefaults_CustomResourceDefinition(crd)
	var internal apiextensions.CustomResourceDefinition
	if extv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(crd, &internal, nil) != nil {
		return // Those who use the type report it.
	}
	inXRD := strings.NewReplacer("spec.validation.openAPIV3Schema", string(own), "spec.versions[0]", string(place),
		"spec.additionalPrinterColumns", string(place.Field("additionalPrinterColumns")), "spec.subresources", string(place.Field("subresources")))
	for _, err := range crdvalidation.ValidateCustomResourceDefinition(ctx, &internal) {
		if err.Field != "spec.version" { // It repeats the name of the first.
			c.rejectField(xrd.Document, program.Place(inXRD.Replace(err.Field)), err)
		}
	}
}

// authorsPart omits the fields that Crossplane adds to a schema, which are most of the work, unless a rule may read them.
func authorsPart(xrd *manifest.Definition, place program.Place, root extv1.JSONSchemaProps) *extv1.JSONSchemaProps {
	root.Properties = maps.Clone(root.Properties)
	for _, name := range []string{"spec", "status"} {
		part := root.Properties[name]
		if len(root.XValidations)+len(part.XValidations) > 0 || part.Default != nil || len(part.OneOf) > 0 {
			continue
		}
		fields, _ := jsondiff.At(xrd.Value, place.Field("properties").Field(name).Field("properties").Path()).(map[string]any)
		part.Properties = maps.Clone(part.Properties)
		maps.DeleteFunc(part.Properties, func(key string, _ extv1.JSONSchemaProps) bool { return fields[key] == nil })
		root.Properties[name] = part
	}
	return &root
}
