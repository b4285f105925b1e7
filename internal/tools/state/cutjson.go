package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// A jsonCutter drops the white space from one JSON object, and takes out the elements of its items.
type jsonCutter struct {
	*cutter

	document *piece
	// item is set among the items. Then text is the item's, and outer the document's.
	item        *piece
	text, outer []byte

	depth             int
	inString, escaped bool
	done              bool
}

func (c *cutter) cutJSON() error {
	j := &jsonCutter{cutter: c, document: c.here()}
	for !j.done {
		if _, err := c.in.Peek(1); errors.Is(err, io.EOF) {
			return c.here().errorf("the file ends inside the JSON that starts on line %d%s", j.document.line, cutShort)
		} else if err != nil {
			return err
		}
		window, _ := c.in.Peek(c.in.Buffered())
		_, _ = c.in.Discard(j.scan(window))
		if len(j.text) > c.limits.item && j.item != nil {
			return c.overLimit(j.item)
		} else if len(j.text) > c.limits.item {
			return c.overLimit(j.document)
		}
	}
	c.documents = append(c.documents, j.document)
	j.emit(j.document)
	return nil
}

// scan returns how much of the window belongs to the document.
func (j *jsonCutter) scan(window []byte) int {
	i := 0
	for i < len(window) && !j.done {
		if j.inString {
			i += j.scanString(window[i:])
			continue
		}
		b := window[i]
		i++
		switch b {
		case '\n':
			j.line++
			fallthrough
		case ' ', '\t', '\r':
			for i < len(window) && window[i] == ' ' {
				i++
			}
			if n := len(j.text); n > 0 && inWord[j.text[n-1]] { // Or 1 2 would become 12.
				j.text = append(j.text, ' ')
			}
		default:
			j.token(b)
		}
	}
	return i
}

// inWord has the bytes of numbers, true, false and null.
var inWord = func() (set [256]bool) {
	for _, b := range "0123456789+-.Etruefalsn" {
		set[b] = true
	}
	return set
}()

func (j *jsonCutter) scanString(window []byte) int {
	n, escaped := len(window), j.escaped
	for i, b := range window {
		if b == '"' && !escaped {
			n, j.inString = i+1, false
			break
		}
		escaped = b == '\\' && !escaped
	}
	j.text, j.escaped = append(j.text, window[:n]...), escaped
	return n
}

// token takes a byte that is neither white space nor in a string.
func (j *jsonCutter) token(b byte) {
	if n := len(j.text); n > 0 && j.text[n-1] == ' ' && !inWord[b] {
		j.text = j.text[:n-1]
	}
	if j.item != nil && j.depth == 2 {
		if b == ',' || b == ']' {
			j.endItem(b == ']')
			return
		}
		if len(j.text) == 0 {
			j.item.line = j.line
		}
	}
	j.text = append(j.text, b)
	switch b {
	case '"':
		j.inString = true
	case '{', '[':
		j.depth++
		if j.depth == 2 && j.item == nil && j.document.cut == nil &&
			(bytes.HasSuffix(j.text, []byte(`,"items":[`)) || string(j.text) == `{"items":[`) {
			j.item, j.outer, j.text = j.here(), j.text[:len(j.text)-1], nil
		}
	case '}', ']':
		j.depth--
		j.done = j.depth == 0
	}
}

func (j *jsonCutter) endItem(last bool) {
	stays := "[]"
	if !last || len(j.text) > 0 || j.document.cut != nil {
		stays, j.document.cut = placeholder, append(j.document.cut, j.item)
		j.emit(j.item)
	}
	j.item, j.text = j.here(), j.text[:0]
	if last {
		j.item, j.text, j.depth = nil, slices.Concat(j.outer, []byte(stays)), 1
	}
}

func (j *jsonCutter) emit(p *piece) {
	text, end := string(j.text), j.line
	// A stray bracket may have ended the document among its items.
	unbalanced := j.done && j.item != nil
	j.parse(p, func() (string, error) {
		switch {
		case len(text) > j.limits.item:
			return "", j.overLimit(p)
		case unbalanced || !json.Valid([]byte(text)): // The library's message would quote a character.
			return "", p.errorf("cannot parse the JSON between here and line %d", end)
		}
		return text, nil
	})
}
