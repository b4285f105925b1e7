package program

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
)

type object = casetest.Object

// encode returns an input's bytes, with its maps in a new order each time.
func encode(t testing.TB, input object) string {
	s, err := structpb.NewStruct(input)
	if err != nil {
		t.Fatal(err)
	}
	return string(casetest.Encode(s))
}

// numbered returns a function that gives distinct inputs of one shape. Each # in the YAML stands for their number.
func numbered(t testing.TB, template string) func(int) string {
	const token = "NNNNNNNN"
	input := encode(t, casetest.Parse[object](strings.ReplaceAll(template, "#", token)))
	return func(i int) string { return strings.ReplaceAll(input, token, fmt.Sprintf("%08d", i)) }
}

const small = `resources: [{name: "r#", base: {kind: Thing}, patches: [{fromFieldPath: spec.a}]}]`

func newBudget(t testing.TB) *limit.Budget { return new(limit.NewBudget(t.Context(), 0)) }

func mustGet(t testing.TB, c *Cache, input string) *Program {
	t.Helper()
	p, err := c.Get(input, newBudget(t))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCacheKeyIgnoresMapOrder(t *testing.T) {
	input := casetest.Parse[object](`{ttl: 1m, crds: Skip, resources: [{name: r, condition: "true", base: {kind: K, a: 1, b: {c: 1, d: [{e: 1, f: 2}]}}}]}`)
	cache, encodings := NewCache(DefaultCacheBytes), map[string]bool{}
	for range 100 {
		encoded := encode(t, input)
		encodings[encoded] = true
		mustGet(t, cache, encoded)
	}
	if stats := cache.Stats(); len(encodings) < 10 || stats.Misses != 1 || stats.Hits != 99 || stats.Programs != 1 {
		t.Errorf("%d encodings of one input gave %+v", len(encodings), stats)
	}
}

func TestCacheTellsNearInputsApart(t *testing.T) {
	cache, owners := NewCache(DefaultCacheBytes), map[*Program]string{}
	for _, near := range []string{
		`{a: 1, b: 2}`, `{a: 2, b: 1}`, `{a: "1", b: 2}`, `{a: {b: 2}}`, `{a: {}, b: 2}`, `{ab: c}`, `{a: bc}`, `[1, 2]`, `[2, 1]`,
		`[1, 1, 2]`, `[[1], 2]`, `[[1, 2]]`, `{a: null}`, `{}`, `[]`, `null`, `0`, `false`, `""`,
	} {
		p := mustGet(t, cache, encode(t, casetest.Parse[object](`resources: [{name: r, base: {kind: K, v: `+near+`}}]`)))
		if other, taken := owners[p]; taken {
			t.Errorf("%s got the program of %s", near, other)
		}
		owners[p] = near
	}
}

func TestCacheKeepsNoPartOfARequest(t *testing.T) {
	cache := NewCache(DefaultCacheBytes)
	describe := func(p *Program, err error) string {
		if err != nil {
			return err.Error()
		}
		e := p.Entries[0]
		return fmt.Sprint(e.Name, e.Base, e.Condition.Text(), e.Patches[0].Source, e.Patches[0].Default, e.DependsOn)
	}
	for _, text := range []string{
		`resources: [{name: r, base: {kind: K}, condition: xr.a, dependsOn: [d], patches: [{fromFieldPath: a.b, default: [c]}]}]`,
		`resources: [{name: refused, bsae: {}}]`,
	} {
		input := encode(t, casetest.Parse[object](text))
		buffer := []byte(input)
		want := describe(cache.Get(wire.UnsafeString(buffer), newBudget(t)))
		clear(buffer)
		mustGet(t, cache, numbered(t, small)(0)) // It reuses the cache's own scratch memory.
		hits := cache.Stats().Hits
		if got := describe(cache.Get(input, newBudget(t))); got != want || cache.Stats().Hits != hits+1 {
			t.Errorf("once the request's buffer is reused, the cache gives %q in place of %q, with %+v", got, want, cache.Stats())
		}
	}
}

func TestCacheSurvivesAFlood(t *testing.T) {
	const size, steady = 256 << 10, 20
	for name, repeats := range map[string]int{"EachInputOnce": 1, "EachInputTwice": 2} {
		t.Run(name, func(t *testing.T) {
			cache, input := NewCache(size), numbered(t, small)
			var programs [steady]*Program
			for i := range programs {
				programs[i] = mustGet(t, cache, input(i))
			}
			for i := range 5000 {
				for range repeats {
					mustGet(t, cache, input(1000+i))
				}
				if mustGet(t, cache, input(i%steady)) != programs[i%steady] {
					t.Fatalf("a program in steady use is evicted by input %d", i)
				}
				if stats := cache.Stats(); stats.Bytes > size {
					t.Fatalf("the cache is over its size: %+v", stats)
				}
			}
			mustGet(t, cache, input(999))
			if second, third := mustGet(t, cache, input(999)), mustGet(t, cache, input(999)); second != third {
				t.Error("a full cache does not take in a new input that comes back")
			}
		})
	}
}

func TestCacheServesWhatItCannotHold(t *testing.T) {
	cache := NewCache(100)
	for range 3 {
		mustGet(t, cache, numbered(t, small)(0))
	}
	if _, err := cache.Get("\x0a\xff", newBudget(t)); !errors.As(err, new(Problems)) || cache.Stats().Programs != 0 {
		t.Errorf("want Problems for malformed bytes and an empty cache, got %v and %+v", err, cache.Stats())
	}
}

func TestCacheUnderConcurrentEviction(t *testing.T) {
	cache, input := NewCache(32<<10), numbered(t, small)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 500 {
				n := (i/2*7 + caller) % 60
				if p, err := cache.Get(input(n), newBudget(t)); err != nil || p.Entries[0].Name != fmt.Sprintf("r%08d", n) {
					t.Errorf("input %d got another's program, or %v", n, err)
				}
			}
		})
	}
	callers.Wait()
	if cache.Stats().Evictions == 0 {
		t.Error("nothing was evicted")
	}
}

