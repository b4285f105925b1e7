package apiserver

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/util/managedfields"
	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// apiServerType returns the type that the API server builds for an endpoint.
func apiServerType(t *testing.T, e *Endpoint) typed.ParseableType {
	document, err := builder.BuildOpenAPIV3(e.CRD, e.Version, builder.Options{})
	if err != nil {
		t.Fatal(err)
	}
	types, err := managedfields.NewTypeConverter(document.Components.Schemas, e.CRD.Spec.PreserveUnknownFields)
	if err != nil {
		t.Fatal(err)
	}
	typ, err := typeOf(types, e.GroupVersionKind)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestTypesAreTheAPIServers(t *testing.T) {
	e := endpoint(t, "split")
	if err := e.compile(); err != nil {
		t.Fatal(err)
	}
	got, err := typeOf(e.types, e.GroupVersionKind)
	if err != nil {
		t.Fatal(err)
	}
	want := apiServerType(t, e)
	for _, def := range got.Schema.Types {
		if def.Name == e.Kind {
			def.Name = *want.TypeRef.NamedType
		}
		wantDef, _ := want.Schema.FindNamedType(def.Name)
		byName := cmpopts.SortSlices(func(a, b smdschema.StructField) bool { return a.Name < b.Name })
		if diff := cmp.Diff(wantDef, def, byName, cmpopts.IgnoreUnexported(smdschema.Map{})); diff != "" {
			t.Errorf("%s: -want, +got:\n%s", def.Name, diff)
		}
	}

	u := widget(t, "split", "metadata: {ownerReferences: [{uid: a}], managedFields: [{time: '2020-01-01T00:00:00Z', fieldsV1: {}}]}")
	if _, err := got.FromUnstructured(u.Object); err != nil {
		t.Errorf("the types that metadata refers to must be there: %v", err)
	}
}
