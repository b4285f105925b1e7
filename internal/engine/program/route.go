package program

import (
	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Location is something that patches read or write. Of the XR and the resource, they read what is observed and write
// what is desired.
type Location uint8

// The locations.
const (
	Nowhere Location = iota
	XR
	Resource
	Environment
	Context
	SecretRef
	// Only expressions and connection details reach the rest.

	// Resources and Secrets are the composed resources and their connection details, by name.
	Resources
	Secrets
	// ResourceDetails are the connection details of the entry's resource, and Details those of the XR.
	ResourceDetails
	Details
	Required
	// Item is the item of the entry's forEach.
	Item
	// Variables are the vars of the input and of the entry.
	Variables
)

func (l Location) String() string {
	return [...]string{
		"", "XR", "resource", "environment", "context", "secret reference",
		"resources", "secrets", "resource's connection details", "connection details", "required", "item", "vars",
	}[l]
}

// EnvironmentKey is the context key of the environment.
const EnvironmentKey = "apiextensions.crossplane.io/environment"

// EnvironmentPath leads from the context to the environment.
var EnvironmentPath = value.Fields(EnvironmentKey)

// A list is a kind of patch list.
type list uint8

const (
	entryList list = iota // Patch sets too.
	environmentList
	secretList
)

// A route is where a patch reads and where it writes.
type route struct{ from, to Location }

// routes says what each patch type does in each list. Which types a list takes is up to its enum.
var routes = []struct {
	single, combine string
	in              [3]route
}{
	{v1beta1.FromCompositeFieldPath, v1beta1.CombineFromComposite, [3]route{{XR, Resource}, {XR, Environment}, {XR, SecretRef}}},
	{v1beta1.ToCompositeFieldPath, v1beta1.CombineToComposite, [3]route{{Resource, XR}, {Environment, XR}}},
	{v1beta1.FromEnvironmentFieldPath, v1beta1.CombineFromEnvironment, [3]route{{Environment, Resource}, {Environment, XR}}},
	{v1beta1.ToEnvironmentFieldPath, v1beta1.CombineToEnvironment, [3]route{{Resource, Environment}, {XR, Environment}}},
	{v1beta1.FromContextFieldPath, v1beta1.CombineFromContext, [3]route{{Context, Resource}}},
	{v1beta1.ToContextFieldPath, v1beta1.CombineToContext, [3]route{{Resource, Context}}},
}

func routeOf(patchType string, l list) (r route, combines bool) {
	for _, row := range routes {
		if patchType == row.single || patchType == row.combine {
			return row.in[l], patchType == row.combine
		}
	}
	return route{}, false
}