// TestCacheBytes holds the estimate to the heap, for inputs that are mostly one thing.
func TestCacheBytes(t *testing.T) {
	many := func(item string) string {
		items := make([]string, 30)
		for i := range items {
			items[i] = strings.ReplaceAll(item, "$", fmt.Sprint(i))
		}
		return strings.Join(items, ", ")
	}
	patches := func(patch string) string { return `resources: [{name: "r#", patches: [` + many(patch) + `]}]` }
	transforms := func(transform string) string { return patches(`{fromFieldPath: a, transforms: [` + transform + `]}`) }
	for name, template := range map[string]string{
		"Small":           small,
		"Entries":         `resources: [` + many(`{name: "r$#", dependsOn: [a, b, c]}`) + `]`,
		"Bases":           `resources: [{name: "r#", base: {kind: K, ` + many(`k$: {a: [1, b]}`) + `}}]`,
		"Paths":           patches(`{fromFieldPath: spec.a.b$, toFieldPath: spec.forProvider.c$}`),
		"Filters":         patches(`{fromFieldPath: "a[?(@.b==$)][?(@.c.d=='e')]"}`),
		"MalformedPaths":  patches(`{fromFieldPath: "a$.."}`),
		"Values":          patches(`{value: 1, default: 2, toFieldPath: a}`),
		"Combines":        patches(`{type: CombineFromComposite, toFieldPath: a, combine: {strategy: string, string: {fmt: "%s-%s"}, variables: [{fromFieldPath: a}, {fromFieldPath: b}]}}`),
		"Expressions":     patches(`{expression: "xr.a$ + 'x#' + environment.b", toFieldPath: a}`),
		"EqualConditions": patches(`{fromFieldPath: a, condition: xr.a}`),
		"Maps":            transforms(`{type: map, map: {` + many(`k$: v`) + `}}`),
		"Formats":         transforms(`{type: string, string: {fmt: "%s-%[1]q"}}`),
		"Regexps":         transforms(`{type: match, match: {patterns: [{type: regexp, regexp: "^a$-[a-z]+#", result: 1}]}}`),
		"Refusals":        patches(`{fromFeildPath: a, nonsense: 1}`),
	} {
		t.Run(name, func(t *testing.T) {
			input, cache := numbered(t, template), NewCache(1<<30)
			_, _ = cache.Get(input(0), newBudget(t)) // What is loaded once is no program's.
			before := heapBytes()
			for i := 1; cache.Stats().Bytes < 4<<20; i++ {
				_, _ = cache.Get(input(i), newBudget(t))
			}
			held := heapBytes() - before
			if ratio := float64(held) / float64(cache.Stats().Bytes); ratio > 1.25 || ratio < 0.25 {
				t.Errorf("the cache holds %.2f times the bytes that it counts", ratio)
			}
		})
	}
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The first only ages what is pooled.
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
