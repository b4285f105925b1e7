package migrate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// encodings are those in which a file can be read.
var encodings = []encoding.Encoding{
	encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// A replacement is a file's new content, waiting in a temporary file beside it.
type replacement struct {
	*Result

	// path has no symbolic links.
	path, temporary string
	info            fs.FileInfo
	encoding        encoding.Encoding
}

// Write replaces each file that has a change, atomically and in the encoding that it has. If one fails, none is changed.
func Write(ctx context.Context, results []*Result) error { return write(ctx, results, os.Rename) }

func write(ctx context.Context, results []*Result, rename func(from, to string) error) error {
	var staged []*replacement
	for _, result := range results {
		if result.Changed > 0 {
			staged = append(staged, &replacement{Result: result})
		}
	}
	defer func() {
		for _, r := range staged {
			os.Remove(r.temporary)
		}
	}()
	failures := make([]error, len(staged))
	manifest.InParallel(ctx, len(staged), func(i int) {
		if err := staged[i].prepare(); err != nil {
			failures[i] = fileError(staged[i].Name, "cannot write the file", err)
		}
	})
	if err := cmp.Or(ctx.Err(), cmp.Or(failures...)); err != nil {
		return err
	}
	for i, r := range staged {
		err := r.replace(r.old, rename)
		if err == nil {
			continue
		}
		errs := diagnostic.List{fileError(r.Name, "cannot write the file", err)}
		for _, done := range staged[:i] {
			if err = done.stage(done.old); err == nil {
				err = done.replace(done.Text, rename)
			}
			if err != nil {
				errs = append(errs, fileError(done.Name, "the file is migrated, and cannot be restored", err))
			}
		}
		return errs
	}
	return nil
}

func fileError(name, what string, err error) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.Position{File: name}, "%s: %v", what, cmp.Or(errors.Unwrap(err), err))
}

func (r *replacement) prepare() (err error) {
	if r.info, err = os.Stat(r.Name); err != nil {
		return err
	}
	if !r.info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if r.path, err = filepath.EvalSymlinks(r.Name); err != nil {
		return err
	}
	content, err := os.ReadFile(r.path)
	if err != nil {
		return err
	}
	for _, r.encoding = range encodings {
		if r.encodes(r.old, content) {
			return r.stage(r.Text)
		}
	}
	return errors.New("it is not plain text, or has changed since it was read")
}

func (r *replacement) encodes(text string, content []byte) bool {
	encoded, err := r.encoding.NewEncoder().Bytes([]byte(text))
	return err == nil && bytes.Equal(encoded, content)
}

// replace puts the temporary file in place, unless someone has meanwhile changed the file from the expected text.
func (r *replacement) replace(expected string, rename func(from, to string) error) error {
	if content, err := os.ReadFile(r.path); err != nil || !r.encodes(expected, content) {
		return cmp.Or(err, errors.New("it has changed since it was read"))
	}
	return rename(r.temporary, r.path)
}

// stage writes the temporary file. Its name is hidden, so that no command reads one that a crash has left.
func (r *replacement) stage(text string) error {
	content, err := r.encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(r.path), ".patchwork-*")
	if err != nil {
		return err
	}
	r.temporary = f.Name()
	_, err = f.Write(content)
	copyOwner(f, r.info)
	return cmp.Or(err, f.Chmod(r.info.Mode()), f.Sync(), f.Close())
}
