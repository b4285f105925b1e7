package manifest

import (
	"path/filepath"
	"strings"
)

// An Origin says where a definition comes from.
type Origin struct {
	File  string
	IsXRD bool
	// Given says that a flag or the settings name it, where others are only found among the paths.
	Given bool
}

// MostTied bounds the equally near definitions that Nearest returns, which are the last ones.
const MostTied = 8

// Nearest returns those of a kind's definitions that count most for a file. An XRD comes before any CRD, which would have
// been made from it, and one that is given before one that is found. Then the nearest win, because a repository may have one
// for each of its folders.
func Nearest[T any](definitions []T, origin func(T) Origin, file string) (nearest []T) {
	most := 0
	for _, d := range definitions {
		o := origin(d)
		rank := Nearness(o.File, file)
		if o.IsXRD {
			rank += 1 << 21
		}
		if o.Given {
			rank += 1 << 20
		}
		if rank > most {
			nearest, most = nearest[:0], rank
		}
		if rank == most {
			nearest = append(nearest, d)
		}
	}
	return nearest[max(len(nearest)-MostTied, 0):]
}

// Among returns a function that reports whether a file is one of those that some paths stand for.
func (r *Reader) Among(paths ...string) func(file string) bool {
	files := map[string]bool{}
	for _, path := range paths {
		for _, e := range r.list(path).entries {
			files[displayName(e.real)] = true
		}
	}
	return func(file string) bool { return len(files) > 0 && (files[file] || files[realPath(file)]) }
}

// Nearness is higher the more folders two files share. Then the same file is nearest, and a candidate in the shared
// folder itself is nearer than one in another folder below it.
func Nearness(candidate, file string) int {
	const separator = string(filepath.Separator)
	shared := 0
	for shared < min(len(candidate), len(file)) && candidate[shared] == file[shared] {
		shared++
	}
	switch folder := strings.LastIndex(candidate[:shared], separator) + 1; {
	case candidate == file:
		return 3*folder + 2
	case !strings.Contains(candidate[folder:], separator):
		return 3*folder + 1
	default:
		return 3 * folder
	}
}
