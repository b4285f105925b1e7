package compose

import (
	"context"
	"sync"
	"time"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// pooledResources is the most resources that a request may have had for its memory to be reused.
const pooledResources = 4096

var uncached = program.NewCache(0)

var calls = sync.Pool{New: func() any { return &call{resources: resources{byName: map[string]*resource{}}} }}

// A call is one request on its way to its response. It is pooled with all its memory, so that an ordinary request
// allocates next to nothing.
type call struct {
	opts   Options
	budget limit.Budget
	arena  *value.Arena
	req    protocol.Request
	rsp    protocol.Response
	run    run

	resources resources
	writes    []write
	objects   []identified
}

func newCall(ctx context.Context, opts Options) *call {
	if opts.Programs == nil {
		opts.Programs = uncached.Get
	}
	c := calls.Get().(*call)
	c.opts, c.budget, c.arena = opts, limit.NewBudget(ctx, opts.MaxResponseBytes), value.NewArena()
	c.budget.AskBeforeHeavy(opts.MayBeHeavy)
	c.arena.ChargeTo(&c.budget)
	return c
}

func (c *call) release() {
	if c.opts.Trace != nil {
		return // Its values outlive the run.
	}
	c.arena.Release()
	if max(len(c.resources.all), len(c.req.Observed.Resources), len(c.req.Desired.Resources), cap(c.writes)/8) > pooledResources {
		return
	}
	c.req.Reset()
	c.reset(0)
	c.opts, c.budget, c.arena, c.run = Options{}, limit.Budget{}, nil, run{}
	calls.Put(c)
}

// resetResponse starts a response that has all of the request's desired state and context, but for the resources.
func (c *call) resetResponse(ttl time.Duration) {
	clear(c.rsp.Resources)
	c.rsp = protocol.Response{
		Tag:       c.req.Tag,
		TTL:       ttl,
		Composite: c.req.Desired.Composite.Unchanged(),
		Resources: c.rsp.Resources[:0],
		StateRest: c.req.Desired.Rest,
	}
	if c.req.HasContext {
		c.rsp.Context = value.Encoded(c.req.Context)
	}
}

// reset forgets any earlier run.
func (c *call) reset(ttl time.Duration) {
	c.resetResponse(ttl)
	c.resources.reset()
	clear(c.writes)
	clear(c.objects)
	c.writes, c.objects = c.writes[:0], c.objects[:0]
}

// newRun returns a run that has yet to do anything.
func (c *call) newRun(p *program.Program, unblocked map[*program.Entry]bool) *run {
	c.reset(p.TTL)
	c.run = run{call: c, program: p, unblocked: unblocked, tracer: newTracer(c.opts.Trace, p)}
	return &c.run
}
