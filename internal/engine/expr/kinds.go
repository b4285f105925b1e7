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

// kinds is a set of CEL types, without their parameters. It is all that is checked before an expression runs: the
// variables have no schema, and cel-go's checker refuses `1 + 0.5` and can take exponential time.
type kinds uint16

const (
	kindNull kinds = 1 << iota
	kindBool
	kindInt
	kindUint
	kindDouble
	kindString
	kindBytes
	kindList
	kindMap
	kindTimestamp
	kindDuration
	kindOptional
	kindType
	kindQuantity
	kindIP
	kindCIDR

	kindAny    kinds = math.MaxUint16
	kindNumber       = kindInt | kindUint | kindDouble
	kindJSON         = kindNull | kindBool | kindInt | kindDouble | kindString | kindList | kindMap
)

// kindTypes has the type of each kind, in the order of their bits.
var kindTypes = [...]ref.Type{
	types.NullType, types.BoolType, types.IntType, types.UintType, types.DoubleType, types.StringType, types.BytesType,
	types.ListType, types.MapType, types.TimestampType, types.DurationType, types.OptionalType, types.TypeType,
	kube.QuantityType, kube.IPType, kube.CIDRType,
}

// convertsTo has the kinds that become each kind of JSON in a result.
var convertsTo = [...]kinds{
	value.Null:   kindNull,
	value.Bool:   kindBool,
	value.Number: kindNumber,
	value.String: kindString | kindBytes | kindTimestamp | kindDuration | kindQuantity | kindIP | kindCIDR,
	value.Object: kindMap,
	value.List:   kindList,
}

// kindsOfType returns the kinds that a declared type admits.
func kindsOfType(t ref.Type) kinds {
	name := t.TypeName()
	for i, known := range kindTypes {
		if known.TypeName() == name {
			return 1 << i
		}
	}
	return kindAny
}

func kindOf(v ref.Val) kinds {
	switch v.(type) {
	case types.String:
		return kindString
	case types.Int:
		return kindInt
	case types.Bool:
		return kindBool
	case types.Double:
		return kindDouble
	case *list:
		return kindList
	case *dict:
		return kindMap
	case *types.Optional:
		return kindOptional
	}
	return kindsOfType(v.Type())
}

// loosely adds doubles to ints and ints to doubles, as each may stand for the other.
func (k kinds) loosely() kinds {
	if k&(kindInt|kindDouble) != 0 {
		return k | kindInt | kindDouble
	}
	return k
}

func (k kinds) isSingle() bool { return bits.OnesCount16(uint16(k)) == 1 }

// String names the set as CEL would.
func (k kinds) String() string {
	switch {
	case k.isSingle():
		name := kindTypes[bits.TrailingZeros16(uint16(k))].TypeName()
		return strings.ToLower(strings.TrimSuffix(name[strings.LastIndexByte(name, '.')+1:], "_type"))
	case k&^kindNumber == 0:
		return "number"
	}
	return "dyn"
}

// whole returns a number of any kind as an int, if it is one.
func whole(v ref.Val) (types.Int, bool) {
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
		return wire.String(s)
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
