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
	own := strings.Split(file, string(filepath.Separator))
	for _, def := range definitions {
		shared := 0
		for part := range strings.SplitSeq(def.File.Name, string(filepath.Separator)) {
			if shared == len(own) || part != own[shared] {
				break
			}
			shared++
		}
		// A file in the shared folder itself is nearer than one in another folder below it.
		if nearness := 2*shared + 1 - min(strings.Count(def.File.Name, string(filepath.Separator))-shared, 1); nearness >= most {
			nearest, most = def, nearness
		}
	}
	return nearest
}
