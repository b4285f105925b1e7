package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A SegmentType says how a segment picks from a container.
type SegmentType uint8

// The types of segment.
const (
	SegmentField SegmentType = iota
	SegmentIndex
	// SegmentWildcard is [*].
	SegmentWildcard
	// SegmentFilter is [?(@.FIELD==LITERAL)].
	SegmentFilter
)

// A Segment is one step of a path.
type Segment struct {
	Field string
	// Filter is set on a filter, and on an index that Expand made of one.
	Filter *Filter
	Index  uint32
	Type   SegmentType
}

// A Filter picks the items of a list that have a value at a path.
type Filter struct {
	Path   Path
	Equals Value
}

func (f *Filter) matches(item Value) bool {
	v, err := item.Get(f.Path)
	return err == nil && Equal(v, f.Equals)
}

// A Path is a parsed field path.
type Path []Segment

// Fields returns the path through these keys.
func Fields(keys ...string) Path {
	p := make(Path, len(keys))
	for i, key := range keys {
		p[i].Field = key
	}
	return p
}

// IsPlain reports whether the path has no wildcard and no filter.
func (p Path) IsPlain() bool {
	for i := range p {
		if p[i].Type > SegmentIndex {
			return false
		}
	}
	return true
}

// PlainPrefix returns the path as far as its first wildcard or filter.
func (p Path) PlainPrefix() Path { return p[:p.next(0, (*Segment).scans)] }

// HasPrefix reports whether a plain path is prefix, or lies under it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, sameStep)
}

// Overlaps reports whether one path could lead through the other. A wildcard or a filter could pick anything.
func (p Path) Overlaps(q Path) bool {
	n := min(len(p), len(q))
	return slices.EqualFunc(p[:n], q[:n], func(a, b Segment) bool { return a.scans() || b.scans() || sameStep(a, b) })
}

// sameStep ignores the filter that an index may have been made of.
func sameStep(a, b Segment) bool { return a.Type == b.Type && a.Field == b.Field && a.Index == b.Index }

// operators are the characters that a key of a filter may have only in brackets. Elsewhere they are a sign of a richer
// syntax than filters have.
const operators = " \t\r\n!&()<=>@|"

// String returns the path in the syntax that ParsePath reads.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.Type == SegmentIndex:
			fmt.Fprintf(&b, "[%d]", s.Index)
		case s.Type == SegmentWildcard:
			b.WriteString("[*]")
		case s.Type == SegmentFilter:
			literal, _ := s.Filter.Equals.JSON() // It is a finite scalar.
			fmt.Fprintf(&b, "[?(@.%s==%s)]", s.Filter.Path, literal)
		case s.Field == "" || strings.ContainsAny(s.Field, operators):
			fmt.Fprintf(&b, "['%s']", s.Field)
		case strings.ContainsAny(s.Field, ".[]"):
			fmt.Fprintf(&b, "[%s]", s.Field)
		case i > 0:
			b.WriteString("." + s.Field)
		default:
			b.WriteString(s.Field)
		}
	}
	return b.String()
}

// ParsePath reads the syntax of crossplane-runtime's fieldpath, and filters. That package's own parser starts a
// goroutine for each path, and cannot tell [*] from the key ['*'].
func ParsePath(text string) (Path, error) {
	p := make(Path, 0, strings.Count(text, ".")+strings.Count(text, "[")+1)
	for at := 0; at < len(text); {
		switch text[at] {
		case ']':
			return nil, unexpected(text, at)
		case '.':
			if at == 0 || at == len(text)-1 {
				return nil, unexpected(text, at)
			}
			if at++; text[at] == '.' || text[at] == '[' {
				return nil, unexpected(text, at)
			}
		case '[':
			s, end, err := parseBrackets(text, at)
			if err != nil {
				return nil, err
			}
			p, at = append(p, s), end
		default:
			end := at
			for end < len(text) && text[end] != '.' && text[end] != '[' && text[end] != ']' {
				end++
			}
			p, at = append(p, Segment{Field: unquote(text[at:end])}), end
		}
	}
	return p, nil
}

func unexpected(text string, at int) error {
	return fmt.Errorf("unexpected %q at position %d", text[at], at)
}

func unquote(key string) string { return strings.Trim(key, `'"`) }

func parseBrackets(text string, at int) (s Segment, end int, err error) {
	if strings.HasPrefix(text[at:], "[?(") {
		f, rest, err := parseFilter(text[at+len("[?("):])
		if err != nil {
			return s, 0, fmt.Errorf("the filter at position %d is not [?(@.FIELD==LITERAL)]: %w", at, err)
		}
		return Segment{Type: SegmentFilter, Filter: f}, len(text) - len(rest), nil
	}
	inside, _, closed := strings.Cut(text[at+1:], "]")
	end = at + len(inside) + 2
	switch nested := strings.IndexByte(inside, '['); {
	case !closed:
		return s, 0, fmt.Errorf("unterminated '[' at position %d", at)
	case inside == "" || nested >= 0:
		return s, 0, unexpected(text, at+1+max(nested, 0))
	case inside == "*":
		return Segment{Type: SegmentWildcard}, end, nil
	}
	if index, err := strconv.ParseUint(inside, 10, 32); err == nil {
		return Segment{Type: SegmentIndex, Index: uint32(index)}, end, nil
	}
	return Segment{Field: unquote(inside)}, end, nil
}

// parseFilter reads what follows "[?(", and returns what follows the closing ")]".
func parseFilter(text string) (*Filter, string, error) {
	field, text, found := strings.Cut(text, "==")
	field, rooted := strings.CutPrefix(strings.Trim(field, " "), "@")
	if !found || !rooted || strings.Contains(field, "[?(") || hasOperator(field) {
		return nil, "", errors.New("it must compare a field of @ with ==")
	}
	path, err := ParsePath(strings.TrimPrefix(field, "."))
	if err != nil || len(path) == 0 || !path.IsPlain() {
		return nil, "", errors.New("FIELD must be a plain field path")
	}
	literal, text, err := parseLiteral(strings.TrimLeft(text, " "))
	if err != nil {
		return nil, "", err
	}
	text, closed := strings.CutPrefix(strings.TrimLeft(text, " "), ")]")
	if !closed {
		return nil, "", errors.New(`")]" must follow the literal`)
	}
	return &Filter{Path: path, Equals: literal}, text, nil
}

func hasOperator(field string) bool {
	for field != "" {
		bare, rest, _ := strings.Cut(field, "[")
		if strings.ContainsAny(bare, operators) {
			return true
		}
		_, field, _ = strings.Cut(rest, "]")
	}
	return false
}

func parseLiteral(text string) (Value, string, error) {
	if quoted, ok := strings.CutPrefix(text, "'"); ok {
		if literal, rest, closed := strings.Cut(quoted, "'"); closed {
			return NewString(literal), rest, nil
		}
	}
	var decoded any
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&decoded) == nil {
		if v, err := FromInterface(decoded); err == nil && !v.IsContainer() {
			return v, text[decoder.InputOffset():], nil
		}
	}
	return Value{}, "", errors.New("LITERAL must be a quoted string, a number or a boolean")
}
