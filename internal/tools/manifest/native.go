package manifest

import (
	"fmt"
	"maps"
)

// These are the fields of Crossplane v1. The last release with an environment was v1.17.
var (
	transformShape = Shape{
		"type":    nil,
		"map":     nil,
		"math":    {"type": nil, "multiply": nil, "clampMin": nil, "clampMax": nil},
		"convert": {"toType": nil, "format": nil},
		"match": {
			"patterns":      {"type": nil, "literal": nil, "regexp": nil, "result": nil},
			"fallbackValue": nil, "fallbackTo": nil,
		},
		"string": {
			"type": nil, "fmt": nil, "convert": nil, "trim": nil,
			"regexp": {"match": nil, "group": nil},
			"join":   {"separator": nil},
		},
	}
	combineShape = Shape{"variables": {"fromFieldPath": nil}, "strategy": nil, "string": {"fmt": nil}}
	policyShape  = Shape{"fromFieldPath": nil, "mergeOptions": {"keepMapValues": nil, "appendSlice": nil}}

	// A patch set's patch may have a patchSetName too, but sets do not nest, so it never has an effect.
	patchShape = Shape{
		"type": nil, "fromFieldPath": nil, "toFieldPath": nil,
		"combine": combineShape, "transforms": transformShape, "policy": policyShape,
	}

	patchSetShape = Shape{"name": nil, "patches": patchShape}

	entryShape = Shape{
		"name": nil, "base": nil,
		"patches":           patchShape.with("patchSetName"),
		"connectionDetails": {"name": nil, "type": nil, "fromConnectionSecretKey": nil, "fromFieldPath": nil, "value": nil},
		"readinessChecks": {
			"type": nil, "fieldPath": nil, "matchString": nil, "matchInteger": nil,
			"matchCondition": {"type": nil, "status": nil},
		},
	}

	environmentShape = Shape{
		"defaultData": nil,
		"patches":     patchShape,
		"policy":      {"resolution": nil, "resolve": nil},
		"environmentConfigs": {
			"type": nil,
			"ref":  {"name": nil},
			"selector": {
				"mode": nil, "minMatch": nil, "maxMatch": nil, "sortByFieldPath": nil,
				"matchLabels": {"type": nil, "key": nil, "value": nil, "valueFromFieldPath": nil, "fromFieldPathPolicy": nil},
			},
		},
	}
)

// NativeShape has the fields of a native Composition's spec that become a step's input.
var NativeShape = Shape{"resources": entryShape, "patchSets": patchSetShape, "environment": environmentShape}

// NativeStep returns the step that a native Composition would become, less one that loads its EnvironmentConfigs. The
// places of its input are those of the Composition's spec.
func (c *Composition) NativeStep() Step {
	spec, _ := NativeShape.Prune(c.Object()["spec"], nil, nil).(map[string]any)
	input := map[string]any{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}
	maps.Copy(input, spec)
	if environment, ok := input["environment"].(map[string]any); ok {
		maps.DeleteFunc(environment, func(key string, _ any) bool { return key != "patches" })
	}
	entries, _ := input["resources"].([]any)
	taken := map[string]bool{}
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		name, _ := fields["name"].(string)
		taken[name] = true
	}
	for i, entry := range entries {
		if fields, ok := entry.(map[string]any); ok && (fields["name"] == nil || fields["name"] == "") {
			fields["name"] = entryName(i, taken)
		}
	}
	return Step{Name: "patch-and-transform", Place: "spec.resources", Input: input, native: true}
}

// entryName returns a name for an entry that has none.
func entryName(index int, taken map[string]bool) string {
	name := fmt.Sprintf("resource-%d", index)
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("resource-%d-%d", index, n)
	}
	return name
}
