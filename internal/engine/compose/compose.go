// Package compose runs a program against one request.
package compose

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Options are the circumstances of a run. The zero value suits a current Crossplane.
type Options struct {
	// Programs gives the program of an input, as program.Cache.Get does. The default keeps none.
	Programs func(input string, request *limit.Budget) (*program.Program, error)
	// MaxResponseBytes defaults to what Crossplane accepts.
	MaxResponseBytes int
	// V1Beta1 says that the caller used the v1beta1 service.
	V1Beta1 bool
	// MayBeHeavy, if there is one, is asked before a run goes beyond light work.
	MayBeHeavy func() bool
	// Trace, if there is one, is filled in.
	Trace *Trace
}

// A Reply is an encoded RunFunctionResponse, with the number of its results by severity.
type Reply struct {
	Response               []byte
	Fatal, Warning, Normal int
}

// Run answers an encoded RunFunctionRequest, appending the response to buf. Whatever goes wrong with the input or the
// resources becomes a fatal result. It fails only if the request cannot be read, if the context has ended, or with
// limit.ErrBusy if MayBeHeavy said no.
func Run(ctx context.Context, request, buf []byte, opts Options) (Reply, error) {
	c := newCall(ctx, opts)
	defer c.release()

	err := c.req.Read(request)
	if err != nil && !errors.Is(err, limit.ErrExceeded) {
		return Reply{}, fmt.Errorf("cannot read the request: %w", err)
	}
	var reply Reply
	if err == nil {
		reply, err = c.answer(buf)
	}
	switch {
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case c.budget.Busy():
		return Reply{}, limit.ErrBusy
	case err != nil:
		return c.refuse(buf, err)
	}
	return reply, nil
}

// RunMessage is Run for tools and tests, which hold messages.
func RunMessage(ctx context.Context, req *fnv1.RunFunctionRequest, opts Options) (*fnv1.RunFunctionResponse, error) {
	request, err := proto.Marshal(req)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the request: %w", err)
	}
	return RunForMessage(ctx, request, opts)
}

// RunForMessage is RunMessage for a request that is encoded already.
func RunForMessage(ctx context.Context, request []byte, opts Options) (*fnv1.RunFunctionResponse, error) {
	reply, err := Run(ctx, request, nil, opts)
	if err != nil {
		return nil, err
	}
	rsp := &fnv1.RunFunctionResponse{}
	if err := proto.Unmarshal(reply.Response, rsp); err != nil {
		return nil, fmt.Errorf("cannot decode the response: %w", err)
	}
	return rsp, nil
}

// answer runs the request's program.
//
// A new resource may depend on a later entry, whose readiness is not known when its own turn comes. So a run holds
// back every new resource that has dependencies, and is repeated if some turn out to have been met. That happens only
// in the reconcile that creates the resource.
func (c *call) answer(buf []byte) (Reply, error) {
	p, err := c.opts.Programs(c.req.Input, &c.budget)
	if problems, ok := errors.AsType[program.Problems](err); ok && c.opts.Trace != nil {
		*c.opts.Trace = Trace{Failure: &Failure{Place: problems[0].Place}}
	}
	if err != nil {
		return Reply{}, err
	}
	unblocked := map[*program.Entry]bool(nil)
	for {
		r := c.newRun(p, unblocked)
		if err := r.execute(); err != nil {
			return Reply{}, err
		}
		if len(r.unblocked) == len(unblocked) {
			return c.reply(buf, c.budget.MaxBytes())
		}
		unblocked = r.unblocked
	}
}

func (c *call) reply(buf []byte, maxBytes int) (Reply, error) {
	response, err := c.rsp.Append(buf, maxBytes)
	reply := Reply{Response: response}
	for _, result := range c.rsp.Results {
		switch result.GetSeverity() {
		case fnv1.Severity_SEVERITY_FATAL:
			reply.Fatal++
		case fnv1.Severity_SEVERITY_WARNING:
			reply.Warning++
		default:
			reply.Normal++
		}
	}
	return reply, err
}

// refuse answers with one fatal result, which makes Crossplane change nothing. The desired state and the context go
// back as they came, if they fit.
func (c *call) refuse(buf []byte, reason error) (Reply, error) {
	results := []*fnv1.Result{newResult(fnv1.Severity_SEVERITY_FATAL, reason.Error())}
	if _, ok := errors.AsType[invalidError](reason); ok { // Crossplane shows a claim no fatal result.
		warning := newResult(fnv1.Severity_SEVERITY_WARNING, reason.Error())
		warning.Target = fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()
		results = slices.Insert(results, 0, warning)
	}
	c.resetResponse(program.DefaultTTL)
	c.rsp.Results = results
	for i := range c.req.Desired.Resources {
		c.rsp.Resources = append(c.rsp.Resources, c.req.Desired.Resources[i].Unchanged())
	}
	if reply, err := c.reply(buf, c.budget.MaxBytes()); err == nil {
		return reply, nil
	}
	c.rsp = protocol.Response{Tag: c.req.Tag, TTL: program.DefaultTTL, Composite: protocol.Desired{Object: value.Encoded("")}, Results: results}
	return c.reply(buf, math.MaxInt)
}
