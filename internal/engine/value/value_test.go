package value_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// outcome is a value as JSON, "missing", or "error: " and the message.
func outcome(v value.Value, err error) string {
	text, jsonErr := v.JSON()
	switch err = errors.Join(err, jsonErr); {
	case err != nil:
		return "error: " + err.Error()
	case !v.Exists():
		return "missing"
	}
	return text
}

func TestGet(t *testing.T) {
	doc := valuetest.Parse(`{"null": null, "text": "a", "m": {"*": 1, "b": 2}, "empty": [],
		"l": [{"k": "x", "v": 1, "in": [1, 2]}, {"k": "y", "on": true, "in": null}, {"k": "x", "v": 3, "in": [3]}]}`)
	for _, tc := range []struct{ reason, path, want string }{
		{"an absent field is missing", "nope.a", "missing"},
		{"a field of null is missing", "null.a", "missing"},
		{"an item of null is missing", "null[0]", "missing"},
		{"the end of a list is missing", "l[3].k", "missing"},
		{"a null at the end is a value", "null", "null"},
		{"text has no fields", "text.a", "error: text is a string, not a map"},
		{"an object has no items", "m[0]", "error: m is a map, not a list"},
		{"the root has no items", "[0]", "error: the root is a map, not a list"},
		{"a dotted star is a key", "m.*", "1"},
		{"a quoted star is a key", "m['*']", "1"},
		{"a wildcard lists what matches", "l[*].v", "[1,3]"},
		{"a wildcard walks a map in key order", "m[*]", "[1,2]"},
		{"wildcards add to one list", "l[*].in[*]", "[1,2,3]"},
		{"a wildcard over no items is empty", "empty[*].a", "[]"},
		{"a wildcard over an absent list is missing", "nope[*]", "missing"},
		{"a later wildcard needs a container too", "l[*].k[*]", "error: l[*].k is a string, not a list"},
		{"a filter reads the first match", "l[?(@.k=='x')].v", "1"},
		{"a filter compares numbers", "l[?(@.in[0] == 3.0)].v", "3"},
		{"a filter compares booleans", "l[?(@.on==true)].k", `"y"`},
		{"a filter does not convert", `l[?(@.v=="1")]`, "missing"},
	} {
		if diff := cmp.Diff(tc.want, outcome(doc.Get(valuetest.Path(tc.path)))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", tc.reason, diff)
		}
	}
}

func TestWrite(t *testing.T) {
	for _, tc := range []struct{ reason, doc, path, want string }{
		{"the way is made, and lists are padded", `{}`, "a.l[2].b", `{"a":{"l":[null,null,{"b":7}]}}`},
		{"null gives way", `{"a":null,"l":[null]}`, "a[0].b", `{"a":[{"b":7}],"l":[null]}`},
		{"the highest index is allowed", `{}`, "l[1024]", `{"l":[` + strings.Repeat("null,", 1024) + `7]}`},
		{"a higher one is not", `{}`, "l[1025]", "error: limit exceeded: index 1025 is above the highest list index, 1024"},
		{"the wrong type does not give way", `{"a":""}`, "a.b", "error: a is a string, not a map"},
		{"a wildcard writes to items that have the path", `{"l":[{"k":null},{}]}`, "l[*].k", `{"l":[{"k":7},{}]}`},
		{"a wildcard writes to map values", `{"m":{"*":1,"a.b":2}}`, "m[*]", `{"m":{"*":7,"a.b":7}}`},
		{"a wildcard over no items does nothing", `{"l":[]}`, "l[*].k", `{"l":[]}`},
		{"a wildcard over an absent list does nothing", `{}`, "l[*].k", `{}`},
		{"some item must have the path", `{"l":[{}]}`, "l[*].k", "error: " + value.ErrNoItemHasPath.Error()},
		{"a dotted star is a key", `{"m":{"a":1}}`, "m.*", `{"m":{"*":7,"a":1}}`},
		{"a filter writes to all matches", `{"l":[{"k":1},{"k":2},{"k":1}]}`, "l[?(@.k==1)].a.b", `{"l":[{"a":{"b":7},"k":1},{"k":2},{"a":{"b":7},"k":1}]}`},
		{"a filter appends the item that it lacks", `{"l":[1]}`, "l[?(@.m.k=='x')].v", `{"l":[1,{"m":{"k":"x"},"v":7}]}`},
		{"filters make their lists", `{}`, "l[?(@.k==1)].in[?(@.k==2)].v", `{"l":[{"in":[{"k":2,"v":7}],"k":1}]}`},
		{"a filter needs a list", `{"l":{}}`, "l[?(@.k==1)].v", "error: l is a map, not a list"},
		{"a filter's field counts towards the depth", `{}`, "l[?(@" + strings.Repeat(".a", limit.Depth) + "==1)].v", "error: " + limit.ErrTooDeep.Error()},
	} {
		arena, doc := value.NewArena(), valuetest.Parse(tc.doc)
		paths, err := doc.Expand(valuetest.Path(tc.path))
		for _, path := range paths {
			err = errors.Join(err, arena.Set(&doc, path, value.NewInt(7)))
		}
		if diff := cmp.Diff(tc.want, outcome(doc, err)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", tc.reason, diff)
		}
	}
}

