package expr

import (
	"math"
	"math/bits"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	kube "k8s.io/apiserver/pkg/cel"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// A typeSet is a set of CEL types, without their parameters. It is all that is checked at compile time: the variables have
// no schema, and cel-go's checker rejects `1 + 0.5` and can take exponential time.
type typeSet uint32

const (
	typeNull typeSet = 1 << iota
	typeBool
	typeInt
	typeUint
	typeDouble
	typeString
	typeBytes
	typeList
	typeMap
	typeTimestamp
	typeDuration
	typeOptional
	typeType
	typeQuantity
	typeIP
	typeCIDR
	typeURL
	typeSemver

	typeDyn     typeSet = math.MaxUint32
	typeNumber          = typeInt | typeUint | typeDouble
	typeOrdered         = typeBool | typeNumber | typeString | typeBytes | typeTimestamp | typeDuration
	typeJSON            = typeNull | typeBool | typeInt | typeDouble | typeString | typeList | typeMap
)

// celTypes has the type of each bit, in order.
var celTypes = [...]ref.Type{
	types.NullType, types.BoolType, types.IntType, types.UintType, types.DoubleType, types.StringType, types.BytesType,
	types.ListType, types.MapType, types.TimestampType, types.DurationType, types.OptionalType, types.TypeType,
	kube.QuantityType, kube.IPType, kube.CIDRType, kube.URLType, kube.SemverType,
}

// jsonTypes has the types that are exported as each kind of JSON.
var jsonTypes = [...]typeSet{
	value.Null:   typeNull,
	value.Bool:   typeBool,
	value.Number: typeNumber,
	value.String: typeString | typeBytes | typeTimestamp | typeDuration | typeQuantity | typeIP | typeCIDR | typeURL | typeSemver,
	value.Object: typeMap,
	value.List:   typeList,
}

// typeSetOf returns the types that a declared type allows.
func typeSetOf(t ref.Type) typeSet {
	name := t.TypeName()
	for i, known := range celTypes {
		if known.TypeName() == name {
			return 1 << i
		}
	}
	return typeDyn
}

func typeOf(v ref.Val) typeSet {
	switch v.(type) {
	case types.String:
		return typeString
	case types.Int:
		return typeInt
	case types.Bool:
		return typeBool
	case types.Double:
		return typeDouble
	case *listVal:
		return typeList
	case *mapVal:
		return typeMap
	case *types.Optional:
		return typeOptional
	}
	return typeSetOf(v.Type())
}

// widenNumbers adds doubles to ints and ints to doubles, because each may stand for the other.
func (k typeSet) widenNumbers() typeSet {
	if k&(typeInt|typeDouble) != 0 {
		return k | typeInt | typeDouble
	}
	return k
}

func (k typeSet) isSingle() bool { return bits.OnesCount32(uint32(k)) == 1 }

// String names the set as CEL would.
func (k typeSet) String() string {
	switch {
	case k.isSingle():
		name := celTypes[bits.TrailingZeros32(uint32(k))].TypeName()
		return strings.ToLower(strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "_type"))
	case k&^typeNumber == 0:
		return "number"
	}
	return "dyn"
}

// wholeNumber returns a number of any type as an int, and whether that is exact.
func wholeNumber(v ref.Val) (types.Int, bool) {
	switch n := v.(type) {
	case types.Int:
		return n, true
	case types.Uint:
		return types.Int(n), n <= math.MaxInt64
	case types.Double:
		return types.Int(n), float64(n) == math.Trunc(float64(n)) && n >= -1<<63 && n < 1<<63
	}
	return 0, false
}

// textOf returns the contents of a string or bytes, and else "".
func textOf(v ref.Val) string {
	switch s := v.(type) {
	case types.String:
		return string(s)
	case types.Bytes:
		return wire.UnsafeString(s)
	}
	return ""
}

// unwrap returns what an optional holds, however deep. An empty one stays.
func unwrap(v ref.Val) ref.Val {
	if o, ok := v.(*types.Optional); ok && o.HasValue() {
		return unwrap(o.GetValue())
	}
	return v
}
