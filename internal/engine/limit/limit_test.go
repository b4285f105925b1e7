package limit_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

func TestBudget(t *testing.T) {
	for _, tc := range []struct {
		reason  string
		charges []int
		want    error
	}{
		{"all of it may be spent", []int{1, limit.Work - 1, 0}, nil},
		{"but no more", []int{limit.Work - 1, 1, 1}, limit.ErrExceeded},
		{"it stays spent", []int{limit.Work + 1, 0}, limit.ErrExceeded},
		{"charges do not overflow", []int{math.MaxInt, math.MaxInt, 2}, limit.ErrExceeded},
	} {
		budget := limit.NewBudget(t.Context(), 0)
		var err error
		for _, units := range tc.charges {
			err = budget.Spend(units)
		}
		if !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.reason, err, tc.want)
		}
	}
}

func TestBudgetEndsSoonAfterItsRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	budget := limit.NewBudget(ctx, 0)
	before := budget.Spend(1)
	cancel()
	after, later := budget.Spend(limit.Work/100), budget.Spend(0)
	if before != nil || !errors.Is(after, context.Canceled) || !errors.Is(later, context.Canceled) {
		t.Errorf("got %v, then %v and %v", before, after, later)
	}
}

func TestBounds(t *testing.T) {
	fits := func(maxBytes, bytes int) error { return new(limit.NewBudget(t.Context(), maxBytes)).Fits(bytes) }
	compiles := func(pattern string) error { _, err := limit.CompileRegexp(pattern); return err }
	for _, tc := range []struct {
		reason       string
		within, past error
	}{
		{"a value by default", fits(0, limit.DefaultResponseBytes), fits(0, limit.DefaultResponseBytes+1)},
		{"a value", fits(10, 10), fits(10, 11)},
		{"an exponent", limit.CheckQuantity("1e1000"), limit.CheckQuantity("1E+1001")},
		{"a negative exponent", limit.CheckQuantity("1e-1000"), limit.CheckQuantity("1e-1001")},
		{"an exponent that is out of range", limit.CheckQuantity("1Ei"), limit.CheckQuantity("1e99999999999999999999")},
		{"digits", limit.CheckQuantity(strings.Repeat("9", 1000)), limit.CheckQuantity(strings.Repeat("9", 1001))},
		{"a pattern", compiles(strings.Repeat("a", limit.RegexpSize)), compiles(strings.Repeat("a", limit.RegexpSize+1))},
		{"its repeats", compiles("[a-z]{1,1000}"), compiles(strings.Repeat("[a-z]{1000}", 21))},
		{"its groups", compiles(strings.Repeat("(a?)", 100)), compiles(strings.Repeat("(a?)", 4000))},
	} {
		if tc.within != nil || !errors.Is(tc.past, limit.ErrExceeded) {
			t.Errorf("%s: got %v within the limit, and %v past it", tc.reason, tc.within, tc.past)
		}
	}
}
