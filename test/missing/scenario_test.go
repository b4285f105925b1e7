package missing

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A scenario is a pipeline that carries a value to a use.
type scenario struct {
	carrier carrier
	use     use
	// sameStep joins the carrier's last step and the use's first.
	sameStep bool
}

// combine returns every scenario for which the promise is made.
func combine(carriers []carrier, uses []use) []scenario {
	var scenarios []scenario
	for _, c := range carriers {
		for _, u := range uses {
			for _, sameStep := range []bool{true, false} {
				if s := (scenario{c, u, sameStep}); s.possible() && s.promised() {
					scenarios = append(scenarios, s)
				}
			}
		}
	}
	return scenarios
}

// possible reports whether the use can get at the value.
func (s scenario) possible() bool {
	switch {
	case s.carrier.Path == "" && s.use.byPath():
		return false
	case s.fatal() != "" && len(s.carrier.Resources) > 0:
		return false // The fatal result would stop the value's resource from being created.
	case s.carrier.WipesStatus && len(s.use.XR) > 0:
		return false // The use's own field would have no live value to keep.
	case s.sameStep:
		return !s.use.LaterStep && len(s.carrier.Steps) > 0
	}
	return !s.carrier.ThisStep
}

// promised reports whether the use can tell that the value is missing. Where it cannot, the author has said that
// absence is an answer, or has to accept what function-patch-and-transform would do.
func (s scenario) promised() bool {
	switch s.carrier.Leaves {
	case nothing:
		return s.use.Reads == expression || s.use.Reads == requiredPath
	case markOverNothing:
		return s.use.Reads != lenientPath
	case markOverDefault:
		return s.use.Reads == expression || s.use.Reads == lenientExpression || s.use.Reads == patchDefault
	case unknownVariable:
		return s.use.Reads != patchDefault
	case mark, liveValue:
		return true
	}
	panic(fmt.Sprintf("carrier %q leaves %q", s.carrier.Name, s.carrier.Leaves))
}

// fatal returns part of the fatal result to expect while the value is missing, if there is one.
func (s scenario) fatal() string {
	if s.carrier.Leaves == nothing || s.carrier.Leaves == liveValue {
		return s.use.Fatal
	}
	return ""
}

func (s scenario) name() string {
	if s.sameStep {
		return s.carrier.Name + "/" + s.use.Name + "/same-step"
	}
	return s.carrier.Name + "/" + s.use.Name + "/later-step"
}

// test returns a PatchworkTest of the pipeline.
func (s scenario) test(steps []step) object {
	inputs := slices.Clone(s.carrier.Steps)
	placeholders := strings.NewReplacer("$BOX", s.carrier.Box, "$FROM", s.carrier.From, "$PATH", s.carrier.Path)
	for i, input := range s.use.Steps {
		input := replace(input, placeholders).(object)
		if last := len(inputs) - 1; i == 0 && s.sameStep {
			inputs[last] = join(inputs[last], input)
		} else {
			inputs = append(inputs, input)
		}
	}
	var pipeline []object
	for i, input := range inputs {
		pipeline = append(pipeline, object{
			"step": fmt.Sprint("step-", i+1), "functionRef": object{"name": "function-patchwork"},
			"input": join(input, object{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}),
		})
	}
	app := object{"apiVersion": "example.org/v1", "kind": "App"}
	return object{
		"apiVersion": "test.pt.fn.crossplane.io/v1beta1", "kind": "PatchworkTest", "name": s.name(),
		"xr": join(app, object{"metadata": object{"name": "x", "namespace": "team"}, "spec": object{"crossplane": object{}}}),
		"composition": object{
			"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": object{"name": "app"},
			"spec": object{"compositeTypeRef": app, "pipeline": pipeline},
		},
		"steps": steps,
	}
}

// join merges two objects and appends their lists. It changes neither.
func join(a, b object) object {
	joined := object{}
	maps.Copy(joined, a)
	for key, v := range b {
		switch first := a[key].(type) {
		case object:
			v = join(first, v.(object))
		case []any:
			v = slices.Concat(first, v.([]any))
		}
		joined[key] = v
	}
	return joined
}

// replace returns a copy of a JSON value with replacements made in its strings.
func replace(v any, r *strings.Replacer) any {
	switch v := v.(type) {
	case string:
		return r.Replace(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = replace(item, r)
		}
		return list
	case object:
		fields := object{}
		for key, field := range v {
			fields[key] = replace(field, r)
		}
		return fields
	}
	return v
}
