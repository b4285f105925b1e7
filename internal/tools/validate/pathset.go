package validate

import "github.com/function-patchwork/function-patchwork/internal/engine/value"

// A pathSet is a tree of paths, each with a number. A path counts only as far as its first wildcard or filter. Of
// several numbers that answer a question, it gives the least. The zero value is empty.
type pathSet struct {
	children map[value.Segment]*pathSet
	// here is the number of the path that ends here, and below the least at or under here. Both are one up, and 0 for none.
	here, below int
}

func least(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func (t *pathSet) add(path value.Path, number int) {
	for _, s := range plainPart(path) {
		t.below = least(t.below, number+1)
		if t.children == nil {
			t.children = map[value.Segment]*pathSet{}
		}
		if t.children[s] == nil {
			t.children[s] = &pathSet{}
		}
		t = t.children[s]
	}
	t.here, t.below = least(t.here, number+1), least(t.below, number+1)
}

// covering looks for a path that is this one or leads to it.
func (t *pathSet) covering(path value.Path) (number int, ok bool) {
	found, _ := t.descend(path)
	return found - 1, found > 0
}

// overlapping looks for a path that is this one, leads to it or lies under it.
func (t *pathSet) overlapping(path value.Path) (number int, ok bool) {
	found, end := t.descend(path)
	if end != nil {
		found = least(found, end.below)
	}
	return found - 1, found > 0
}

func (t *pathSet) descend(path value.Path) (found int, end *pathSet) {
	found = t.here
	for _, s := range plainPart(path) {
		if t = t.children[s]; t == nil {
			break
		}
		found = least(found, t.here)
	}
	return found, t
}

func plainPart(path value.Path) value.Path {
	for i := range path {
		if !path[i : i+1].IsPlain() {
			return path[:i]
		}
	}
	return path
}
