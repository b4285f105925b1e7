package compose

import (
	"context"
	"errors"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// secrecyWork is the budget for telling what is secret. It is not the request's, which may be used up by then.
const secrecyWork = limit.Work / 5

var errConcealed = errors.New("it failed, and the reason is withheld as it could quote a Secret or a connection detail")

// conceal returns an error that quotes no value.
func conceal(err error) error {
	if exceeded, ok := errors.AsType[*limit.Error](err); ok {
		return exceeded
	}
	return errConcealed
}

// secrecy tells which values a result must not quote. Results become events, which many can read who cannot read Secrets.
type secrecy struct {
	graph *flow.Graph
	// flows is nil if it could not be told, and then everything is secret.
	flows *flow.Secrecy
}

// secrets works out the run's secrecy, once. Only a run that has a value to quote needs it.
func (r *run) secrets() *secrecy {
	if r.secrecy == nil {
		r.secrecy = &secrecy{}
		r.secrecy.find(r)
	}
	return r.secrecy
}

func (c *secrecy) find(r *run) {
	budget := new(limit.NewBudget(context.Background(), 0))
	_ = budget.Spend(limit.Work - secrecyWork)
	r.arena.ChargeTo(budget)
	defer r.arena.ChargeTo(&r.budget)
	defer value.Catch(new(error))

	var names, secrets []string
	for _, res := range r.resources.all {
		names = append(names, res.Name)
		if kinds.IsSecret(res.observed) || kinds.IsSecret(res.Object) || !res.exists() && kinds.HasOpenManifest(res.Object) {
			secrets = append(secrets, res.Name)
		}
	}
	graph := flow.New([]*program.Program{r.program}, names, func(e *program.Entry) []string {
		if selected, ran := r.selected[e]; ran || e.Select == nil {
			return selected
		}
		return secrets // Of what it might have matched, only these matter.
	}, budget)
	flows := flow.NewSecrecy(graph)
	for _, name := range secrets {
		flows.AddSecretResource(name)
	}
	flows.AddSecretsIn(flow.At(program.XR, nil), r.xr.observed)
	flows.AddSecretsIn(flow.At(program.Context, nil), r.arena.Adopt(value.Encoded(r.req.Context)))
	flows.AddSecretsIn(flow.At(program.Required, nil), r.requiredLists())
	if flows.Spread() == nil {
		c.graph, c.flows = graph, flows
	}
}

// flowAt returns the flow of a node, or nil.
func (c *secrecy) flowAt(node program.Place, at site) *flow.Flow {
	if c.flows == nil {
		return nil
	}
	key := flow.Key{Place: node, Via: at.via}
	switch {
	case at.entry == nil:
	case at.entry.Select != nil && at.res != nil:
		key.Resource = at.res.Name
	default:
		key.Resource = at.entry.Name
	}
	return c.graph.Find(key)
}

// carries reports whether the values of a node are secret.
func (c *secrecy) carries(node program.Place, at site) bool {
	return c.flows == nil || c.flows.Carries(c.flowAt(node, at))
}

// hasSecretKey reports whether the computed keys of a read could be made of something secret.
func (c *secrecy) hasSecretKey(read missingRead) bool {
	f := c.flowAt(read.node, read.at)
	return f == nil || slices.ContainsFunc(f.From, func(from flow.Source) bool {
		return (from.Field.Read == nil || !read.Is(*from.Field.Read)) && c.flows.Covers(from.Address)
	})
}

func (c *secrecy) hasSecretKeys(loop string) bool {
	return c.flows == nil || c.flows.HasSecretKeys(loop)
}

// nameOf returns a resource's name, or that of its entry if it is made of something secret.
func (r *run) nameOf(res *resource) string {
	if e := res.namedBy; e != nil && r.secrets().hasSecretKeys(e.Name) {
		return e.Name
	}
	for i := 1; i < len(res.Name); i++ {
		if res.Name[i] != '-' {
			continue
		}
		loop := res.Name[:i]
		if slices.ContainsFunc(r.program.Named(loop), func(e *program.Entry) bool { return e.ForEach != nil }) && r.secrets().hasSecretKeys(loop) {
			return loop
		}
	}
	return res.Name
}
