// Command generate makes the input's JSON Schema from the input's CRD, and that of test files from their Go types.
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

//go:embed frame.yaml
var frame []byte

// shared are the fields that have one Go type wherever they stand in a patch, and so one definition.
var shared = []string{"combine", "policy", "transforms"}

// An object is a JSON object of the schema.
type object = map[string]any

func main() {
	generators := map[string]func(string) ([]byte, error){"input": generate, "test": generateTest}
	if len(os.Args) != 4 || generators[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: generate input|test SOURCE OUTPUT")
		os.Exit(2)
	}
	data, err := generators[os.Args[1]](os.Args[2])
	if err == nil {
		err = os.WriteFile(os.Args[3], data, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot generate schema:", err)
		os.Exit(1)
	}
}

func generate(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var crd extv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(data, &crd); err != nil {
		return nil, err
	}
	var root object
	if err := yaml.Unmarshal(frame, &root); err != nil {
		return nil, err
	}

	version := crd.Spec.Versions[0]
	input := version.Schema.OpenAPIV3Schema
	input.Properties["apiVersion"] = suggested("APIVersion of the input. The function does not check it.", crd.Spec.Group+"/"+version.Name)
	input.Properties["kind"] = suggested("Kind of the input.", crd.Spec.Names.Kind)

	defs := definitions(root["definitions"].(object))
	defs["input"] = defs.convert(input, false)
	data, err = json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

func suggested(description, text string) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "string", Description: description, Default: &extv1.JSON{Raw: fmt.Appendf(nil, "%q", text)}}
}

type definitions object

// convert turns OpenAPI into JSON Schema. An optional field may be null, and an optional enum empty, because the function
// takes either for an absent one.
func (defs definitions) convert(in *extv1.JSONSchemaProps, optional bool) object {
	out := object{}
	if in.Description != "" {
		out["description"] = strings.ReplaceAll(in.Description, "\n", " ")
	}
	if in.Default != nil {
		out["default"] = in.Default
	}
	if in.Minimum != nil {
		out["minimum"] = in.Minimum
	}
	if in.MinItems != nil {
		out["minItems"] = in.MinItems
	}
	switch {
	case in.Enum != nil && optional:
		out["anyOf"] = []object{{"enum": in.Enum}, {"enum": []any{nil, ""}, "doNotSuggest": true}}
	case in.Enum != nil:
		out["enum"] = in.Enum
	case in.Type != "" && optional:
		out["type"] = []string{in.Type, "null"}
	case in.Type != "":
		out["type"] = in.Type
	}
	if in.Items != nil {
		out["items"] = defs.convert(in.Items.Schema, false)
	}
	if in.AdditionalProperties != nil {
		out["additionalProperties"] = defs.convert(in.AdditionalProperties.Schema, true)
	}
	if in.Properties != nil {
		out["properties"], out["additionalProperties"] = defs.properties(in), false
	}
	if in.Required != nil {
		out["required"] = in.Required
	}
	return out
}

func (defs definitions) properties(in *extv1.JSONSchemaProps) object {
	out := object{}
	for name, p := range in.Properties {
		field := defs.convert(&p, !slices.Contains(in.Required, name))
		if slices.Contains(shared, name) {
			defs[name], field = field, object{"$ref": "#/definitions/" + name}
		}
		out[name] = field
	}
	return out
}
