package migrate

import "maps"

// A shape is the fields of an object of a native Composition, or of each object of a list. The API server prunes all
// others. A nil shape takes anything.
type shape map[string]shape

// These are the fields of Crossplane v1. The last release with an environment was v1.17.
var (
	transformShape = shape{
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
	combineShape = shape{"variables": {"fromFieldPath": nil}, "strategy": nil, "string": {"fmt": nil}}
	policyShape  = shape{"fromFieldPath": nil, "mergeOptions": {"keepMapValues": nil, "appendSlice": nil}}

	// A patch set's patch may have a patchSetName too, but sets do not nest, so it never has an effect.
	patchShape = shape{
		"type": nil, "fromFieldPath": nil, "toFieldPath": nil,
		"combine": combineShape, "transforms": transformShape, "policy": policyShape,
	}

	patchSetShape = shape{"name": nil, "patches": patchShape}

	entryShape = shape{
		"name": nil, "base": nil,
		"patches":           patchShape.with("patchSetName"),
		"connectionDetails": {"name": nil, "type": nil, "fromConnectionSecretKey": nil, "fromFieldPath": nil, "value": nil},
		"readinessChecks": {
			"type": nil, "fieldPath": nil, "matchString": nil, "matchInteger": nil,
			"matchCondition": {"type": nil, "status": nil},
		},
	}

	environmentShape = shape{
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

func (s shape) with(field string) shape {
	more := shape{field: nil}
	maps.Copy(more, s)
	return more
}
