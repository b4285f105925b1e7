package main

import (
	"context"
	"errors"

	"github.com/crossplane/function-sdk-go/logging"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/server"
)

// A Function composes resources by patches and transforms.
type Function struct {
	log      logging.Logger
	programs *program.Cache
	options  compose.Options
}

// NewFunction returns a Function whose responses have at most maxResponseBytes.
func NewFunction(log logging.Logger, maxResponseBytes int) *Function {
	programs := program.NewCache(program.DefaultCacheBytes)
	return &Function{log: log, programs: programs, options: compose.Options{Programs: programs.Get, MaxResponseBytes: maxResponseBytes}}
}

// RunFunction answers one request, with the program of its input from the cache. It is a server.Handler.
func (f *Function) RunFunction(ctx context.Context, call server.Call, buf []byte) (server.Reply, error) {
	options := f.options
	options.V1Beta1, options.MayBeHeavy = call.V1Beta1, call.MayBeHeavy
	reply, err := compose.Run(ctx, call.Request, buf, options)
	switch {
	case ctx.Err() != nil:
		return server.Reply{}, status.FromContextError(ctx.Err()).Err()
	case errors.Is(err, limit.ErrBusy):
		return server.Reply{}, err
	case err != nil:
		f.log.Info("Cannot answer a request", "error", err)
		return server.Reply{}, status.Error(codes.InvalidArgument, err.Error())
	}
	return server.Reply(reply), nil
}

// CacheStats returns the figures of the program cache.
func (f *Function) CacheStats() program.CacheStats { return f.programs.Stats() }
