package state

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

// A yamlCutter collects the lines of one YAML document. Once that is large, it hands over each item of its list.
type yamlCutter struct {
	*cutter

	document *piece
	// text is the document, less the items that were handed over. Those were at the offset gap, and had gapLines.
	text          []byte
	gap, gapLines int
	// seen has a bit for each of listKeys that the document has.
	seen int
	// uncut says that its items depend on each other.
	uncut bool

	// inItems says that the lines are under the key items. Its entries have dashes at indent, and those that are still
	// in text start at the offsets in starts, on the lines of waiting.
	inItems bool
	indent  int
	starts  []int
	waiting []*piece
}

// listKeys occur once in a document. One that comes again starts the output of another run of kubectl.
var listKeys = [...]string{"apiVersion:", "kind:", "items:"}

const itemsKey = "items:\n"

func (c *cutter) cutYAML() error {
	y := &yamlCutter{cutter: c, document: c.here()}
	for {
		ahead, err := c.in.Peek(len("apiVersion: "))
		if ignoreEOF(err) != nil {
			return err
		}
		if len(ahead) == 0 || y.startsAnother(ahead) {
			break
		}
		start := len(y.text)
		if err := y.readLine(); err != nil {
			return err
		}
		line := y.text[start:]
		c.line++
		if isSeparator(line) {
			y.text = y.text[:start]
			break
		}
		y.place(start)
	}
	y.endItems(len(y.text))
	c.documents = append(c.documents, y.document)
	c.parse(y.document, func() (string, error) {
		return yamlToJSON(y.text, *y.document, func(line int) int {
			if line > bytes.Count(y.text[:y.gap], newline) {
				line += y.gapLines
			}
			return line - 1
		})
	})
	return nil
}

// startsAnother reports whether the line ahead belongs to the next document, and notes its key if not.
func (y *yamlCutter) startsAnother(ahead []byte) bool {
	if ahead[0] == ' ' {
		return false
	}
	for i, key := range listKeys {
		if rest, ok := bytes.CutPrefix(ahead, []byte(key)); ok && startsBlank(rest) {
			again := y.seen&(1<<i) != 0
			y.seen |= 1 << i
			return again
		}
	}
	return ahead[0] == '{' && y.seen != 0
}

// readLine adds a line to the text, and ends it as kubectl does.
func (y *yamlCutter) readLine() error {
	start := len(y.text)
	for {
		part, err := y.in.ReadSlice('\n')
		y.text = append(y.text, part...)
		if len(y.text) > y.limits.item {
			if len(y.waiting) > 0 && !y.uncut {
				return y.overLimit(y.waiting[0])
			}
			return y.overLimit(y.document)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line := bytes.TrimSuffix(bytes.TrimSuffix(y.text[start:], newline), []byte("\r"))
		if bytes.IndexByte(line, '\r') >= 0 && bytes.IndexByte(line, 0) < 0 { // The parser would end a line here, unseen by us.
			return y.here().errorf("the line has a carriage return with no line feed; save the file with LF or CRLF line ends")
		}
		y.text = append(y.text[:start+len(line)], '\n')
		return ignoreEOF(err)
	}
}

func startsBlank(text []byte) bool {
	return len(text) == 0 || strings.IndexByte(whitespace, text[0]) >= 0
}

func isComment(text []byte) bool {
	text = bytes.TrimLeft(text, whitespace)
	return len(text) == 0 || text[0] == '#'
}

func isSeparator(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) && isComment(line[3:])
}

// place notes what the last line, which is at an offset, means for the list.
func (y *yamlCutter) place(start int) {
	line := y.text[start:]
	if !y.inItems {
		y.inItems = string(line) == itemsKey
		return
	}
	indent := 0
	for line[indent] == ' ' {
		indent++
	}
	first := len(y.starts) == 0
	switch {
	case !first && indent > y.indent, isComment(line):
	case line[indent] == '-' && startsBlank(line[indent+1:]) && (first || indent == y.indent):
		y.indent = indent
		start = y.handOver(start)
		y.starts, y.waiting = append(y.starts, start), append(y.waiting, &piece{file: y.file, line: y.line - 1})
	default:
		y.endItems(start)
	}
}

