package migrate

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// encodings are those in which a file can be read.
var encodings = []encoding.Encoding{
	encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// A replacement is a file's new content, waiting in a temporary file beside it.
type replacement struct {
	// path has no symbolic links.
	path, temporary string
	mode            fs.FileMode
	old             []byte
}

// Write replaces each file that has a change, atomically and in the encoding that it has. If one fails, none is changed.
func Write(results []Result) error { return write(results, os.Rename) }

func write(results []Result, rename func(from, to string) error) error {
	var staged []*replacement
	var names []string
	defer func() {
		for _, r := range staged {
			os.Remove(r.temporary)
		}
	}()
	for _, result := range results {
		if result.Changed == 0 {
			continue
		}
		r := &replacement{}
		staged, names = append(staged, r), append(names, result.File.Name)
		if err := r.prepare(result); err != nil {
			return diagnostic.List{fileError(result.File.Name, "cannot write the file", err)}
		}
	}
	for i, r := range staged {
		err := rename(r.temporary, r.path)
		if err == nil {
			continue
		}
		errs := diagnostic.List{fileError(names[i], "cannot write the file", err)}
		for j, done := range staged[:i] {
			if err = done.stage(done.old); err == nil {
				err = rename(done.temporary, done.path)
			}
			if err != nil {
				errs = append(errs, fileError(names[j], "the file is migrated, and cannot be restored", err))
			}
		}
		return errs
	}
	return nil
}

func fileError(name, what string, err error) *diagnostic.Diagnostic {
	return diagnostic.Errorf(diagnostic.Position{File: name}, "%s: %v", what, cmp.Or(errors.Unwrap(err), err))
}

func (r *replacement) prepare(result Result) error {
	info, err := os.Stat(result.File.Name)
	if err != nil {
		return err
	}
	if r.mode = info.Mode(); !r.mode.IsRegular() {
		return errors.New("it is not a regular file")
	}
	if r.path, err = filepath.EvalSymlinks(result.File.Name); err != nil {
		return err
	}
	if r.old, err = os.ReadFile(r.path); err != nil {
		return err
	}
	for _, e := range encodings {
		if read, err := e.NewEncoder().Bytes([]byte(result.File.Text)); err != nil || !bytes.Equal(read, r.old) {
			continue
		}
		content, err := e.NewEncoder().Bytes([]byte(result.Text))
		if err != nil {
			return err
		}
		return r.stage(content)
	}
	return errors.New("it is not plain text, or has changed since it was read")
}

// stage writes the temporary file. Its name is hidden, so that no command reads one that a crash has left.
func (r *replacement) stage(content []byte) error {
	f, err := os.CreateTemp(filepath.Dir(r.path), ".patchwork-*")
	if err != nil {
		return err
	}
	r.temporary = f.Name()
	_, err = f.Write(content)
	return cmp.Or(err, f.Chmod(r.mode), f.Sync(), f.Close())
}
