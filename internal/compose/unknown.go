package compose

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// The environment and the context have no live values to fall back on. So a field of theirs that an unknown expression
// did not write is noted, and a later patch that finds it missing is unknown too, and strips no live field.

// noteUnknown notes that a patch could not write to a path.
func (r *run) noteUnknown(l plan.Location, path value.Path) {
	if fields := fieldsInContext(l, path); len(fields) > 0 {
		_ = r.arena.Set(&r.unknown, fields, value.NewBool(true)) // It fails below a field that is noted already.
	}
}

// isUnknown reports whether a path leads to, through or above a field that is noted.
func (r *run) isUnknown(l plan.Location, path value.Path) bool {
	fields := fieldsInContext(l, path)
	noted, throughNote := r.unknown.Get(fields)
	return len(fields) > 0 && (noted.Exists() || throughNote != nil)
}

// fieldsInContext returns a path from the root of the context, as far as it goes through fields. It returns none for
// a location that is not in the context.
func fieldsInContext(l plan.Location, path value.Path) value.Path {
	if end := slices.IndexFunc(path, func(s value.Segment) bool { return s.Type != value.SegmentField }); end >= 0 {
		path = path[:end]
	}
	switch {
	case l == plan.Environment && len(path) > 0:
		return slices.Concat(environmentPath, path)
	case l == plan.Context:
		return path
	}
	return nil
}
