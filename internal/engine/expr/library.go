package expr

import (
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"hash/fnv"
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

	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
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

// libraries are pinned to versions, so that an upgrade adds no function whose cost has not been checked.
func libraries() []cel.EnvOption {
	return []cel.EnvOption{
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		ext.Strings(ext.StringsVersion(5), ext.StringsMaxPrecision(maxPrecision)),
		ext.Lists(ext.ListsVersion(3), ext.ListsMaxRangeSize(maxRange)),
		ext.Math(ext.MathVersion(2)),
		ext.Sets(ext.SetsVersion(0)),
		ext.Encoders(ext.EncodersVersion(1)),
		ext.Regex(ext.RegexVersion(0)),
		kubelibrary.Quantity(),
		kubelibrary.Regex(),
		kubelibrary.IP(),
		kubelibrary.CIDR(),
		kubelibrary.URLs(),
		kubelibrary.SemverLib(kubelibrary.SemverVersion(1)),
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
	lib.functions["string"] = append([]overload{{params: []typeSet{typeDouble | typeQuantity | typeURL | typeSemver}, result: typeString, run: toString}},
		lib.functions["string"]...)
	// Kubernetes documents sign as a method of a quantity, and declares it as a function.
	sign := lib.functions["sign"][0]
	sign.member = true
	lib.functions["sign"] = append(lib.functions["sign"], sign)
	for name, o := range extensions {
		lib.functions[name] = append(lib.functions[name], o)
	}
	lib.names = slices.AppendSeq(slices.Collect(maps.Keys(lib.functions)), maps.Keys(lib.macros))
	lib.names = slices.DeleteFunc(lib.names, func(name string) bool { return strings.ContainsAny(name, "@_") && lib.macros[name].usage == "" })
	slices.Sort(lib.names)
	lib.names = slices.Compact(lib.names)
	return lib, nil
})

func constants() map[string]ref.Val {
	all := map[string]ref.Val{"google.protobuf.NullValue.NULL_VALUE": types.IntZero}
	for _, t := range celTypes {
		all[t.TypeName()], _ = t.(ref.Val)
	}
	for _, version := range []string{"v1beta1", "v1"} {
		for number, name := range []string{"READY_UNSPECIFIED", "READY_TRUE", "READY_FALSE"} {
			all["apiextensions.fn.proto."+version+".Ready."+name] = types.Int(number)
		}
	}
	return all
}

// overrides replace cel-go's implementations, mostly of functions over containers, where those copy a whole list, cannot
// be charged as they go, or take quadratic time.
var overrides = map[string]implementation{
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
	"json.encode":     marshalJSON,
	"getQuery":        getQuery,
}

// extensions are the functions that none of the libraries declares.
var extensions = map[string]overload{
	"cidrSubnet":     global(cidrSubnet, typeString, typeString|typeCIDR, typeInt, typeInt),
	"merge":          method(mergeMaps(false), typeMap, typeMap, typeMap),
	"deepMerge":      method(mergeMaps(true), typeMap, typeMap, typeMap),
	"hash.sha256":    global(hashWith(sha256.New), typeBytes, typeString),
	"hash.md5":       global(hashWith(md5.New), typeBytes, typeString),
	"hash.fnv64a":    global(hashWith(fnv.New64a), typeBytes, typeString),
	"hex":            global(toHex, typeString, typeBytes),
	"urlEscape":      global(urlEscape, typeString, typeString),
	"json.marshal":   global(marshalJSON, typeString, typeDyn),
	"yaml.marshal":   global(marshal("YAML", transform.ToYAML), typeString, typeDyn),
	"json.unmarshal": global(unmarshal("JSON", transform.ParseJSON), typeJSON, typeString),
	"yaml.unmarshal": global(unmarshal("YAML", transform.ParseYAML), typeJSON, typeString),
	"isSorted":       method(isSorted, typeBool, typeList),
	"sum":            method(sum, typeNumber|typeDuration, typeList),
	"min":            method(listMinMax(-1), typeOrdered, typeList),
	"max":            method(listMinMax(1), typeOrdered, typeList),
	"indexOf":        method(listIndexOf(false), typeInt, typeList, typeDyn),
	"lastIndexOf":    method(listIndexOf(true), typeInt, typeList, typeDyn),
}

func global(run implementation, result typeSet, params ...typeSet) overload {
	return overload{params: params, result: result, run: run}
}

func method(run implementation, result typeSet, params ...typeSet) overload {
	return overload{member: true, params: params, result: result, run: run}
}

func (lib *library) declare(name string, declared *decls.FunctionDecl) error {
	bindings, err := declared.Bindings()
	if err != nil {
		return err
	}
	for _, d := range declared.OverloadDecls() {
		o := overload{member: d.IsMemberFunction(), result: typeSetOf(d.ResultType()), run: overrides[name]}
		for _, t := range d.ArgTypes() {
			o.params = append(o.params, typeSetOf(t))
		}
		// An overload has its own binding, or shares the function's. Those with neither are operators and macros.
		for _, id := range []string{d.ID(), name} {
			if at := slices.IndexFunc(bindings, func(b *functions.Overload) bool { return b.Operator == id }); at >= 0 && o.run == nil {
				o.run = wrapBinding(bindings[at], o.params, guards[name])
			}
		}
		lib.functions[name] = append(lib.functions[name], o)
	}
	return nil
}

// wrapBinding wraps a library's function, and charges time and memory linear in its arguments. The guard may be nil.
func wrapBinding(binding *functions.Overload, params []typeSet, guard implementation) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		held := f.held
		f.spend(callCost)
		if guard != nil {
			if v := guard(f, args); v != nil {
				return v
			}
		}
		for i, arg := range args {
			if params[i] != typeDyn {
				args[i] = f.toCELGo(arg)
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
			abortOn(f.budget.Fits(len(text)))
			f.held = held
			f.hold(len(text))
		}
		switch v.(type) {
		case kube.URL, kube.Semver:
			return parsedVal{v, len(textOf(args[0]))}
		}
		return f.fromCELGo(v)
	}
}

// toCELGo returns an argument in cel-go's form, and charges for a walk over it.
func (f *frame) toCELGo(arg ref.Val) ref.Val {
	switch v := arg.(type) {
	case *listVal:
		f.reserveItems(0, v.len())
		return types.NewRefValList(types.DefaultTypeAdapter, f.itemsOf(v))
	case kube.Quantity:
		return f.quantity(v)
	case parsedVal:
		f.spend(2*callCost + 2*runeCost*v.bytes)
		return v.Val
	}
	f.spend(runeCost * len(textOf(arg)))
	return arg
}

// fromCELGo returns what cel-go gave in this package's form.
func (f *frame) fromCELGo(result ref.Val) ref.Val {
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
