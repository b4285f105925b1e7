package state

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// This file walks JSON that is known to be valid and compact, so it checks nothing, and strings share its memory.

// decode returns the value that s starts with, and what follows it.
func decode(s string) (value any, rest string) {
	switch s[0] {
	case '{':
		object := map[string]any{}
		for s = s[1:]; s[0] != '}'; s = strings.TrimPrefix(s, ",") {
			n := stringLength(s)
			key := unquote(s[:n])
			object[key], s = decode(s[n+1:])
		}
		return object, s[1:]
	case '[':
		list := []any{}
		for s = s[1:]; s[0] != ']'; s = strings.TrimPrefix(s, ",") {
			value, s = decode(s)
			list = append(list, value)
		}
		return list, s[1:]
	case '"':
		n := stringLength(s)
		return unquote(s[:n]), s[n:]
	case 't':
		return true, s[len("true"):]
	case 'f':
		return false, s[len("false"):]
	case 'n':
		return nil, s[len("null"):]
	}
	n := valueLength(s)
	if i, err := strconv.ParseInt(s[:n], 10, 64); err == nil {
		return i, s[n:]
	}
	if f, err := strconv.ParseFloat(s[:n], 64); err == nil {
		return manifest.Number(f), s[n:]
	}
	return s[:n], s[n:] // No float64 holds it, and YAML makes a string of such a number too.
}

// unquote returns the text of a string, and "" for any other value.
func unquote(s string) string {
	if !strings.HasPrefix(s, `"`) {
		return ""
	}
	if strings.IndexByte(s, '\\') < 0 && utf8.ValidString(s) {
		return s[1 : len(s)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(s), &text)
	return text
}

// stringLength returns the length of the string that s starts with, quotes included.
func stringLength(s string) int {
	i := 1
	for ; s[i] != '"'; i++ {
		if s[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// valueLength returns the length of the value that s starts with.
func valueLength(s string) int {
	depth := 0
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '"':
			i += stringLength(s[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return len(s)
}

// members yields the keys of an object with the JSON of their values, and nothing for any other value.
func members(object string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		s, ok := strings.CutPrefix(object, "{")
		for ok && s[0] != '}' {
			colon := stringLength(s)
			end := colon + 1 + valueLength(s[colon+1:])
			ok = yield(unquote(s[:colon]), s[colon+1:end])
			s = strings.TrimPrefix(s[end:], ",")
		}
	}
}

// member returns the JSON of an object's value for a key, or "".
func member(object, key string) (value string) {
	for k, v := range members(object) {
		if k == key {
			value = v
		}
	}
	return value
}

// elements returns the JSON of each value in an array, and nil for any other value.
func elements(array string) (values []string) {
	s, ok := strings.CutPrefix(array, "[")
	for ok && s[0] != ']' {
		n := valueLength(s)
		values, s = append(values, s[:n]), strings.TrimPrefix(s[n:], ",")
	}
	return values
}
