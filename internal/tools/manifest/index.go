package manifest

import (
	"bytes"
	"hash/crc32"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A provider has thousands of CRDs, a Composition uses a few, and nearly all of a CRD's text is in spec.versions. So of
// a large CRD only the head is parsed, up to that key, if the lines after it cannot change what the head says.

// minIndexedBytes is the size under which a document is parsed at once, which costs little and finds its errors sooner.
const minIndexedBytes = 8 << 10

// A section is the text of one document, or of comments alone.
type section struct {
	start, end int
	// line counts the lines before it.
	line int
}

// index returns a file whose large CRDs are incomplete, or nil if it has none or must be parsed whole. It keeps no
// reference to text. again reads the text once more, and may be nil.
func index(name string, text []byte, again func() ([]byte, error)) *File {
	if len(text) < minIndexedBytes || !bytes.Contains(text, []byte("CustomResourceDefinition")) && !bytes.Contains(text, []byte("openAPIV3Schema")) || hasRareLineBreak(text) {
		return nil
	}
	f, all := &File{Name: name}, sections(text)
	heads := make([]*Document, len(all))
	for i, s := range all {
		heads[i] = parseHead(text[s.start:s.end])
	}
	if !slices.ContainsFunc(heads, func(d *Document) bool { return d != nil }) {
		return nil
	}

	var source func() (string, error)
	for i, s := range all {
		if d := heads[i]; d != nil {
			f.Documents = append(f.Documents, f.adopt(s, d)...)
			d.rest = sync.OnceValue(func() error { return d.parseRest(s, source) })
			continue
		}
		// Errors, and aliases from one document into another, are left to the parser. migrate needs a Composition's whole file.
		part, err := parseText(name, string(text[s.start:s.end]))
		if err != nil || slices.ContainsFunc(part.Documents, (*Document).IsComposition) {
			return nil
		}
		if f.Documents = append(f.Documents, f.adopt(s, part.Documents...)...); len(part.Documents) > 0 {
			again = nil
		}
	}
	if again == nil {
		f.Text, source = string(text), func() (string, error) { return f.Text, nil } //nolint:unparam // The other source can fail.
	} else {
		source = readAgain(name, crc32.ChecksumIEEE(text), again)
	}
	f.lines = sync.OnceValue(func() []string {
		text, _ := source() // Without it, a message only lacks its quoted line.
		return splitLines(text)
	})
	return f
}

func readAgain(name string, sum uint32, read func() ([]byte, error)) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		text, err := read()
		if err != nil {
			return "", fileError(name, err)
		}
		if crc32.ChecksumIEEE(text) != sum {
			return "", diagnostic.Errorf(diagnostic.Position{File: name}, "the file has changed while it was being read")
		}
		return string(text), nil
	})
}

// hasRareLineBreak reports whether YAML would see a line that does not follow a line feed.
func hasRareLineBreak(text []byte) bool {
	return bytes.Contains(text, []byte("\u0085")) || bytes.Contains(text, []byte("\u2028")) || bytes.Contains(text, []byte("\u2029")) ||
		bytes.IndexByte(text, '\r') >= 0 && bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n"))
}

// sections cuts text before each line that starts a document, which no kind of scalar can hide.
func sections(text []byte) []section {
	const marker = "---"
	var all []section
	var s section
	for from := 1; from < len(text); from += len(marker) {
		i := bytes.Index(text[from:], []byte(marker))
		if i < 0 {
			break
		}
		from += i
		if rest := text[from+len(marker):]; text[from-1] == '\n' && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\r\n")) {
			s.end = from
			all, s = append(all, s), section{start: from, line: s.line + bytes.Count(text[s.start:from], []byte("\n"))}
		}
	}
	s.end = len(text)
	return append(all, s)
}

// harmless matches the lines that may follow spec.versions without being indented under it: its own items, comments, and
// the keys of a CRD and of its status that say nothing of what it defines.
var harmless = regexp.MustCompile(`^(- |#|\r?\n|$|(status|acceptedNames|conditions|storedVersions|observedGeneration|conversion|preserveUnknownFields):\s)`)

// parseHead returns a CRD with no spec.versions, or nil if the document is not certain to be that CRD.
func parseHead(text []byte) *Document {
	const key = "versions:"
	if len(text) < minIndexedBytes {
		return nil
	}
	size, lines, indent := 0, 0, 0
	for l := range bytes.Lines(text) {
		size, lines = size+len(l), lines+1
		if rest := bytes.TrimLeft(l, " "); bytes.HasPrefix(rest, []byte(key)) && len(bytes.TrimRight(rest, " \r\n")) == len(key) {
			indent = len(l) - len(rest)
			break
		}
	}
	if indent == 0 {
		return nil
	}
	// In block style a key of the document or of its spec starts a line, and is indented no further than versions.
	deeper := bytes.Repeat([]byte(" "), indent+1)
	for l := range bytes.Lines(text[size:]) {
		if !bytes.HasPrefix(l, deeper) && !harmless.Match(bytes.TrimLeft(l, " ")) {
			return nil
		}
	}
	f, err := parseText("", string(text[:size]))
	if err != nil || len(f.Documents) != 1 {
		return nil
	}
	d := f.Documents[0]
	if versions, _, ok := d.Find("spec.versions"); !ok || versions.Line != lines || d.Node != d.Root.Content[0] || !d.IsCRD() {
		return nil
	}
	d.Node.Content = nil // Nodes would be half of what the index holds.
	return d
}

// adopt moves the documents that were parsed from a section to their place in the file.
func (f *File) adopt(s section, docs ...*Document) []*Document {
	var shift func(n *yaml.Node)
	shift = func(n *yaml.Node) {
		n.Line += s.line
		for _, child := range n.Content {
			shift(child)
		}
	}
	for i, d := range docs {
		if d.File = f; i == 0 || d.Root != docs[i-1].Root {
			shift(d.Root)
		}
	}
	return docs
}

// Complete parses the rest of a CRD that has only been indexed. Its error is a *diagnostic.Diagnostic.
func (d *Document) Complete() error {
	if d.rest == nil {
		return nil
	}
	return d.rest()
}

func (d *Document) parseRest(s section, source func() (string, error)) error {
	text, err := source()
	if err != nil {
		return err
	}
	f, err := parseText(d.File.Name, text[s.start:s.end])
	if err == nil {
		d.File.adopt(s, f.Documents...)
	} else if f, err = parseText(d.File.Name, text); err != nil { // For the error's true place, or an earlier document's anchor.
		return err
	}
	i := slices.IndexFunc(f.Documents, func(whole *Document) bool { return whole.Node.Line == d.Node.Line })
	if i < 0 {
		return d.Errorf("", "cannot parse %s", d.Describe())
	}
	d.Root, d.Node, d.Value = f.Documents[i].Root, f.Documents[i].Node, f.Documents[i].Value
	return nil
}
