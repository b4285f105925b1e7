package manifest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// An entry is a file or a folder, by the name that leads to it and by its absolute path with no links.
type entry struct{ name, real string }

// A listing is the files that a path stands for.
type listing struct {
	folder  bool
	entries []entry
	errs    diagnostic.List
}

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return path != Stdin && err == nil && info.IsDir()
}

// Files returns the YAML and JSON files at any depth in a folder, or the path itself if it is not one. Its error is a
// *diagnostic.Diagnostic.
func Files(path string) ([]string, error) {
	l := NewReader(nil).list(path)
	if len(l.errs) > 0 {
		return nil, l.errs[0]
	}
	var files []string
	for _, e := range l.entries {
		if !l.folder || !isPackage(e.name) {
			files = append(files, e.name)
		}
	}
	return files, nil
}

// list returns the files that path stands for. What is not a folder stands for
// itself, whatever its name, so that pipes work too.
func (r *Reader) list(path string) listing {
	path = filepath.Clean(path)
	if l, ok := r.folders[path]; ok {
		return l
	}
	root := entry{path, realPath(path)}
	if !IsFolder(path) {
		return listing{entries: []entry{root}}
	}
	w := &walk{listing: listing{folder: true}, excluded: r.excluded, seen: map[string]bool{}}
	w.visit(root, fs.ModeDir)
	for len(w.links) > 0 { // Last, so that a file goes by its own name if it can. The list may grow.
		link := w.links[0]
		w.links = w.links[1:]
		var mode fs.FileMode // Opening a broken link reports it.
		if info, err := os.Stat(link); err == nil {
			mode = info.Mode()
		}
		w.visit(entry{link, realPath(link)}, mode)
	}
	// Of two definitions the last wins, and a file is newer than the package that was built from it.
	w.entries = append(w.packages, w.entries...)
	if len(w.entries) == 0 && len(w.errs) == 0 {
		w.errs = diagnostic.List{diagnostic.Errorf(diagnostic.Position{File: path}, "the folder has no .yaml, .yml or .json file")}
	}
	r.folders[path] = w.listing
	return w.listing
}

// A walk lists a folder at any depth.
type walk struct {
	listing

	excluded func(name string) bool
	seen     map[string]bool
	links    []string
	packages []entry
}

func (w *walk) visit(e entry, mode fs.FileMode) {
	switch {
	case w.seen[e.real]:
	case mode&fs.ModeSymlink != 0:
		w.links = append(w.links, e.name)
	case mode.IsDir():
		w.seen[e.real] = true
		children, err := os.ReadDir(e.name)
		if err != nil {
			w.errs = append(w.errs, fileError(e.name, err))
		}
		for _, c := range children {
			if name := filepath.Join(e.name, c.Name()); !strings.HasPrefix(c.Name(), ".") && !w.excluded(name) {
				w.visit(entry{name, filepath.Join(e.real, c.Name())}, c.Type())
			}
		}
	case !mode.IsRegular(): // To open a pipe is to wait for its writer.
	case isPackage(e.name):
		w.seen[e.real], w.packages = true, append(w.packages, e)
	case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(e.name))):
		w.seen[e.real], w.entries = true, append(w.entries, e)
	}
}

func realPath(path string) string {
	if path == Stdin {
		return path
	}
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
