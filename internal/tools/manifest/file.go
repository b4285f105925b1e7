package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A File is a parsed YAML or JSON file.
type File struct {
	// Name is the file's path as the user gave it.
	Name string
	// Text is its content as UTF-8, with no byte-order mark. A Reader does not keep it for a file of CRDs alone.
	Text string
	// Documents are its documents but the empty ones, with the items of a List
	// in place of the List.
	Documents []*Document

	lines func() []string
}

// Parse reads a file from r, and calls it name. Its error is a *diagnostic.Diagnostic. If the text could be read,
// the file comes with that too.
func Parse(name string, r io.Reader) (*File, error) {
	var text bytes.Buffer
	if err := readText(&text, r, MaxFileSize); err != nil {
		return nil, fileError(name, err)
	}
	return parseText(name, text.String())
}

// readText reads r as UTF-8.
func readText(into *bytes.Buffer, r io.Reader, limit int) error {
	if _, err := into.ReadFrom(io.LimitReader(r, int64(limit)+1)); err != nil {
		return err
	}
	if into.Len() > limit {
		return &diagnostic.Diagnostic{Message: fmt.Sprintf("the file is over the limit of %d MiB", limit>>20)}
	}
	if into.Len() == 0 || into.Bytes()[0] < utf8.RuneSelf { // It has no byte-order mark, so it needs no copy.
		return nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), into.Bytes())
	*into = *bytes.NewBuffer(text)
	return err
}

func parseText(name, text string) (*File, error) {
	f := &File{Name: name, Text: text}
	f.lines = sync.OnceValue(func() []string { return splitLines(text) })

	c := converter{file: f}
	dec := yaml.NewDecoder(strings.NewReader(joinSurrogates(f.Text)))
	for {
		root := &yaml.Node{}
		err := dec.Decode(root)
		if errors.Is(err, io.EOF) {
			return f, nil
		}
		if err != nil {
			return f, f.syntaxError(err)
		}
		v, err := c.value(root.Content[0])
		if err != nil {
			return f, err
		}
		f.add(&Document{File: f, Root: root, Node: root.Content[0], Value: v})
	}
}

// Lines returns the file's lines, as the parser counts them.
func (f *File) Lines() []string { return f.lines() }

var escapes = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..`)

// joinSurrogates fixes the one way in which JSON is not YAML: it may escape a
// character as a pair of UTF-16 surrogates.
func joinSurrogates(text string) string {
	if !strings.Contains(text, `\u`) || !json.Valid([]byte(text)) {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(escape string) string {
		var high, low rune
		if _, err := fmt.Sscanf(escape, `\u%4x\u%4x`, &high, &low); err != nil {
			return escape
		}
		return fmt.Sprintf(`\U%08x`, utf16.DecodeRune(high, low))
	})
}

// lineBreaks are those that the YAML parser counts.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

func splitLines(text string) []string { return strings.Split(lineBreaks.Replace(text), "\n") }

func (f *File) add(d *Document) {
	if d.Value == nil {
		return
	}
	items, ok := d.Object()["items"].([]any)
	if !ok || !strings.HasSuffix(d.Kind(), "List") {
		f.Documents = append(f.Documents, d)
		return
	}
	list := Lookup(d.Node, "items").Value
	for i, item := range items {
		f.add(&Document{File: f, Root: d.Root, Node: unalias(unalias(list).Content[i]), Value: item})
	}
}

func (f *File) position(line, column int) diagnostic.Position {
	p := diagnostic.Position{File: f.Name, Line: line, Column: column}
	if lines := f.lines(); line >= 1 && line <= len(lines) {
		p.Source = lines[line-1]
	}
	return p
}

func (f *File) syntaxError(err error) *diagnostic.Diagnostic {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fileError(f.Name, err)
	}
	if e.Stage == yaml.ReaderStage {
		return &diagnostic.Diagnostic{Position: f.positionOfByte(e.Mark.Index), Message: "the file is not text in UTF-8, or in UTF-16 with a byte-order mark: " + e.Message}
	}
	at := f.position(e.Mark.Line, e.Mark.Column)
	start := f.position(e.ContextMark.Line, e.ContextMark.Column)
	for _, p := range []diagnostic.Position{at, start} {
		if err := templateError(p); err != nil {
			return err
		}
	}
	msg := "cannot parse YAML: " + e.Message
	switch {
	case strings.HasPrefix(strings.TrimLeft(at.Source, " "), "\t"):
		msg += "; indent with spaces, not tabs"
	case strings.HasPrefix(at.Source, "```"):
		msg += "; remove the Markdown fence"
	case strings.Contains(f.Text, ":\u00a0") || strings.Contains(f.Text, "\n\u00a0"):
		msg += "; the file has no-break spaces (U+00A0), which YAML does not treat as spaces"
	case e.ContextMsg != "" && e.ContextMark.Line != e.Mark.Line:
		msg += fmt.Sprintf(" (%s that starts on line %d)", e.ContextMsg, e.ContextMark.Line)
	}
	if expressionKey.MatchString(at.Source) || strings.HasSuffix(e.ContextMsg, "scalar") && expressionKey.MatchString(start.Source) {
		msg += quoteExpression
	}
	return &diagnostic.Diagnostic{Position: at, Message: msg}
}

// expressionKey finds a field that takes CEL, much of whose syntax means something to YAML too.
var expressionKey = regexp.MustCompile(`(^|[ {,])(expression|condition|in): `)

const quoteExpression = "; quote the whole expression, or use >-"

// positionOfByte gives no source line, because it would not be text.
func (f *File) positionOfByte(offset int) diagnostic.Position {
	return diagnostic.Position{File: f.Name, Line: 1 + strings.Count(f.Text[:min(offset, len(f.Text))], "\n")}
}

// templateError blames a template action on the line where YAML went wrong, if
// there is one. Elsewhere {{ proves nothing: other functions' inputs have it.
func templateError(p diagnostic.Position) *diagnostic.Diagnostic {
	before, _, found := strings.Cut(p.Source, "{{")
	if !found {
		return nil
	}
	p.Column = len([]rune(before)) + 1
	p.EndLine, p.EndColumn = p.Line, p.Column+len("{{")
	return diagnostic.Errorf(p, `this is a Helm or Go template, not YAML; expand it first, as with "helm template"`)
}
