// Package manifest reads users' files as Kubernetes would, and remembers where
// each value came from. Every command reads its files through it.
package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"

	// MaxFileSize is the size of the largest file that is read.
	MaxFileSize = 64 << 20
)

// A Reader reads files, folders and standard input. It parses each once, so
// two arguments may name one stream. It is not safe for concurrent use.
type Reader struct {
	stdin io.Reader
	files map[string]parsed
}

type parsed struct {
	file *File
	err  error
}

// NewReader returns a Reader that takes the path "-" from stdin.
func NewReader(stdin io.Reader) *Reader {
	return &Reader{stdin: stdin, files: map[string]parsed{}}
}

// Read returns the documents of the given files, and of the YAML and JSON
// files directly inside the given folders, in order and each once. It goes on
// past a file that it cannot read: the error is an Errors with one for each,
// and the other files' documents come with it.
func (r *Reader) Read(paths ...string) ([]*Document, error) {
	return r.read(paths, false)
}

// ReadTree is Read, but also descends into folders that are not hidden.
func (r *Reader) ReadTree(paths ...string) ([]*Document, error) {
	return r.read(paths, true)
}

func (r *Reader) read(paths []string, descend bool) ([]*Document, error) {
	var (
		docs []*Document
		errs diagnostic.List
	)
	seen := map[string]bool{}
	for _, path := range paths {
		names, err := list(path, descend)
		if err != nil {
			errs = append(errs, fileError(path, err))
		}
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			f, err := r.ReadFile(name)
			if err != nil {
				errs = append(errs, fileError(name, err))
				continue
			}
			docs = append(docs, f.Documents...)
		}
	}
	if len(errs) > 0 {
		return docs, errs
	}
	return docs, nil
}

// ReadFile returns one parsed file. Its error is a *diagnostic.Diagnostic.
func (r *Reader) ReadFile(path string) (*File, error) {
	p, ok := r.files[path]
	if !ok {
		p.file, p.err = r.parse(path)
		r.files[path] = p
	}
	return p.file, p.err
}

// Seen returns the file that positions call by a name, or nil if it has not been read, and whether it has parsed.
func (r *Reader) Seen(name string) (f *File, parsed bool) {
	if name == displayName(Stdin) {
		name = Stdin
	}
	return r.files[name].file, r.files[name].err == nil
}

func (r *Reader) parse(path string) (*File, error) {
	if path == Stdin {
		return Parse(displayName(path), r.stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	return Parse(path, f)
}

// list returns the files that path stands for. What is not a folder stands for
// itself, whatever its name, so that pipes work too.
func list(path string, descend bool) ([]string, error) {
	path = filepath.Clean(path)
	if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening the file reports it.
	}
	var names []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (hidden || !descend) {
			return fs.SkipDir
		}
		if !entry.IsDir() && !hidden && hasManifestExtension(name) {
			names = append(names, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		return nil, diagnostic.Errorf(diagnostic.Position{File: path}, "the folder has no .yaml, .yml or .json file")
	}
	return names, err
}

func displayName(path string) string {
	if path == Stdin {
		return "<stdin>"
	}
	return path
}

func hasManifestExtension(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return false
}

func fileError(path string, err error) *diagnostic.Diagnostic {
	if e, ok := errors.AsType[*diagnostic.Diagnostic](err); ok {
		return e
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	return diagnostic.Errorf(diagnostic.Position{File: path}, "cannot read file: %v", err)
}
