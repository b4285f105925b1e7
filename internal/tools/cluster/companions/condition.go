package companions

import (
	"context"
	"errors"
	"fmt"
	"sync"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/cel-go/cel"
)

// celEnvironment is plain CEL over the request's messages. It is not the dialect of this function's own expressions.
var celEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	state := cel.ObjectType("apiextensions.fn.proto.v1.State")
	return cel.NewEnv(
		cel.Types(&fnv1.State{}),
		cel.Variable("observed", state),
		cel.Variable("desired", state),
		cel.Variable("context", cel.ObjectType("google.protobuf.Struct")),
	)
})

// evaluate returns a condition's value. With typed, it must be known to be a bool before it runs, which a field is not.
func evaluate(ctx context.Context, source string, typed bool, req *fnv1.RunFunctionRequest) (bool, error) {
	env, err := celEnvironment()
	if err != nil {
		return false, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		return false, errors.New(issues.Errors()[0].Message)
	}
	if typed && !ast.OutputType().IsExactType(cel.BoolType) {
		return false, fmt.Errorf("its type is %s, not bool; to test a field, add == true", ast.OutputType())
	}
	program, err := env.Program(ast, cel.InterruptCheckFrequency(100))
	if err != nil {
		return false, err
	}
	out, _, err := program.ContextEval(ctx, map[string]any{"observed": req.GetObserved(), "desired": req.GetDesired(), "context": req.GetContext()})
	if err != nil {
		return false, err
	}
	holds, ok := out.Value().(bool)
	if !ok {
		return false, fmt.Errorf("its type is %s, not bool", out.Type().TypeName())
	}
	return holds, nil
}
