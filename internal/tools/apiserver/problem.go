package apiserver

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	smdvalue "sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Problem is one reason to reject a write.
type Problem struct {
	// Path is the field at fault, which may be a missing one. It is empty for
	// the object as a whole.
	Path value.Path
	// Message is in the API server's words.
	Message string
	// QuotesNoValue says that Message is safe to show even if the field is secret.
	QuotesNoValue bool
	// Malformed says that server-side apply cannot read the write, so that it never comes to be validated.
	Malformed bool
}

const notDeclared = "field not declared in schema"

func undeclared(path value.Path) Problem {
	return Problem{Path: path, Message: notDeclared, QuotesNoValue: true, Malformed: true}
}

// mergeProblems returns the problems in a type converter's error, which may be nil.
func mergeProblems(u *unstructured.Unstructured, err error) (problems []Problem) {
	errs, ok := errors.AsType[typed.ValidationErrors](err)
	if err != nil && !ok {
		return []Problem{{Message: err.Error(), Malformed: true}}
	}
	for _, err := range errs {
		problems = append(problems, Problem{Path: locate(u.Object, err.Path), Message: err.ErrorMessage, Malformed: true})
	}
	return problems
}

func fieldProblems(u *unstructured.Unstructured, errs field.ErrorList) []Problem {
	root := (*field.Path)(nil).String()
	problems := make([]Problem, 0, len(errs))
	for _, err := range errs {
		switch {
		case err.Field != root:
			problems = append(problems, Problem{Path: locate(u.Object, err.Field), Message: err.ErrorBody(), QuotesNoValue: err.Type == field.ErrorTypeRequired && err.Detail == ""})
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
// key ends. It stops at a list item that it cannot find.
func locate(v any, text string) value.Path {
	var path value.Path
	for text != "" {
		text = strings.TrimPrefix(text, ".")
		if list, ok := v.([]any); ok {
			selector, rest, _ := strings.Cut(strings.TrimPrefix(text, "["), "]")
			i, err := strconv.Atoi(selector)
			if err != nil {
				i = slices.IndexFunc(list, func(item any) bool { return hasKeys(item, selector) })
			}
			if i < 0 || i >= len(list) {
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

// hasKeys reports whether a list's item has keys such as port=80,protocol="TCP". One that it lacks may be a default.
func hasKeys(item any, keys string) (found bool) {
	fields, _ := item.(map[string]any)
	for pair := range strings.SplitSeq(keys, ",") {
		key, want, _ := strings.Cut(pair, "=")
		if v, ok := fields[key]; ok {
			if found = smdvalue.ToString(smdvalue.NewValueInterface(v)) == want; !found {
				break
			}
		}
	}
	return found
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
