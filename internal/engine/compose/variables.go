package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// variables gives expressions what they read.
type variables struct {
	// scope is that of the expression at work, and input the value of its transform.
	scope scope
	input value.Value
	// vars has as much of them as it reads.
	vars      value.Value
	varsMarks *expr.Marks
	// No document holds these as they are. Each is made when it is first read.
	resources, observed, desired, secrets value.Value
}

// Variable returns a variable as it is at this moment.
func (vs *variables) Variable(v expr.Variable) (value.Value, *expr.Marks) {
	s := &vs.scope
	switch v {
	case expr.XR:
		return s.xr.observed, nil
	case expr.Environment, expr.Context:
		context, marks := s.context, &s.marks.forExpressions
		if s.sees != nil {
			context, marks = s.sees.context, s.sees.marks
		}
		if v == expr.Environment {
			return context.Field(program.EnvironmentKey), marksIn(marks, program.Environment)
		}
		return context, marks
	case expr.Vars:
		return vs.vars, vs.varsMarks
	case expr.Self:
		return s.res.observed, nil
	case expr.Each:
		return s.item.variable(), s.item.marks
	case expr.Value:
		return vs.input, nil
	case expr.Items:
		return once(&s.loops.items, func() value.Value { return value.NewObject() }), &s.loops.marks
	case expr.Required:
		return s.requiredLists(), &s.required.marks
	case expr.Resources:
		return once(&vs.resources, func() value.Value {
			return byName(s.req.Observed.Resources, func(source *protocol.Resource) value.Value { return s.resources.byName[source.Name].observed })
		}), nil
	case expr.Secrets:
		return once(&vs.secrets, func() value.Value { return byName(s.req.Observed.Resources, detailsOf) }), nil
	case expr.Observed:
		return once(&vs.observed, func() value.Value { return s.stateValue(&s.req.Observed) }), nil
	case expr.Desired:
		return once(&vs.desired, func() value.Value { return s.stateValue(&s.req.Desired) }), nil
	default:
		return value.Value{}, nil
	}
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

// detailsOf returns a resource's connection details as an object of strings.
func detailsOf(source *protocol.Resource) value.Value {
	var fields []value.Member
	for key, text := range source.Details() {
		fields = append(fields, textField(key, text))
	}
	return value.NewObject(fields...)
}

func textField(key, text string) value.Member {
	return value.Member{Key: key, Value: value.NewString(text)}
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
