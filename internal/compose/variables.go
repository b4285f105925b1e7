package compose

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/expr"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/protocol"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// globals are the variables that no document holds as they are. Each is made when it is first read.
type globals struct {
	resources, required, items, observed, desired, secrets value.Value
}

// variable gives expressions their variables, as they are at this moment.
func (r *run) variable(v expr.Variable) value.Value {
	g := &r.globals
	switch v {
	case expr.XR:
		return r.xr
	case expr.Environment:
		return r.readable(plan.Environment)
	case expr.Context:
		return r.context
	case expr.Self:
		return r.res.observed
	case expr.Each:
		return r.item.variable()
	case expr.Value:
		return r.input
	case expr.Items:
		return once(&g.items, func() value.Value { return value.NewObject() })
	case expr.Required:
		return once(&g.required, r.answersOfStep)
	case expr.Resources:
		return once(&g.resources, func() value.Value {
			return byName(r.req.Observed.Resources, func(source *protocol.Resource) value.Value { return r.roster.byName[source.Name].observed })
		})
	case expr.Secrets:
		return once(&g.secrets, func() value.Value { return byName(r.req.Observed.Resources, detailsOf) })
	case expr.Observed:
		return once(&g.observed, func() value.Value { return r.stateValue(&r.req.Observed) })
	case expr.Desired:
		return once(&g.desired, func() value.Value { return r.stateValue(&r.req.Desired) })
	}
	return value.Value{}
}

func once(v *value.Value, build func() value.Value) value.Value {
	if !v.Exists() {
		*v = build()
	}
	return *v
}

func byName(resources []protocol.Resource, valueOf func(*protocol.Resource) value.Value) value.Value {
	fields := make([]value.Member, len(resources))
	for i := range resources {
		fields[i] = value.Member{Key: resources[i].Name, Value: valueOf(&resources[i])}
	}
	return value.NewObject(fields...)
}

// detailsOf returns a resource's connection details as an object of texts.
func detailsOf(source *protocol.Resource) value.Value {
	var fields []value.Member
	for key, text := range source.Details() {
		fields = append(fields, value.Member{Key: key, Value: value.NewString(text)})
	}
	return value.NewObject(fields...)
}

// stateValue returns a State message in the shape that package expr expects.
func (r *run) stateValue(state *protocol.State) value.Value {
	message := func(source *protocol.Resource) value.Value {
		return value.NewObject(
			value.Member{Key: "connection_details", Value: detailsOf(source)},
			value.Member{Key: "ready", Value: value.NewInt(int64(source.Ready))},
			value.Member{Key: "resource", Value: r.arena.Adopt(value.Encoded(source.Object))},
		)
	}
	return value.NewObject(
		value.Member{Key: "composite", Value: message(&state.Composite)},
		value.Member{Key: "resources", Value: byName(state.Resources, message)},
	)
}

// eval evaluates an expression. Its error ends the run.
func (r *run) eval(e *plan.Expression) (expr.Result, error) {
	result, err := e.Eval(r.variables, &r.budget)
	if err != nil {
		return expr.Result{}, r.fail(e.Place, concealIf(r.readsSecret(e), err))
	}
	return result, nil
}

// evalSource evaluates an expression for its value, or else why it has none.
func (r *run) evalSource(e *plan.Expression) (value.Value, gap, error) {
	result, err := r.eval(e)
	return result.Value, gapOf(e, result), err
}

func gapOf(e *plan.Expression, result expr.Result) gap {
	if result.Unknown != "" {
		return gap{unknownValue, result.Unknown, e.Uses().Has(expr.Self)}
	}
	return gap{kind: emptyOptional, detail: e.Text()}
}

// conditionGap is what a patch lacks while a condition over it is not known.
func conditionGap(e *plan.Expression, unknown string) *gap {
	if unknown == "" {
		return nil
	}
	return &gap{unknownCondition, unknown, e.Uses().Has(expr.Self)}
}

// ask evaluates a condition, of which none is true. If the answer is not known, unknown says why.
func (r *run) ask(e *plan.Expression) (answer bool, unknown string, err error) {
	if e == nil {
		return true, "", nil
	}
	v, lack, err := r.evalSource(e)
	switch {
	case err != nil:
		return false, "", err
	case !v.Exists():
		return false, lack.String(), nil
	case v.Kind() != value.Bool:
		return false, "", r.fail(e.Place, fmt.Errorf("must give a boolean, not %s", v.Kind()))
	}
	return v.Bool(), "", nil
}
