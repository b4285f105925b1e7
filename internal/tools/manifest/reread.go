package manifest

import (
	"bytes"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A recorder is standard input, and what has been read of it.
type recorder struct {
	io.Reader
	read *bytes.Buffer
}

// Record returns standard input in a form that lets a Reader give its Lines even if it does not parse.
func Record(stdin io.Reader) io.Reader {
	read := &bytes.Buffer{}
	return recorder{io.TeeReader(stdin, read), read}
}

// Parsed returns the file that positions call by a name, if it has been read and parsed.
func (r *Reader) Parsed(name string) *File {
	if name == displayName(Stdin) {
		name = Stdin
	}
	return r.files[name].file
}

// Lines reads a file again, for one that does not parse. It returns nil if that cannot be done, as for a pipe.
func (r *Reader) Lines(name string) []string {
	var data []byte
	if stdin, ok := r.stdin.(recorder); ok && name == displayName(Stdin) {
		data = stdin.read.Bytes()
	} else if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		data, _ = os.ReadFile(name)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(data) == 0 {
		return nil
	}
	return strings.Split(lineBreaks.Replace(string(data)), "\n")
}
