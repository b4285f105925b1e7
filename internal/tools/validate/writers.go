package validate

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A writer is a patch or a string of a template that gives a field of an entry's resource.
type writer struct {
	*scope

	// certain says that the field has a value whenever the resource is sent.
	certain bool
}

// logWriter adds the node to the writers of its entry's resource, if it is one.
func (sc *scope) logWriter(certain bool) {
	if sc.Entry == nil || sc.Writes.In != program.Resource {
		return
	}
	writers, path := &sc.entries[sc.Entry.Index].writers, sc.Writes.Path
	others, _ := writers.Below(path.PlainPrefix()).Root()
	writers.Put(path, append(others, writer{sc, certain && path.IsPlain()}))
}

// maySet reports whether an entry's base, template or patches may give its resource a field.
func (s *step) maySet(e *program.Entry, path value.Path) bool {
	v, _ := e.Base.Get(path)
	return v.Exists() || s.entries[e.Index].writers.Overlaps(path)
}

// mayReplace reports whether a patch may replace the field of the base at a path. A merge above a field counts only if
// the field is in a list, or if merges is set: it can change a map's values, but removes none of its keys.
func (e *entry) mayReplace(path value.Path, merges bool) bool {
	replaces := func(w writer) bool {
		to := w.Writes.Path
		if w.Patch == nil || len(to) > len(path) {
			return false
		}
		if w.Patch.Merges && !merges && len(to) < len(path) && !slices.ContainsFunc(path[len(to):], func(s value.Segment) bool { return s.Type != value.SegmentField }) {
			return false
		}
		return slices.EqualFunc(to, path[:len(to)], func(a, b value.Segment) bool { return a == b || !value.Path{a}.IsPlain() })
	}
	for depth := range len(path) + 1 {
		if list, _ := e.writers.Below(path[:depth]).Root(); slices.ContainsFunc(list, replaces) {
			return true
		}
	}
	return false
}
