package state

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// A block turns YAML as kubectl lays it out into JSON, many times faster than the library. It follows the indentation
// and converts short, simple scalars. It leaves each other scalar to the library, and gives up on any other layout.
type block struct {
	// text starts at the current line, and ends with a line feed.
	text string
	json []byte
}

func blockToJSON(text string) (json string, ok bool) {
	for _, special := range []string{"\t", "\r", "\u0085", "\u2028", "\u2029", "\ufeff"} { // These may count as layout.
		if strings.Contains(text, special) {
			return "", false
		}
	}
	b := &block{text: text, json: make([]byte, 0, len(text))}
	if !strings.HasSuffix(text, "\n") || b.indent() != 0 || !b.mapping(0) || b.text != "" {
		return "", false
	}
	return string(b.json), true
}

// indent is that of the current line, or -1 at the end.
func (b *block) indent() int {
	for i := range len(b.text) {
		if b.text[i] != ' ' {
			return i
		}
	}
	return -1
}

// mapping converts the entries whose keys are at a column. The first may follow a dash.
func (b *block) mapping(column int) bool {
	for separator := byte('{'); separator == '{' || b.indent() == column; separator = ',' {
		key := plainKey(b.text[column:])
		if key == "" {
			return false
		}
		b.json = appendQuoted(append(b.json, separator), key)
		b.json = append(b.json, ':')
		var ok bool
		start := column + len(key) + len(": ")
		if b.text[start-1] == '\n' {
			b.text = b.text[start:]
			ok = b.nested(column)
		} else {
			ok = b.scalar(column, start)
		}
		if !ok {
			return false
		}
	}
	b.json = append(b.json, '}')
	return true
}

// nested converts the value on the lines below a key at a column.
func (b *block) nested(column int) bool {
	switch indent := b.indent(); {
	case indent >= column && strings.HasPrefix(b.text[indent:], "- "):
		return b.sequence(indent)
	case indent > column:
		return b.mapping(indent)
	}
	b.json = append(b.json, "null"...)
	return true
}

func (b *block) sequence(column int) bool {
	start := column + len("- ")
	for separator := byte('['); b.indent() == column && strings.HasPrefix(b.text[column:], "- "); separator = ',' {
		b.json = append(b.json, separator)
		if plainKey(b.text[start:]) != "" {
			if !b.mapping(start) {
				return false
			}
		} else if !b.scalar(column, start) {
			return false
		}
	}
	b.json = append(b.json, ']')
	return true
}

// scalar converts the value at start, which belongs to a key or a dash at a column.
func (b *block) scalar(column, start int) bool {
	entry := b.text
	value, rest, _ := strings.Cut(entry[start:], "\n")
	b.text = rest
	for i := b.indent(); i > column || i >= 0 && b.text[i] == '\n'; i = b.indent() {
		_, b.text, _ = strings.Cut(b.text, "\n")
	}
	if len(b.text) == len(rest) && b.simple(value) {
		return true
	}
	data, err := yaml.YAMLToJSON([]byte(strings.Repeat(" ", column) + entry[column:len(entry)-len(b.text)]))
	if err != nil {
		return false
	}
	json := string(data)
	from := len("[")
	if json[0] == '{' {
		from += stringLength(json[1:]) + len(":")
	}
	b.json = append(b.json, json[from:len(json)-1]...)
	return true
}

// simple converts a value of one line, if its meaning is beyond doubt.
func (b *block) simple(s string) bool {
	if s == "" || strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return false
	}
	switch last := len(s) - 1; {
	case s == "{}", s == "[]", s == "true", s == "false", s == "null", s == "0",
		len(s) <= 18 && s[0] != '0' && strings.TrimLeft(s, "0123456789") == "":
		b.json = append(b.json, s...)
	case (s[0] == '"' || s[0] == '\'') && strings.IndexByte(s[1:], s[0]) == last-1 && last > 0 && !strings.Contains(s, `\`):
		b.json = appendQuoted(b.json, s[1:last])
	case isText(s) && s[last] != ' ' && s[last] != ':' && !strings.Contains(s, ": ") && !strings.Contains(s, " #"):
		b.json = appendQuoted(b.json, s)
	default:
		return false
	}
	return true
}

// plainKey returns the key that a line starts with, if that is plain text with no spaces.
func plainKey(line string) string {
	n := 0
	for line[n] > ' ' && line[n] <= '~' {
		n++
	}
	const longest = 1000 // YAML allows 1,024.
	if n < 2 || n > longest || line[n-1] != ':' || line[n] != ' ' && line[n] != '\n' || !isText(line[:n-1]) {
		return ""
	}
	return line[:n-1]
}

var keywords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

// isText reports whether a plain scalar is certain to be a string.
func isText(s string) bool {
	switch c := s[0]; {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		return len(s) > len("false") || !slices.Contains(keywords, strings.ToLower(s))
	case '0' <= c && c <= '9': // A UID or an address.
		return strings.Count(s, "-") > 1 || strings.Count(s, ".") > 1
	}
	return s == "." || s[0] == '/'
}

// appendQuoted takes printable ASCII.
func appendQuoted(json []byte, s string) []byte {
	json = append(json, '"')
	for i := range len(s) {
		if s[i] == '"' || s[i] == '\\' {
			json = append(json, '\\')
		}
		json = append(json, s[i])
	}
	return append(json, '"')
}
