package state

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A cutter cuts a file into documents, and lists into items, without parsing them. A wrong cut leaves a piece that
// does not parse, so it cannot change a value.
type cutter struct {
	*dump

	file string
	in   *bufio.Reader
	// line is the one that in is at.
	line      int
	documents []*piece
}

func (c *cutter) here() *piece { return &piece{file: c.file, line: c.line} }

// cutDocuments decides anew for each document whether it is JSON, as runs of kubectl may be appended to one file.
func (c *cutter) cutDocuments() error {
	for {
		ahead, err := c.in.Peek(256)
		if len(ahead) == 0 {
			return ignoreEOF(err)
		}
		text := bytes.TrimLeft(ahead, whitespace)
		if end := bytes.LastIndexByte(ahead[:len(ahead)-len(text)], '\n'); end >= 0 {
			c.line += bytes.Count(ahead[:end+1], newline)
			_, _ = c.in.Discard(end + 1)
			continue
		}
		if rest, ok := bytes.CutPrefix(text, []byte("{")); ok && bytes.HasPrefix(bytes.TrimLeft(rest, whitespace), []byte(`"`)) {
			err = c.cutJSON()
		} else {
			err = c.cutYAML()
		}
		if err != nil {
			return err
		}
	}
}

const whitespace = " \t\r\n"

var newline = []byte("\n")

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *cutter) overLimit(p *piece) error {
	return p.errorf("what starts here is over the limit of %d MiB for one object; a larger list must be as kubectl get -o yaml or -o json writes it", c.limits.item>>20)
}
