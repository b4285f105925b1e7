package expr

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// A parsedVal is a URL or a semantic version, with the length of its source, by which each use of it is charged.
type parsedVal struct {
	ref.Val
	bytes int
}

// guardParse charges for parsing a URL or a version. A version can have a part for every two bytes.
func guardParse(f *frame, args []ref.Val) ref.Val {
	text := textOf(args[0])
	abortOn(f.budget.Fits(len(text)))
	parts := strings.Count(text, ".")
	f.hold(2*containerBytes + 3*len(text) + parts*containerBytes)
	f.spend(3*callCost + 3*runeCost*len(text) + parts*2*callCost)
	return nil
}

// maxQueryParameters is where net/url gives up, and returns an empty query.
const maxQueryParameters = 10_000

// getQuery replaces Kubernetes' function, whose map is in random order.
func getQuery(f *frame, args []ref.Val) ref.Val {
	u, _ := f.toCELGo(args[0]).Value().(*url.URL)
	parameters := 1 + strings.Count(u.RawQuery, "&")
	if parameters > maxQueryParameters {
		abortOn(limit.Errorf("the query of a URL may have %d parameters", maxQueryParameters))
	}
	f.reserveText(len(u.RawQuery))
	f.reserveItems(0, parameters)
	f.spend(parameters * 5 * callCost)
	query := u.Query()
	var entries []entry
	for _, key := range slices.Sorted(maps.Keys(query)) {
		values := f.generate(len(query[key]), func(i int) ref.Val { return types.String(query[key][i]) })
		entries = append(entries, entry{types.String(key), f.newList(values)})
	}
	return f.newMap(entries)
}

// The functions below are Kubernetes' list library. Its own do not mix ints and doubles, and cannot be charged.

func isSorted(f *frame, args []ref.Val) ref.Val {
	items, sorted := f.itemsOf(asList(args[0])), types.True
	for i, item := range items {
		before := items[max(i-1, 0)]
		order, ok := f.compare(before, item)
		if !ok {
			return f.cannotOrder(before, item)
		}
		sorted = sorted && order <= 0
	}
	return sorted
}

func sum(f *frame, args []ref.Val) ref.Val {
	var total ref.Val = types.IntZero
	for i, item := range f.itemsOf(asList(args[0])) {
		f.spend(2 * itemCost)
		if typeOf(item)&(typeNumber|typeDuration) == 0 {
			return f.errorf("cannot sum an item of type %s", typeOf(item))
		}
		next := item
		if i > 0 {
			next = addScalars(f, total, item)
		}
		if next == nil {
			return f.noSuchOverload(operators.Add, false, total, item)
		}
		if total = next; isFailure(total) {
			break
		}
	}
	return total
}

// listMinMax implements min for the sign -1, and max for 1.
func listMinMax(sign int) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		items := f.itemsOf(asList(args[0]))
		if len(items) == 0 {
			return f.errorf("expected at least one item")
		}
		best := items[0]
		for _, item := range items {
			switch order, ok := f.compare(item, best); {
			case !ok:
				return f.cannotOrder(best, item)
			case order == sign:
				best = item
			}
		}
		return best
	}
}

// listIndexOf implements indexOf and lastIndexOf, which compare as == does, in strict evaluation too.
func listIndexOf(last bool) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		l, index := asList(args[0]), -1
		found := equality(true, func(f *frame, _, item ref.Val) bool {
			return f.indexFunc(l.len(), func(i int) bool {
				if index = i; last {
					index = l.len() - 1 - i
				}
				return f.equal(item, l.at(f, index))
			}) >= 0
		})(f, l, args[1])
		switch found {
		case types.True:
			return types.Int(index)
		case types.False:
			return types.IntNegOne
		}
		return found
	}
}
