package compose

import (
	"errors"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/expr"
	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

var errConcealed = errors.New("it failed, and the reason is withheld as it could quote a Secret or a connection detail")

// concealIf returns an error that quotes no value, if what failed has read secret data. Results become events, which
// many can read who cannot read Secrets.
func concealIf(secret bool, err error) error {
	if !secret {
		return err
	}
	if exceeded, ok := errors.AsType[*limit.Error](err); ok {
		return exceeded
	}
	return errConcealed
}

// patchReadsSecret reports whether a patch's value could come from a Secret.
func (r *run) patchReadsSecret(p *plan.Patch) bool {
	if p.From == plan.Resource && (p.Source != nil || p.Combine != nil) && r.selfIsSecret() {
		return true
	}
	transforms := p.Transforms
	if p.Combine != nil {
		for _, v := range p.Combine.Variables {
			transforms = slices.Concat(transforms, v.Transforms)
		}
	}
	return r.readsSecret(p.Expression) || slices.ContainsFunc(transforms, func(t plan.Transform) bool { return r.readsSecret(t.Expression) })
}

// readsSecret reports whether an expression could read a Secret or connection details. Where its text does not say
// which resource it reads, any will do.
func (r *run) readsSecret(e *plan.Expression) bool {
	if e == nil {
		return false
	}
	if e.Secret {
		return true
	}
	return slices.ContainsFunc(e.Reads(), func(read expr.Read) bool {
		switch read.Variable {
		case expr.Self:
			return r.selfIsSecret()
		case expr.Each:
			return r.readsSecret(r.entry.ForEach.In)
		case expr.Required:
			return r.requiresSecret(read.Path) || slices.ContainsFunc(reached(r.variable(read.Variable), read.Path), holdsSecret)
		case expr.Resources, expr.Items:
			return slices.ContainsFunc(reached(r.variable(read.Variable), read.Path), holdsSecret)
		case expr.Observed, expr.Desired:
			return stateReadIsSecret(r.variable(read.Variable), read.Path)
		default:
			return false
		}
	})
}

// keysAreSecret reports whether the current entry has a loop whose keys, and so names, could quote a Secret.
// It is asked while a failure is described, so it must not fail: what cannot be read counts as secret.
func (r *run) keysAreSecret() bool {
	if r.entry == nil || r.entry.ForEach == nil {
		return false
	}
	if r.secretKeys == nil {
		r.owe(lookCost * len(r.roster.all))
		r.secretKeys = new(true)
		func() {
			defer value.Catch(new(error))
			*r.secretKeys = r.readsSecret(r.entry.ForEach.In) || r.readsSecret(r.entry.ForEach.Key)
		}()
	}
	return *r.secretKeys
}

// selfIsSecret reports whether the current resource is a Secret, or is meant to be one.
func (r *run) selfIsSecret() bool { return IsSecret(r.res.observed) || IsSecret(r.res.Object) }

// requiresSecret reports whether a path into required could lead to a requirement that asks for Secrets.
func (r *run) requiresSecret(path value.Path) bool {
	return slices.ContainsFunc(r.plan.Requirements, func(q plan.Requirement) bool {
		return q.APIVersion == "v1" && q.Kind == secretKind.kind && (len(path) == 0 || path[0].Field == q.Name)
	})
}

// reached returns the members of a collection that a path into it could lead through.
func reached(collection value.Value, path value.Path) []value.Member {
	if len(path) == 0 {
		return collection.Members()
	}
	return []value.Member{{Value: collection.Field(path[0].Field)}}
}

// holdsSecret reports whether a member is a Secret, or a list with one.
func holdsSecret(m value.Member) bool {
	return IsSecret(m.Value) || m.Value.Kind() == value.List && slices.ContainsFunc(m.Value.Members(), holdsSecret)
}

// stateReadIsSecret is true unless the path leads into the object of a resource that is no Secret.
func stateReadIsSecret(state value.Value, path value.Path) bool {
	depth := 2 // composite.resource
	if len(path) > 0 && path[0].Field == "resources" {
		depth = 3 // resources.NAME.resource
	}
	if len(path) < depth || path[depth-1].Field != "resource" {
		return true
	}
	object, _ := state.Get(path[:depth]) // What cannot be reached is no Secret.
	return IsSecret(object)
}
