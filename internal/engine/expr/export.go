package expr

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/api/resource"
	kube "k8s.io/apiserver/pkg/cel"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// export converts a result to JSON. A container that came from a variable is returned as it is.
func (f *frame) export(v ref.Val) (value.Value, error) {
	e := exporter{frame: f}
	if result := e.export(v, 0); e.err == nil {
		return result, nil
	}
	return value.Value{}, e.err
}

// An exporter counts the bytes of its result as a tree, however much of it is shared. It stops at the first error.
type exporter struct {
	*frame
	bytes int
	err   error
}

func (e *exporter) count(bytes int) {
	e.bytes += bytes
	abortOn(e.budget.Fits(e.bytes))
}

func (e *exporter) export(v ref.Val, level int) value.Value {
	if e.err != nil {
		return value.NewNull()
	}
	if level > limit.Depth {
		abortOn(limit.ErrTooDeep)
	}
	v = unwrap(v)
	if source := sourceOf(v); source != nil {
		if level > 0 {
			e.count(source.value.Size())
		}
		return source.value
	}
	switch x := v.(type) {
	case types.Bool:
		return value.NewBool(bool(x))
	case types.Null:
	case types.Int:
		return value.NewInt(int64(x))
	case types.Double:
		return value.NewFloat(float64(x))
	case types.Uint:
		if x > math.MaxInt64 {
			e.err = errors.New("cannot convert a uint above the largest int to JSON; convert it with string(...)")
		}
		return value.NewInt(int64(x))
	case *listVal:
		e.reserve(x.len())
		items := make([]value.Value, x.len())
		for i, item := range x.items {
			items[i] = e.export(item, level+1)
		}
		return value.NewList(items...)
	case *mapVal:
		return e.object(x.entries, level)
	case *types.Optional:
		e.err = errors.New("cannot convert an empty optional inside a list or map to JSON; write [?item] or {?key: value} to leave it out")
	case *types.Type:
		e.err = errors.New("cannot convert a type to JSON")
	default:
		text := e.text(x)
		e.count(len(text))
		return value.NewString(text)
	}
	return value.NewNull()
}

func (e *exporter) reserve(members int) {
	e.count(members * encodedItemBytes)
	e.hold(containerBytes + members*itemBytes)
	e.spend(callCost + members*3*itemCost)
}

func (e *exporter) object(entries []entry, level int) value.Value {
	e.reserve(len(entries))
	fields := make([]value.Member, len(entries))
	for i, entry := range entries {
		fields[i] = value.Member{Key: e.text(entry.key), Value: e.export(entry.value, level+1)}
		e.count(len(fields[i].Key))
		e.spend(lookupCost(fields[i].Key))
	}
	object := value.NewObject(fields...)
	if e.err == nil && object.Len() < len(fields) {
		e.err = errors.New("cannot convert a map to JSON because two of its keys convert to the same string")
	}
	return object
}

// text returns a scalar as it is usually written, and a number in plain digits.
func (f *frame) text(v ref.Val) string {
	switch x := v.(type) {
	case types.String, types.Bytes:
		return textOf(x)
	case types.Double:
		f.spend(callCost)
		return strconv.FormatFloat(float64(x), 'f', -1, 64)
	case kube.Quantity:
		f.spend(10 * callCost)
		q := f.quantity(x)
		if q.Format != resource.DecimalExponent && math.Abs(q.AsApproximateFloat64()) >= 1e21 {
			return q.AsDec().String() // There is no suffix above E, and String would write 1000E as 1.
		}
		return q.String()
	case parsedVal:
		return fmt.Sprint(f.toCELGo(x))
	case kube.IP, kube.CIDR:
		f.spend(2 * callCost)
		return fmt.Sprint(x)
	}
	f.spend(callCost)
	return textOf(v.ConvertToType(types.StringType))
}

func toString(f *frame, args []ref.Val) ref.Val {
	text := f.text(args[0])
	f.reserveText(len(text))
	return types.String(text)
}

// exportForPrinting converts a value that is about to be decoded whole and printed, and charges for that.
func (f *frame) exportForPrinting(v ref.Val) (value.Value, *failure) {
	data, err := f.export(v)
	if err != nil {
		return data, f.errorf("%v", err)
	}
	abortOn(f.budget.Fits(data.Size()))
	f.chargePrinting(data, 1)
	return data, nil
}

// chargePrinting charges for printing a value: escapes, the digits of large numbers, and a copy at each level.
func (f *frame) chargePrinting(v value.Value, level int) {
	bytes := 2 * len(v.Str())
	if _, exponent := math.Frexp(v.Float()); exponent != 0 {
		bytes = 20 + max(exponent, -exponent)/3
	}
	f.hold(containerBytes + 3*bytes)
	f.spend(4*callCost + bytes*(runeCost/2+level) + level*itemCost)
	for _, m := range v.Members() {
		if v.Kind() == value.Object {
			f.chargePrinting(value.NewString(m.Key), level+1)
		}
		f.chargePrinting(m.Value, level+1)
	}
}
