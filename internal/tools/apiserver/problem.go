package apiserver

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Problem is one reason to refuse a write.
type Problem struct {
	// Path is the field at fault, which may be a missing one. It is empty for
	// the object as a whole.
	Path value.Path
	// Message is in the API server's words.
	Message string
	// QuotesNoValue says that Message is safe to show even if the field is secret.
	QuotesNoValue bool
}

func fieldProblems(u *unstructured.Unstructured, errs field.ErrorList) []Problem {
	root := (*field.Path)(nil).String()
	problems := make([]Problem, 0, len(errs))
	for _, err := range errs {
		switch {
		case err.Field != root:
			problems = append(problems, Problem{locate(u.Object, err.Field), err.ErrorBody(), err.Type == field.ErrorTypeRequired && err.Detail == ""})
		case err.BadValue != nil: // Else it only says that other errors kept the rules from running.
			problems = append(problems, Problem{Message: err.ErrorBody()})
		}
	}
	return problems
}

func sorted(problems []Problem) []Problem {
	compare := func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.Path.String(), b.Path.String()), strings.Compare(a.Message, b.Message))
	}
	slices.SortFunc(problems, compare)
	return slices.CompactFunc(problems, func(a, b Problem) bool { return compare(a, b) == 0 })
}

// locate turns a path as one of the server's validators prints it into a real
// one. They do not escape dots in keys, so it takes the object to tell where a
// key ends. It stops at a list item that is named by its key or value.
func locate(v any, text string) value.Path {
	var path value.Path
	for text != "" {
		text = strings.TrimPrefix(text, ".")
		if list, ok := v.([]any); ok {
			digits, rest, _ := strings.Cut(strings.TrimPrefix(text, "["), "]")
			i, err := strconv.ParseUint(digits, 10, 32)
			if err != nil || i >= uint64(len(list)) {
				break
			}
			path, v, text = append(path, value.Segment{Type: value.SegmentIndex, Index: uint32(i)}), list[i], rest
			continue
		}
		obj, _ := v.(map[string]any)
		key, rest := cutKey(obj, text)
		path, v, text = append(path, value.Segment{Field: key}), obj[key], rest
	}
	return path
}

// cutKey takes the longest key of obj from the start of text, bare or in
// brackets. If there is none, the field is a missing one and ends at a dot.
func cutKey(obj map[string]any, text string) (key, rest string) {
	inner, bracketed := strings.CutPrefix(text, "[")
	for end := len(inner); end > 0; end-- {
		if end < len(inner) && !strings.ContainsRune(".[]", rune(inner[end])) {
			continue
		}
		if _, ok := obj[inner[:end]]; ok {
			return inner[:end], strings.TrimPrefix(inner[end:], "]")
		}
	}
	if bracketed {
		key, rest, _ = strings.Cut(inner, "]")
		return key, rest
	}
	key, rest, _ = strings.Cut(text, ".")
	return key, rest
}