func (y *yamlCutter) endItems(end int) {
	y.handOver(end)
	y.inItems, y.starts, y.waiting = false, nil, nil
}

// handOver has the waiting items parsed, if the document is large. They end at an offset, whose new value it returns.
func (y *yamlCutter) handOver(end int) int {
	if len(y.starts) == 0 || y.uncut || y.document.cut == nil && end <= y.limits.whole {
		return end
	}
	y.starts = append(y.starts, end)
	if y.uncut = y.document.cut == nil && y.sharesAnchors(); y.uncut {
		return end
	}
	for i, p := range y.waiting {
		text := append([]byte(itemsKey), y.text[y.starts[i]:y.starts[i+1]]...)
		y.parse(p, func() (string, error) { return yamlItemToJSON(text, p) })
	}
	var stays string
	if y.document.cut == nil {
		stays, y.gap, y.gapLines = strings.Repeat(" ", y.indent)+"- 0\n", y.starts[0], -1
	}
	from := y.starts[0]
	y.gapLines += bytes.Count(y.text[from:end], newline)
	y.text = slices.Replace(y.text, from, end, []byte(stays)...)
	y.document.cut = append(y.document.cut, y.waiting...)
	y.starts, y.waiting = y.starts[:0], y.waiting[:0]
	return from + len(stays)
}

// sharesAnchors reports whether a waiting item has an alias of an anchor outside it, which kubectl never writes.
func (y *yamlCutter) sharesAnchors() bool {
	for i := range y.waiting {
		if text := y.text[y.starts[i]:y.starts[i+1]]; bytes.Contains(text, []byte(" *")) {
			if _, err := yaml.YAMLToJSON(text); isUnknownAnchor(err) {
				return true
			}
		}
	}
	return false
}

func isUnknownAnchor(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "yaml: unknown anchor")
}

// yamlItemToJSON takes a document whose only key is items, with one entry.
func yamlItemToJSON(text []byte, p *piece) (string, error) {
	list, err := yamlToJSON(text, *p, func(line int) int { return max(line-2, 0) })
	if err != nil {
		return "", err
	}
	const before, after = `{"items":[`, `]}`
	if item, ok := strings.CutPrefix(list, before); ok && item[valueLength(item):] == after {
		return strings.TrimSuffix(item, after), nil
	}
	return "", p.errorf("cannot determine where the item ends")
}

// safeProblem matches those errors of the YAML parser that quote nothing.
var safeProblem = regexp.MustCompile(`^yaml: (?:line (\d+): (.*)|((?:found|did not find|could not find|mapping values|control characters|invalid \w+ UTF-8|incomplete UTF-8|document contains) .*))$`)

// yamlToJSON converts as kubectl does. offset says how far a line of the text is from the start of the piece.
func yamlToJSON(text []byte, at piece, offset func(line int) int) (string, error) {
	if json, ok := blockToJSON(string(text)); ok {
		return json, nil
	}
	data, err := yaml.YAMLToJSON(text)
	if err == nil && goesOn(text) {
		return "", at.errorf("unexpected data after the document that starts here; put a line with only --- between documents")
	}
	if err == nil {
		return string(data), nil
	}
	problem := "a key, a tag or a number is not one that JSON can hold"
	switch m := safeProblem.FindStringSubmatch(err.Error()); {
	case bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text):
		problem = "the file is not text in UTF-8, or in UTF-16 with a byte-order mark"
	case m != nil:
		problem = m[2] + m[3]
		if line, err := strconv.Atoi(m[1]); err == nil {
			at.line += offset(line)
		}
		if strings.Contains(problem, "end of stream") || strings.Contains(problem, "expected ':'") {
			problem += cutShort
		}
	case isUnknownAnchor(err):
		problem = "an alias has no anchor; items can share anchors only if they do so in a list's first MiB"
	}
	return "", at.errorf("cannot parse YAML: %s", problem)
}

// goesOn reports whether there is more than one document, because the library converts the first and ignores the rest.
func goesOn(text []byte) bool {
	var skipped struct{}
	documents := yamlv2.NewDecoder(bytes.NewReader(text))
	_ = documents.Decode(&skipped)
	return !errors.Is(documents.Decode(&skipped), io.EOF)
}
