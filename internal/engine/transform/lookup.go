package transform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Map gives the value of the pair whose key is the input. The pairs are in key order.
func Map(pairs []value.Member) Func {
	return func(in value.Value, _ *limit.Budget) (value.Value, error) {
		if in.IsContainer() {
			return value.Value{}, fmt.Errorf("cannot use %s as a map key", in.Kind())
		}
		key := in.Text()
		at, found := slices.BinarySearchFunc(pairs, key, func(m value.Member, key string) int { return strings.Compare(m.Key, key) })
		if found {
			return pairs[at].Value, nil
		}
		keys := make([]string, len(pairs))
		for i, pair := range pairs {
			keys[i] = pair.Key
		}
		return value.Value{}, fmt.Errorf("the map has no key %s; its keys are %s", value.NewString(key), spelling.List(keys))
	}
}

// A Pattern is one case of Match. Without a Regexp, the input must equal Literal.
type Pattern struct {
	Literal string
	Regexp  *limit.Regexp
	Result  value.Value
}

// Match gives the result of the first pattern that the input matches, else the input if toInput, else the fallback,
// else null.
func Match(patterns []Pattern, fallback value.Value, toInput bool) Func {
	return func(in value.Value, budget *limit.Budget) (value.Value, error) {
		if in.IsContainer() {
			return value.Value{}, fmt.Errorf("cannot match %s", in.Kind())
		}
		text := in.Text()
		for i := range patterns {
			if matched, err := patterns[i].matches(text, budget); matched || err != nil {
				return patterns[i].Result, err
			}
		}
		switch {
		case toInput && fallback.Exists():
			return value.Value{}, errors.New("no pattern matches, and both fallbackTo: Input and a fallbackValue are set; remove one")
		case toInput:
			return in, nil
		case fallback.Exists():
			return fallback, nil
		}
		return value.NewNull(), nil
	}
}

func (p *Pattern) matches(text string, budget *limit.Budget) (bool, error) {
	if p.Regexp == nil {
		return text == p.Literal, budget.Spend(10 + len(p.Literal)/16)
	}
	if err := budget.Spend(p.Regexp.Cost(len(text))); err != nil {
		return false, err
	}
	return p.Regexp.MatchString(text), nil
}
