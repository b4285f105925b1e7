package manifest

import (
	"path/filepath"
	"strings"
)

// Nearest returns the one of a kind's definitions that is nearest to a file, as a repository may have one for each of its
// folders. Of equally near ones the last wins.
func Nearest(definitions []*Definition, file string) *Definition {
	var nearest *Definition
	most := 0
	for _, def := range definitions {
		if nearness := Nearness(def.File.Name, file); nearness >= most {
			nearest, most = def, nearness
		}
	}
	return nearest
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
