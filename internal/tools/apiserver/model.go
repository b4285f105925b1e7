package apiserver

import (
	"maps"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// newTypeConverter types objects as server-side apply does. The API server takes the models from its OpenAPI document
// of the type's routes, which is many times the work.
func (e *Endpoint) newTypeConverter() (managedfields.TypeConverter, error) {
	model := e.structural.ToKubeOpenAPI()
	declareMetadata(model, true)
	model.AddExtension("x-kubernetes-group-version-kind", []any{map[string]any{"group": e.Group, "version": e.Version, "kind": e.Kind}})
	models := maps.Clone(metadataModels())
	models[e.Kind] = model
	return managedfields.NewTypeConverter(models, e.CRD.Spec.PreserveUnknownFields)
}

// declareMetadata gives the root and each embedded resource the fields that every object has.
func declareMetadata(s *spec.Schema, root bool) {
	if s == nil {
		return
	}
	for name, property := range s.Properties {
		declareMetadata(&property, false)
		s.Properties[name] = property
	}
	if s.Items != nil {
		declareMetadata(s.Items.Schema, false)
	}
	if s.AdditionalProperties != nil {
		declareMetadata(s.AdditionalProperties.Schema, false)
	}
	if embedded, _ := s.Extensions.GetBool("x-kubernetes-embedded-resource"); root || embedded {
		s.SetProperty("apiVersion", *spec.StringProperty()).SetProperty("kind", *spec.StringProperty())
		s.SetProperty("metadata", *spec.RefSchema(modelPrefix + metav1.ObjectMeta{}.OpenAPIModelName()))
	}
}

const modelPrefix = "#/components/schemas/"

// metadataModels has the model of ObjectMeta, and those that it refers to.
var metadataModels = sync.OnceValue(func() map[string]*spec.Schema {
	all := openapi.GetOpenAPIDefinitions(func(name string) spec.Ref { return spec.MustCreateRef(modelPrefix + name) })
	models := map[string]*spec.Schema{}
	for names := []string{metav1.ObjectMeta{}.OpenAPIModelName()}; len(names) > 0; names = names[1:] {
		models[names[0]] = new(all[names[0]].Schema)
		names = append(names, all[names[0]].Dependencies...)
	}
	return models
})
