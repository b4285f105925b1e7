package expr

import (
	"errors"
	"testing"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	kube "k8s.io/apiserver/pkg/cel"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// edgeValues has values of every kind, most of them at an edge.
const edgeValues = `[null, true, 0, -1, 64, 9223372036854775807, -9223372036854775808, 0u, 18446744073709551615u, 0.5, 1e308, 0.0 / 0.0,
	'', 'é%s', '10.0.0.0/8', '1Gi', b'', b'\xff', [], ['a', 1], [[1.5], [xr.?no]], [xr.?spec, xr.?no], xr.spec.users, {}, {1: int}, xr.spec,
	timestamp(253402300799), duration('-2562047h'), xr.?no, xr.?spec, int, quantity('1e999'), quantity('1').add(1), ip('::'), cidr('::/0'),
	'(a)|', '\\1\\', '{"a": [1e999]}', '&a [*a]', '/%zz?%=;', url('/'), url('a://u:p@[::1]:1/%2f?a=&a#b'), semver('1.0.0-a.1+b')]`

// TestEveryFunctionOnEveryValue matters because the libraries trust their arguments' types, and return types of their own.
func TestEveryFunctionOnEveryValue(t *testing.T) {
	budget := limit.NewBudget(t.Context(), 0)
	values := asList(mustCompile(t, edgeValues).root.eval(newFrame(sample(t), &budget, 0))).items
	lib, _ := loadLibrary()
	call := func(run implementation, args []ref.Val) (result ref.Val, err error) {
		budget := limit.NewBudget(t.Context(), 0)
		f := newFrame(nil, &budget, 0)
		defer f.finish(&err)
		return run(f, append([]ref.Val(nil), args...)), nil
	}
	var try func(name string, o overload, args []ref.Val)
	try = func(name string, o overload, args []ref.Val) {
		if len(args) < len(o.params) {
			for _, v := range values {
				if typeOf(v)&o.params[len(args)] != 0 {
					try(name, o, append(args, v))
				}
			}
			return
		}
		switch result, err := call(o.run, args); {
		case errors.Is(err, limit.ErrExceeded), isFailure(result):
		case err != nil || !isSupported(result) || typeOf(result)&o.result == 0:
			t.Errorf("%s%v gave %T and %v, want %s", name, args, result, err, o.result)
		}
	}
	for _, name := range lib.names {
		for _, o := range lib.functions[name] {
			if s, ok := searches[name]; ok {
				o.run = s.withComputedPattern
			}
			if _, isMacro := lib.macros[name]; !isMacro && name != "in" {
				try(name, o, nil)
			}
		}
	}
	for name, operate := range lib.operators {
		try(name, overload{params: []typeSet{typeDyn, typeDyn}, result: typeDyn, run: func(f *frame, args []ref.Val) ref.Val {
			return binary(name, constant(args[0]).eval, constant(args[1]).eval, 0, operate)(f)
		}}, nil)
	}
}

func isSupported(v ref.Val) bool {
	switch v.(type) {
	case types.Null, types.Bool, types.Int, types.Uint, types.Double, types.String, types.Bytes, *listVal, *mapVal,
		types.Timestamp, types.Duration, *types.Optional, *types.Type, kube.Quantity, kube.IP, kube.CIDR, parsedVal:
		return true
	}
	return false
}
