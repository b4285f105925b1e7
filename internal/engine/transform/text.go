package transform

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// What it costs to replace one piece of a text, and to make an item of one.
const (
	replaceCost = 25
	itemCost    = 250
)

// TrimPrefix removes a prefix, if the input has it.
func TrimPrefix(prefix string) Func {
	return mapText(func(text string) string { return strings.TrimPrefix(text, prefix) })
}

// TrimSuffix removes a suffix, if the input has it.
func TrimSuffix(suffix string) Func {
	return mapText(func(text string) string { return strings.TrimSuffix(text, suffix) })
}

// Regexp gives a group of the first match.
func Regexp(re *limit.Regexp, group int) Func {
	return onText(func(text string, budget *limit.Budget) (string, error) {
		if group > re.NumSubexp() {
			return "", fmt.Errorf("%q has no group %d", re, group)
		}
		if err := budget.Spend(re.Cost(len(text))); err != nil {
			return "", err
		}
		groups := re.FindStringSubmatch(text)
		if groups == nil {
			return "", fmt.Errorf("%s does not match %q", value.NewString(text), re)
		}
		return groups[group], nil
	})
}

// Replace replaces each occurrence of a text, which is not empty.
func Replace(search, replacement string) Func {
	return onText(func(text string, budget *limit.Budget) (string, error) {
		count, err := occurrences(text, search, budget)
		if err = cmp.Or(err, admitText(len(text)+count*(len(replacement)-len(search)), budget), budget.Spend(count*replaceCost)); err != nil {
			return "", err
		}
		return strings.Replace(text, search, replacement, count), nil
	})
}

// occurrences charges for two searches, in which Go may compare all of a long text at every sixteenth byte.
func occurrences(text, search string, budget *limit.Budget) (int, error) {
	if err := budget.Spend(len(text) * len(search) / 256); err != nil {
		return 0, err
	}
	return strings.Count(text, search), nil
}

// Join makes one text of a list.
func Join(separator string) Func {
	return func(in value.Value, budget *limit.Budget) (value.Value, error) {
		if in.Kind() != value.List {
			return value.Value{}, fmt.Errorf("cannot join %s, which is not a list", in)
		}
		var joined []byte
		for i, item := range in.Items() {
			if i > 0 {
				joined = append(joined, separator...)
			}
			text, err := textOf(item, budget)
			if err = cmp.Or(err, budget.Fits(len(joined)+len(text))); err != nil {
				return value.Value{}, err
			}
			joined = append(joined, text...)
		}
		return value.NewString(wire.UnsafeString(joined)), admitText(len(joined), budget)
	}
}

// Split makes a list of a text.
func Split(separator string) Func {
	return func(in value.Value, budget *limit.Budget) (value.Value, error) {
		const itemOverhead = 4 // The least that an item takes on the wire.
		text, err := textOf(in, budget)
		if err != nil {
			return value.Value{}, err
		}
		count, err := occurrences(text, separator, budget)
		if err = cmp.Or(err, budget.Fits(count*itemOverhead), budget.Spend(count*itemCost)); err != nil {
			return value.Value{}, err
		}
		items := make([]value.Value, 0, count+1)
		for piece := range strings.SplitSeq(text, separator) {
			items = append(items, value.NewString(piece))
		}
		return value.NewList(items...), nil
	}
}

// HashSuffixLength is the length of "-" and the digits that end a text which Shorten has cut.
const HashSuffixLength = 9

// Truncate is Shorten as a transform.
func Truncate(length int, hash bool) Func {
	return mapText(func(text string) string { return Shorten(text, length, hash) })
}

// Shorten cuts a text to a number of characters. With hash, the last HashSuffixLength of them tell apart the texts
// that were cut.
func Shorten(text string, length int, hash bool) string {
	switch {
	case len(text) <= length || utf8.RuneCountInString(text) <= length:
		return text
	case hash:
		return Shorten(text, length-HashSuffixLength, false) + "-" + ShortHash(text)
	}
	end := 0
	for range length {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	return text[:end]
}

// CutHash returns a text without the "-" and ShortHash that end it, and whether they do.
func CutHash(text string) (before string, found bool) {
	cut := max(len(text)-HashSuffixLength, 0)
	hash, dashed := strings.CutPrefix(text[cut:], "-")
	return text[:cut], dashed && strings.Trim(hash, "0123456789abcdef") == ""
}
