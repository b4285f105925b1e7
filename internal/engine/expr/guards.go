package expr

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	kube "k8s.io/apiserver/pkg/cel"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// cel-go has these limits too, but reports them as ordinary errors, which || can hide.
const maxPrecision, maxRange = 100, 1_000_000

// guards run before the library functions that can cost more than their arguments' size suggests. A guard may modify the
// arguments. It returns nil to go on with the call, or else the call's result.
var guards = map[string]implementation{
	"contains":      guardContains,
	"indexOf":       guardIndexOf,
	"lastIndexOf":   guardIndexOf,
	"charAt":        guardRunes,
	"substring":     guardRunes,
	"lowerAscii":    guardRunes,
	"upperAscii":    guardRunes,
	"reverse":       guardRunes,
	"strings.quote": guardRunes,
	"replace":       guardReplace,
	"split":         guardSplit,
	"join":          guardJoin,
	"format":        guardFormat,
	"lists.range":   guardRange,
	"base64.encode": guardBase64,
	"double":        guardDouble,
	"quantity":      guardQuantity,
	"isQuantity":    guardQuantity,
	"isIP":          guardAddress,
	"isCIDR":        guardAddress,
	"url":           guardParse,
	"isURL":         guardParse,
	"semver":        guardParse,
	"isSemver":      guardParse,

	"getFullYear": guardZone, "getMonth": guardZone, "getDayOfYear": guardZone, "getDayOfMonth": guardZone,
	"getDate": guardZone, "getDayOfWeek": guardZone, "getHours": guardZone, "getMinutes": guardZone,
	"getSeconds": guardZone, "getMilliseconds": guardZone,
}

// searchCost is the worst case of strings.Index, which may compare the whole needle at every sixteenth byte.
func searchCost(text, needle string) int { return len(text) / 16 * (len(needle) / 16) }

func guardContains(f *frame, args []ref.Val) ref.Val {
	f.spend(searchCost(textOf(args[0]), textOf(args[1])))
	return nil
}

// guardAddress charges for the errors that quote the text, several times over, before they are thrown away.
func guardAddress(f *frame, args []ref.Val) ref.Val {
	f.spend(2 * runeCost * len(textOf(args[0])))
	return nil
}

// guardIndexOf charges for a search that compares the needle at every place.
func guardIndexOf(f *frame, args []ref.Val) ref.Val {
	f.spend(len(textOf(args[0])) * len(textOf(args[1])))
	return guardRunes(f, args)
}

// guardRunes accounts for a copy of the text at four bytes a character, and one to return.
func guardRunes(f *frame, args []ref.Val) ref.Val {
	f.hold(5 * len(textOf(args[0])))
	f.spend(runeCost * len(textOf(args[0])))
	return nil
}

// occurrences counts the second argument in the first, up to the argument at limitAt if there is one.
func (f *frame) occurrences(args []ref.Val, limitAt int) int {
	text, needle := textOf(args[0]), textOf(args[1])
	f.spend(3*searchCost(text, needle) + runeCost*len(text))
	n := strings.Count(text, needle)
	if most := countArg(args, limitAt); most >= 0 {
		return min(n, most)
	}
	return n
}

func guardReplace(f *frame, args []ref.Val) ref.Val {
	f.reserveText(len(textOf(args[0])) + f.occurrences(args, 3)*(len(textOf(args[2]))-len(textOf(args[1]))))
	return nil
}

func guardSplit(f *frame, args []ref.Val) ref.Val {
	f.reserveItems(0, f.occurrences(args, 2))
	return nil
}

func guardJoin(f *frame, args []ref.Val) ref.Val {
	items, bytes := f.itemsOf(asList(args[0])), 0
	for _, item := range items {
		if typeOf(item) != typeString {
			return f.errorf("cannot join an item of type %s; convert it with string(...)", typeOf(item))
		}
		bytes += len(textOf(item))
	}
	if len(args) == 2 {
		bytes += max(len(items)-1, 0) * len(textOf(args[1]))
	}
	f.reserveText(bytes)
	f.spend(bytes)
	return nil
}

