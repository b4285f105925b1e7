package program

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
)

// heavyInput is light to sort and heavy to compile.
func heavyInput(t testing.TB) string {
	return encode(t, casetest.Parse[object](`resources: [{name: r, patches: [`+strings.Repeat(`{fromFieldPath: a}, `, 3000)+`]}]`))
}

// A request calls Get in a synctest bubble, and stops where it asks to be heavy until it is given an answer.
type request struct {
	cancel  context.CancelFunc
	allow   chan bool
	done    bool
	program *Program
	err     error
}

func begin(t *testing.T, cache *Cache, input string) *request {
	ctx, cancel := context.WithCancel(t.Context())
	r, budget := &request{cancel: cancel, allow: make(chan bool)}, limit.NewBudget(ctx, 0)
	budget.AskBeforeHeavy(func() bool { return <-r.allow })
	go func() {
		r.program, r.err = cache.Get(input, &budget)
		r.done = true
	}()
	synctest.Wait()
	return r
}

// answer deadlocks the bubble, which fails the test, unless the request asks to be heavy.
func (r *request) answer(allow bool) {
	r.allow <- allow
	synctest.Wait()
}

func TestAnInterruptedCompileIsNotSharedOrCached(t *testing.T) {
	for name, tc := range map[string]struct {
		interrupt func(*request)
		want      error
	}{
		"Busy":      {func(r *request) { r.answer(false) }, limit.ErrBusy},
		"Cancelled": {func(r *request) { r.cancel(); r.answer(true) }, context.Canceled},
	} {
		t.Run(name, func(t *testing.T) {
			input := heavyInput(t)
			synctest.Test(t, func(t *testing.T) {
				cache := NewCache(DefaultCacheBytes)
				first, second := begin(t, cache, input), begin(t, cache, input)
				tc.interrupt(first)
				if !errors.Is(first.err, tc.want) || cache.Stats().Programs != 0 || second.done {
					t.Fatalf("want %v and the other request to go on, got %v, %v and %+v", tc.want, first.err, second.err, cache.Stats())
				}
				second.answer(true)
				if second.err != nil || second.program != mustGet(t, cache, input) {
					t.Errorf("want the request that waited to compile the input for all, got %v", second.err)
				}
			})
		})
	}
}

func TestConcurrentMissesCompileOnce(t *testing.T) {
	input := heavyInput(t)
	synctest.Test(t, func(t *testing.T) {
		cache := NewCache(0) // So that no request can hit.
		first, leaver, waiter := begin(t, cache, input), begin(t, cache, input), begin(t, cache, input)
		leaver.cancel()
		synctest.Wait()
		if !errors.Is(leaver.err, context.Canceled) {
			t.Errorf("want a request to stop waiting when it is cancelled, got %v", leaver.err)
		}

		first.answer(true)
		waiter.answer(true)
		if stats := cache.Stats(); first.program == nil || waiter.program != first.program || stats.Misses != 1 {
			t.Errorf("want one program for both, got the errors %v and %v, and %+v", first.err, waiter.err, stats)
		}
	})
}

func TestWaitingForAHeavyCompileIsHeavy(t *testing.T) {
	input := heavyInput(t)
	synctest.Test(t, func(t *testing.T) {
		cache := NewCache(DefaultCacheBytes)
		first, waiter := begin(t, cache, input), begin(t, cache, input)
		first.answer(true)
		waiter.answer(false)
		if first.err != nil || !errors.Is(waiter.err, limit.ErrBusy) {
			t.Errorf("want a program and a busy request, got %v and %v", first.err, waiter.err)
		}
	})
}

func TestAPanicLeavesNoRequestWaiting(t *testing.T) {
	input := heavyInput(t)
	synctest.Test(t, func(t *testing.T) {
		cache, budget := NewCache(DefaultCacheBytes), newBudget(t)
		budget.AskBeforeHeavy(func() bool { panic("a bug") })
		func() {
			defer func() { _ = recover() }()
			_, _ = cache.Get(input, budget)
		}()
		mustGet(t, cache, input)
	})
}

func TestCompilingCostsTheRequestNothing(t *testing.T) {
	cache, input := NewCache(DefaultCacheBytes), heavyInput(t)
	for _, lookUp := range []string{"miss", "hit"} {
		budget := newBudget(t)
		_, err := cache.Get(input, budget)
		if err = errors.Join(err, budget.Spend(limit.Work/1000*999)); err != nil {
			t.Errorf("after a %s: %v", lookUp, err)
		}
	}
}

func TestSortingALargeInputIsHeavy(t *testing.T) {
	cache, budget := NewCache(DefaultCacheBytes), newBudget(t)
	budget.AskBeforeHeavy(func() bool { return false })
	_, err := cache.Get(encode(t, object{"a": strings.Repeat("a", 2<<20)}), budget)
	if !errors.Is(err, limit.ErrBusy) || cache.Stats().Misses != 0 {
		t.Errorf("want it busy before it is looked up, got %v and %+v", err, cache.Stats())
	}
}

func TestAnInputThatIsTooLargeIsRejectedUnread(t *testing.T) {
	input := encode(t, object{"a": strings.Repeat("a", limit.InputBytes)})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, fromCache := NewCache(0).Get(input, newBudget(t))
	_, fromCompile := Compile(input)
	runtime.ReadMemStats(&after)

	want := fmt.Sprintf("invalid input: input: limit exceeded: the input has %d bytes, and may have 12582912", len(input))
	for _, err := range []error{fromCache, fromCompile} {
		if fmt.Sprint(err) != want {
			t.Errorf("want %q, got %.200v", want, err)
		}
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("rejecting it allocated %d bytes", allocated)
	}
}
