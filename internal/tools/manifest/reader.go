// Package manifest reads users' files as Kubernetes would, and remembers where
// each value came from. Every command reads its files through it.
package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"

	// MaxFileSize is the size of the largest file that is read.
	MaxFileSize = 64 << 20

	// maxNamedBytes is how much of the files that are named is parsed whole, so that their errors show. The rest, as from
	// crds/*.yaml, is indexed like a folder.
	maxNamedBytes = 2 << 20
)

// A Reader reads files, folders and standard input. It parses each once, so
// two arguments may name one stream. It is not safe for concurrent use.
type Reader struct {
	stdin   io.Reader
	configs []*config
	// files are by their real paths, and names by what positions call them.
	files, names map[string]*parsed
	folders      map[string]listing
	skipped      diagnostic.List
	namedBytes   int
	// buffer serves one file after another, because the text of most CRDs is not kept.
	buffer bytes.Buffer
}

type parsed struct {
	file *File
	err  *diagnostic.Diagnostic
	// unrelated says that the file does not parse, and seems to hold nothing that a command is about.
	unrelated bool
}

// NewReader returns a Reader that takes the path "-" from stdin.
func NewReader(stdin io.Reader) *Reader {
	return &Reader{stdin: stdin, files: map[string]*parsed{}, names: map[string]*parsed{}, folders: map[string]listing{}}
}

// Read returns the documents of the given files, and of the YAML and JSON files at any depth in the given folders, in
// order and each once. A package in a folder gives only its definitions, because it may have been built from that folder.
//
// It goes on past a file that it cannot read: the error is a diagnostic.List with one for each, and the other files'
// documents come with it. See Skipped for those that are no error.
func (r *Reader) Read(paths ...string) ([]*Document, error) {
	var (
		docs []*Document
		errs diagnostic.List
	)
	seen := map[*Document]bool{}
	for _, path := range paths {
		l := r.list(path)
		errs = append(errs, l.errs...)
		for _, e := range l.entries {
			switch p := r.file(e, !l.folder); {
			case p.err == nil:
				for _, d := range p.file.Documents {
					if !seen[d] && (!l.folder || !isPackage(e.name) || d.Definition() != nil) {
						seen[d], docs = true, append(docs, d)
					}
				}
			case l.folder && p.unrelated:
				r.skipped = appendNew(r.skipped, p.err)
			default:
				p.unrelated, errs = false, appendNew(errs, p.err)
				r.skipped = slices.DeleteFunc(r.skipped, func(d *diagnostic.Diagnostic) bool { return d == p.err })
			}
		}
	}
	if len(errs) > 0 {
		return docs, errs
	}
	return docs, nil
}

// Skipped returns the errors of the files in folders that cannot be parsed, and that do not look as if they hold a
// Composition, an XRD or a test.
func (r *Reader) Skipped() diagnostic.List { return r.skipped }

// ReadFile returns one parsed file. Its error is a *diagnostic.Diagnostic.
func (r *Reader) ReadFile(path string) (*File, error) {
	p := r.file(entry{path, realPath(path)}, true)
	if p.err != nil {
		return p.file, p.err
	}
	for _, d := range p.file.Documents {
		if err := d.Complete(); err != nil {
			return p.file, err
		}
	}
	return p.file, nil
}

// Seen returns the file that positions call by a name, or nil if it has not been read, and whether it has parsed.
func (r *Reader) Seen(name string) (f *File, parsed bool) {
	if p := r.names[name]; p != nil {
		return p.file, p.err == nil
	}
	return nil, true
}

func (r *Reader) file(e entry, named bool) *parsed {
	if p := r.files[e.real]; p != nil {
		return p
	}
	p := r.parse(e, &r.buffer, func(size int) bool { return named && r.parsesWhole(size) })
	r.files[e.real], r.names[displayName(e.name)] = p, p
	return p
}

// parsesWhole charges a file that is named to maxNamedBytes, if it fits.
func (r *Reader) parsesWhole(size int) bool {
	fits := r.namedBytes+size <= maxNamedBytes
	if fits {
		r.namedBytes += size
	}
	return fits
}

// parse reads a file by way of a buffer, and indexes it unless it is wanted whole. It leaves the Reader as it is.
func (r *Reader) parse(e entry, buffer *bytes.Buffer, whole func(size int) bool) *parsed {
	name, p := displayName(e.name), &parsed{}
	buffer.Reset()
	again, err := r.load(e.name, buffer)
	if err == nil {
		if !whole(buffer.Len()) {
			p.file = index(name, buffer.Bytes(), again)
		}
		if p.file == nil {
			p.file, err = parseText(name, buffer.String())
		}
	}
	if err != nil {
		p.err = fileError(name, err)
		_, unreadable := errors.AsType[*fs.PathError](err)
		// In a folder, a file that does not exist is a link that leads nowhere.
		p.unrelated = (!unreadable || errors.Is(err, fs.ErrNotExist)) && !HasTestName(name) && !related.Match(buffer.Bytes())
	}
	return p
}

// load reads the text of a file. If it can be read a second time, it returns a function that does so.
func (r *Reader) load(path string, into *bytes.Buffer) (again func() ([]byte, error), err error) {
	if path == Stdin {
		return nil, readText(into, r.stdin, MaxFileSize)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if isPackage(path) {
		return nil, readPackage(into, path)
	}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		into.Grow(int(min(info.Size(), MaxFileSize)) + bytes.MinRead)
		again = func() ([]byte, error) {
			var text bytes.Buffer
			_, err := r.load(path, &text)
			return text.Bytes(), err
		}
	}
	return again, readText(into, f, MaxFileSize)
}

// related finds the signs of a Composition, an XRD or a test in text that does not parse.
var related = regexp.MustCompile(`\bkind["']?\s*:?\s*["']?(Composition|CompositionRevision|CompositeResourceDefinition)\b|\bcompositeTypeRef["']?\s*:|PatchworkTest`)

// HasTestName reports whether a file is named as tests are: network.test.yaml.
func HasTestName(file string) bool {
	return strings.HasSuffix(strings.TrimSuffix(file, filepath.Ext(file)), ".test")
}

func appendNew(list diagnostic.List, d *diagnostic.Diagnostic) diagnostic.List {
	if slices.Contains(list, d) {
		return list
	}
	return append(list, d)
}

func displayName(path string) string {
	if path == Stdin {
		return "<stdin>"
	}
	return path
}

func fileError(path string, err error) *diagnostic.Diagnostic {
	if e, ok := errors.AsType[*diagnostic.Diagnostic](err); ok {
		if e.Position.File == "" {
			e.Position.File = path
		}
		return e
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	return diagnostic.Errorf(diagnostic.Position{File: path}, "cannot read file: %v", err)
}