func guardRange(f *frame, args []ref.Val) ref.Val {
	switch n := asInt(args[0]); {
	case n < 0:
		return f.errorf("the size of a range cannot be negative")
	case n > maxRange:
		abortOn(limit.Errorf("a range may have %d items", maxRange))
	}
	f.spend(itemCost * asInt(args[0]))
	return nil
}

func guardBase64(f *frame, args []ref.Val) ref.Val {
	f.reserveText(base64.StdEncoding.EncodedLen(len(textOf(args[0]))))
	return nil
}

// slowFloatCost is for parsing or printing a double in arbitrary precision, which strconv falls back to.
const slowFloatCost = 40_000

func guardDouble(f *frame, args []ref.Val) ref.Val {
	if text := textOf(args[0]); len(text) > 15 || strings.ContainsAny(text, "eE") {
		f.spend(slowFloatCost)
	}
	return nil
}

// guardFormat checks precisions, charges for the result, and converts the values to types that cel-go can print.
func guardFormat(f *frame, args []ref.Val) ref.Val {
	// mostForNumber has room for the digits of the largest double and the highest precision.
	const mostForNumber = 420
	l, bytes := asList(args[1]), len(textOf(args[0]))
	for _, item := range f.itemsOf(l) {
		bytes += len(textOf(item))
	}
	f.reserveText(bytes)
	f.hold(3*bytes + l.len()*mostForNumber) // %x doubles a text, and the result is copied as it grows.
	f.spend(runeCost*bytes + l.len()*5*callCost)
	_, clauses, _ := strings.Cut(strings.ReplaceAll(textOf(args[0]), "%%", ""), "%.")
	for clause := range strings.SplitSeq(clauses, "%.") {
		if precision, _ := strconv.Atoi(strings.TrimSuffix(clause, strings.TrimLeft(clause, "0123456789"))); precision > maxPrecision {
			abortOn(limit.Errorf("a format may have a precision of %d digits", maxPrecision))
		}
	}
	var failed failures
	args[1] = f.newList(f.generate(l.len(), func(i int) ref.Val {
		item := f.printable(l.at(f, i))
		failed.add(item)
		return item
	}))
	return failed.or(nil)
}

func (f *frame) printable(v ref.Val) ref.Val {
	switch k := typeOf(v); k {
	case typeList, typeMap:
		data, failed := f.exportForPrinting(v)
		if failed != nil {
			return failed
		}
		return types.DefaultTypeAdapter.NativeToValue(data.Interface())
	case typeQuantity, typeIP, typeCIDR, typeURL, typeSemver:
		return toString(f, []ref.Val{v})
	case typeDouble:
		f.spend(slowFloatCost / 2)
	}
	return v
}

func guardQuantity(f *frame, args []ref.Val) ref.Val {
	text := textOf(args[0])
	abortOn(limit.CheckQuantity(text))
	f.spend(10 * callCost)
	if len(text) > 18 || strings.ContainsAny(text, "eE") {
		f.spend(bigQuantityCost)
	}
	return nil
}

// bigQuantityCost is for one operation on as many digits as limit.CheckQuantity lets through.
const bigQuantityCost = 50_000

// quantity charges for an operation on a quantity, and returns a copy for it: comparing a quantity with a large one
// changes its form, after which isInteger is false.
func (f *frame) quantity(q kube.Quantity) kube.Quantity {
	f.spend(5 * callCost)
	if size := math.Abs(q.AsApproximateFloat64()); !(size > 0 && size < 1e30) {
		f.spend(bigQuantityCost)
		f.hold(2000)
	}
	f.hold(2 * containerBytes)
	return kube.Quantity{Quantity: new(q.DeepCopy())}
}

// guardZone charges for reading a time zone's file.
func guardZone(f *frame, args []ref.Val) ref.Val {
	if len(args) == 2 && !strings.Contains(textOf(args[1]), ":") {
		if textOf(args[1]) == "Local" {
			return f.errorf("the time zone Local depends on the machine; name a time zone, such as UTC")
		}
		f.spend(100_000)
	}
	return nil
}