func TestAppendingLeavesSealedListsAlone(t *testing.T) {
	arena, budget := value.NewArena(), limit.NewBudget(t.Context(), 0)
	doc := arena.Adopt(valuetest.Parse(`{"a":{"l":[1],"other":[1]}}`))
	for _, v := range []value.Value{arena.Seal(valuetest.Parse(`{"l":[1,2]}`)), valuetest.Parse(`{"l":[2],"other":[2]}`)} {
		if err := arena.Merge(&doc, value.Fields("a"), v, value.MergeOptions{KeepTarget: true, AppendLists: true}, &budget); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(`{"a":{"l":[1,2],"other":[1,2]}} [a.l]`, fmt.Sprint(doc.String(), " ", doc.SealedLists())); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestTree(t *testing.T) {
	path := func(text string) value.Path {
		p, err := value.ParsePath(text)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	var tree value.Tree[string]
	for _, text := range []string{"gone.a", "a.b", "list[*].x", "rows[1]", "gone.b"} {
		tree.Put(path(text), text)
	}
	tree.Delete(path("gone.a"))
	tree.Delete(path("gone.b"))
	for text, want := range map[string][2]string{
		"a.b": {"a.b", "a.b"}, "a.b.c": {"a.b", "a.b"}, "a": {"", "a.b"}, "a.c": {}, "gone": {},
		"list[0].y": {"list[*].x", "list[*].x"}, "rows[0]": {}, "rows[*].x": {"", "rows[1]"},
	} {
		covering, _ := tree.Covering(path(text))
		overlapping, _ := tree.Overlapping(path(text))
		if got := [2]string{covering, overlapping}; got != want {
			t.Errorf("%s is covered and overlapped by %q, want %q", text, got, want)
		}
	}
}

func TestMerge(t *testing.T) {
	var (
		keep        = value.MergeOptions{KeepTarget: true}
		keepAppend  = value.MergeOptions{KeepTarget: true, AppendLists: true}
		force       = value.MergeOptions{}
		forceAppend = value.MergeOptions{AppendLists: true}
	)
	const target, source = `{"m":{"a":1,"l":[1]}}`, `{"m":{"a":2,"b":2,"l":[1,2]}}`
	for _, tc := range []struct {
		reason, target, source string
		options                value.MergeOptions
		want                   string
	}{
		{"the target stays", target, source, keep, `{"m":{"a":1,"b":2,"l":[1]}}`},
		{"the target stays, and deep lists are joined", target, source, keepAppend, `{"m":{"a":1,"b":2,"l":[1,1,2]}}`},
		{"the value wins", target, source, force, `{"m":{"a":2,"b":2,"l":[1,2]}}`},
		{"the value wins, and deep lists are joined", target, source, forceAppend, `{"m":{"a":2,"b":2,"l":[1,1,2]}}`},
		{"a null target is replaced", `null`, `[1]`, keep, `[1]`},
		{"a null value replaces", `{"a":1}`, `null`, keep, `null`},
		{"placeholders are filled", `{"a":null,"b":"","c":0,"d":false,"e":[],"f":{}}`, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1}`, keep, `{"a":1,"b":1,"c":1,"d":1,"e":1,"f":1}`},
		{"a placeholder takes the value as it is", `{"a":""}`, `{"a":{"n":null}}`, keep, `{"a":{"n":null}}`},
		{"other nulls are ignored where the target stays", `{"a":1}`, `{"a":null,"b":null}`, keep, `{"a":1}`},
		{"nulls are written where the value wins", `{"a":1}`, `{"a":null,"b":null}`, force, `{"a":null,"b":null}`},
		{"appending skips what the target has, not the value's own repeats", `[{"a":1,"b":2}]`, `[{"b":2,"a":1},3,3]`, forceAppend, `[{"a":1,"b":2},3,3]`},
		{"two empty lists give null", `[]`, `[]`, keepAppend, `null`},
		{"what is no list is one item", `[1]`, `{"a":1}`, keepAppend, `[1,{"a":1}]`},
		{"a list is appended only to a list", `"a"`, `[1]`, forceAppend, "error: cannot append a list to a string"},
		{"at any depth", `{"a":{}}`, `{"a":[1]}`, keepAppend, "error: cannot append a list to a map"},
	} {
		doc := valuetest.Parse(`{"at":` + tc.target + `}`)
		err := value.NewArena().Merge(&doc, value.Fields("at"), valuetest.Parse(tc.source), tc.options, newBudget(t))
		if diff := cmp.Diff(tc.want, outcome(doc.Field("at"), err)); diff != "" {
			t.Errorf("%s: -want +got:\n%s", tc.reason, diff)
		}
	}
}

func TestParsePathRefusesWhatFiltersCannotDo(t *testing.T) {
	for _, filter := range []string{
		"@.a>1", "@.a!=1", "@.a!==1", "@.a>1 && @.b==2", "@.a==1 || @.b==2", "@==1", "a==1", "@.a[*]==1", "@.a==x", "@.a==[1]", "@.a=='x",
	} {
		if p, err := value.ParsePath("l[?(" + filter + ")]"); err == nil {
			t.Errorf("%s is read as %s", filter, p)
		}
	}
}

func TestNumbers(t *testing.T) {
	for _, tc := range []struct {
		reason   string
		v        value.Value
		text     string
		writable bool
	}{
		{"there is no exponent", value.NewFloat(1e21), "1000000000000000000000", true},
		{"nor in a small number", value.NewFloat(1e-7), "0.0000001", true},
		{"an integer keeps its digits where a float64 holds it", value.NewInt(1 << 62), "4611686018427387904", true},
		{"and at the end of the range", value.NewInt(math.MinInt64), "-9223372036854775808", true},
		{"the wire would round this one", value.NewInt(1<<53 + 1), "9007199254740993", false},
		{"and the highest", value.NewInt(math.MaxInt64), "9223372036854775807", false},
		{"infinity is not JSON", value.NewFloat(math.Inf(1)), "+Inf", false},
	} {
		err := value.NewObject(value.Member{Key: "a", Value: value.NewList(tc.v)}).Check(2)
		survives := value.Equal(tc.v, value.Decode(tc.v.Message())) && tc.v.Float() < math.Inf(1)
		if tc.v.Text() != tc.text || (err == nil) != tc.writable || survives != tc.writable {
			t.Errorf("%s: got %s, %v, and surviving the wire is %t", tc.reason, tc.v.Text(), err, survives)
		}
	}
}

func TestCheckRefusesBadText(t *testing.T) {
	for _, m := range []value.Member{{Key: "a", Value: value.NewString("\xff")}, {Key: "\xff", Value: value.NewNull()}} {
		if err := value.NewObject(m).Check(1); err == nil {
			t.Errorf("%q: %q passes", m.Key, m.Value.Str())
		}
	}
}

func nest(levels int, v value.Value) value.Value {
	for range levels {
		v = value.NewList(v)
	}
	return v
}

func TestCheckCountsLevels(t *testing.T) {
	check(t, 500, func(r trial) {
		levels := 1 + r.IntN(40)
		inner := valuetest.Pick(r.Source, value.NewList(), value.NewObject(), value.NewList(value.NewString(strings.Repeat("a", 300))))
		v := r.valueOf(nest(levels-1, inner).Interface())
		if err, tooDeep := v.Check(levels), v.Check(levels-1); err != nil || !errors.Is(tooDeep, limit.ErrTooDeep) {
			t.Fatalf("seed %d: %d levels: got %v, and %v with one less", r.seed, levels, err, tooDeep)
		}
	})
}

func TestLimits(t *testing.T) {
	inObject := func(message string) string {
		return string(wire.AppendField(nil, wire.Bytes1, "\x0a\x01a"+string(wire.AppendField(nil, wire.Bytes2, message))))
	}
	nulls := func(n int) string {
		return inObject(string(wire.AppendField(nil, wire.Bytes6, strings.Repeat("\x0a\x00", n))))
	}
	reading := func(encoded string) error { _, err := read(encoded); return err }
	sorting := func(encoded string) error { _, err := new(value.Sorter).Sort(encoded); return err }
	expanding := func(encoded string) error {
		_, err := value.Encoded(encoded).Expand(valuetest.Path("a[?(@.k==1)]" + strings.Repeat(".a", 1000)))
		return err
	}
	const unknownField = "\x78\x00"
	deep := inObject(nest(2*limit.Depth, value.NewNull()).Message())
	for _, tc := range []struct {
		reason  string
		do      func(string) error
		encoded string
	}{
		{"reading what is too deep", reading, deep},
		{"sorting what is too deep", sorting, deep},
		{"reading too many items", reading, nulls(limit.Members + 1)},
		{"reading much that is irregular", reading, nulls(limit.IrregularBytes) + unknownField},
		{"sorting much that is irregular", sorting, nulls(limit.IrregularBytes) + unknownField},
		{"expanding into many long paths", expanding, inObject(valuetest.Parse("[" + strings.Repeat(`{"k":1},`, 2000) + "1]").Message())},
	} {
		if err := tc.do(tc.encoded); !errors.Is(err, limit.ErrExceeded) {
			t.Errorf("%s: got %v, want a limit", tc.reason, err)
		}
	}
}

func TestSizeOfWhatDoublesDoesNotOverflow(t *testing.T) {
	v := value.NewNull()
	for range 100 {
		v = value.NewList(v, v)
	}
	if v.Size() < 1<<40 {
		t.Errorf("Size is %d", v.Size())
	}
}

func TestTheLastOfRepeatedKeysCounts(t *testing.T) {
	check(t, 200, func(r trial) {
		var encoded []byte
		want := map[string]any{}
		for i := range r.IntN(200) {
			key := string(rune('A' + r.IntN(50)))
			want[key] = float64(i)
			encoded = valuetest.Lazy(map[string]any{key: want[key]}).AppendPayload(encoded)
		}
		sorted, err := new(value.Sorter).Sort(string(encoded))
		doc := r.arena.Adopt(value.Encoded(string(encoded)))
		r.same("the sorted object", want, value.Encoded(sorted))
		r.same("its members", want, value.NewObject(value.Encoded(string(encoded)).Members()...))
		want["A"] = nil
		if err = errors.Join(err, r.arena.Set(&doc, value.Fields("A"), value.NewNull())); err != nil || doc.Len() != len(want) {
			t.Fatalf("seed %d: %d fields, %v; want %d", r.seed, doc.Len(), err, len(want))
		}
		r.same("the object after a write", want, doc)
	})
}

func TestARecycledArenaHasItsWholeAllowance(t *testing.T) {
	list := value.Decode(string(wire.AppendField(nil, wire.Bytes6, strings.Repeat("\x0a\x00", limit.Members/3))))
	for range 5 {
		arena := value.NewArena()
		if n := arena.Adopt(list).Len(); n != limit.Members/3 {
			t.Fatalf("got %d items", n)
		}
		arena.Release()
	}
}

func TestScanCostCountsWhatIsVisited(t *testing.T) {
	cost := func(doc, path string) int { return valuetest.Parse(doc).ScanCost(valuetest.Path(path)) }
	one := cost(`{"l":[[1]]}`, "l[*]")
	if one <= 0 || cost(`{"l":[[1],[1,2,3]]}`, "l[*]") != 2*one || cost(`{"l":[[1,2,3]]}`, "l[*][*]") < 4*one || cost(`{}`, "l[*]") != 0 {
		t.Errorf("the cost does not follow the items, at %d for one", one)
	}
}
