package expr

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/parser"
	kube "k8s.io/apiserver/pkg/cel"
	kubelibrary "k8s.io/apiserver/pkg/cel/library"
)

// A library has all that an expression can name besides variables.
type library struct {
	parser    *parser.Parser
	functions map[string][]overload
	operators map[string]operator
	macros    map[string]macro
	constants map[string]ref.Val
	// names has the functions and macros that can be written, in order.
	names []string
}

// libraries are pinned to versions, as a new function needs a look at what it costs.
func libraries() []cel.EnvOption {
	return []cel.EnvOption{
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		ext.Strings(ext.StringsVersion(5), ext.StringsMaxPrecision(maxPrecision)),
		ext.Lists(ext.ListsVersion(3), ext.ListsMaxRangeSize(maxRange)),
		ext.Math(ext.MathVersion(2)),
		ext.Sets(ext.SetsVersion(0)),
		ext.Encoders(ext.EncodersVersion(1)),
		kubelibrary.Quantity(),
		kubelibrary.Regex(),
		kubelibrary.IP(),
		kubelibrary.CIDR(),
	}
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	env, envErr := cel.NewEnv(libraries()...)
	p, parserErr := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true),
		parser.EnableVariadicOperatorASTs(true), parser.MaxRecursionDepth(maxNesting), parser.ErrorRecoveryLimit(1))
	if err := errors.Join(envErr, parserErr); err != nil {
		return nil, err
	}
	lib := &library{parser: p, functions: map[string][]overload{}, operators: binaryOperators(), macros: macros(), constants: constants()}
	for name, declared := range env.Functions() {
		if err := lib.declare(name, declared); err != nil {
			return nil, err
		}
	}
	lib.functions["string"] = append([]overload{{params: []kinds{kindDouble | kindQuantity}, result: kindString, run: plainText}},
		lib.functions["string"]...)
	// Kubernetes documents sign as a method of a quantity, and declares it as a function.
	sign := lib.functions["sign"][0]
	sign.member = true
	lib.functions["sign"] = append(lib.functions["sign"], sign)
	lib.functions["cidrSubnet"] = []overload{{params: []kinds{kindString | kindCIDR, kindInt, kindInt}, result: kindString, run: cidrSubnet}}
	lib.names = slices.AppendSeq(slices.Collect(maps.Keys(lib.functions)), maps.Keys(lib.macros))
	lib.names = slices.DeleteFunc(lib.names, func(name string) bool { return strings.ContainsAny(name, "@_") && lib.macros[name].usage == "" })
	slices.Sort(lib.names)
	lib.names = slices.Compact(lib.names)
	return lib, nil
})

func constants() map[string]ref.Val {
	all := map[string]ref.Val{"google.protobuf.NullValue.NULL_VALUE": types.IntZero}
	for _, t := range kindTypes {
		all[t.TypeName()], _ = t.(ref.Val)
	}
	for _, version := range []string{"v1beta1", "v1"} {
		for number, name := range []string{"READY_UNSPECIFIED", "READY_TRUE", "READY_FALSE"} {
			all["apiextensions.fn.proto."+version+".Ready."+name] = types.Int(number)
		}
	}
	return all
}

// replacements are the functions that this package implements: those that look into containers, where cel-go's cannot
// be charged as they go, take square time, or depend on map order.
var replacements = map[string]implementation{
	"!_":              func(_ *frame, args []ref.Val) ref.Val { return types.Bool(args[0] == types.False) },
	"type":            func(_ *frame, args []ref.Val) ref.Val { v, _ := args[0].Type().(ref.Val); return v },
	"size":            size,
	"first":           firstItem,
	"last":            lastItem,
	"slice":           slice,
	"flatten":         flatten,
	"sort":            sort,
	"distinct":        distinct,
	"sets.contains":   setContains,
	"sets.equivalent": setEquivalent,
	"sets.intersects": setIntersects,
	"json.encode":     encodeJSON,
}

func (lib *library) declare(name string, declared *decls.FunctionDecl) error {
	bindings, err := declared.Bindings()
	if err != nil {
		return err
	}
	for _, d := range declared.OverloadDecls() {
		o := overload{member: d.IsMemberFunction(), result: kindsOfType(d.ResultType()), run: replacements[name]}
		for _, t := range d.ArgTypes() {
			o.params = append(o.params, kindsOfType(t))
		}
		// An overload has its own binding, or shares the function's. What has neither is compiled in another way.
		for _, id := range []string{d.ID(), name} {
			if at := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == id }); at >= 0 && o.run == nil {
				o.run = borrow(bindings[at], o.params, preparations[name])
			}
		}
		lib.functions[name] = append(lib.functions[name], o)
	}
	return nil
}

// borrow wraps a library's function, which is taken to need time and memory in step with its arguments. One that can
// need more has a preparation, which may also change the arguments, or give the result.
func borrow(binding *functions.Overload, params []kinds, prepare implementation) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		held := f.held
		f.spend(callCost)
		if prepare != nil {
			if v := prepare(f, args); v != nil {
				return v
			}
		}
		for i, arg := range args {
			if params[i] != kindAny {
				args[i] = f.lend(arg)
			}
		}
		var v ref.Val
		switch {
		case len(args) == 1 && binding.Unary != nil:
			v = binding.Unary(args[0])
		case len(args) == 2 && binding.Binary != nil:
			v = binding.Binary(args[0], args[1])
		default:
			v = binding.Function(args...)
		}
		if text := textOf(v); text != "" {
			require(f.budget.Fits(len(text)))
			f.held = held
			f.hold(len(text))
		}
		return f.adopt(v)
	}
}

// lend returns an argument in cel-go's form, and charges for a walk over it.
func (f *frame) lend(arg ref.Val) ref.Val {
	switch v := arg.(type) {
	case *list:
		f.reserveItems(0, v.len())
		return types.NewRefValList(types.DefaultTypeAdapter, f.itemsOf(v))
	case kube.Quantity:
		return f.quantity(v)
	}
	f.spend(runeCost * len(textOf(arg)))
	return arg
}

// adopt returns what cel-go gave in this package's form.
func (f *frame) adopt(result ref.Val) ref.Val {
	switch v := result.(type) {
	case types.Int, types.Double, types.String, types.Bool:
	case *kube.Quantity:
		return *v
	case *types.Err:
		message := v.String()
		f.spend(runeCost * len(message))
		return f.errorf("%s", message)
	case traits.Lister:
		return f.newList(f.generate(asInt(v.Size()), func(i int) ref.Val { return v.Get(types.Int(i)) }))
	}
	return result
}
