package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// decision checks an expression that decides what is composed, and may be nil. Such a one is unknown for good if it
// needs a field that the XR's author has left out.
func (sc scope) decision(e *program.Expression) domain {
	d := sc.expression(e)
	if e == nil || !sc.afford(0) {
		return d
	}
	// tested has the fields under has() or an optional step, and whole what is read whole, whose fields "in" may test.
	tested, whole := map[string]bool{}, map[string]bool{}
	for _, guard := range append(slices.Clip(sc.guards), e) {
		for _, r := range guard.Reads() {
			path := sc.givenPath(r)
			whole[path.String()] = whole[path.String()] || r.Needs == len(r.Path)
			for i := range min(len(r.Path)-r.Needs, len(path)) {
				tested[path[:len(path)-i].String()] = true
			}
		}
	}
	for _, r := range e.Reads() {
		path := sc.givenPath(r)
		if len(path) == 0 || sc.isShared(r) {
			continue
		}
		field := sc.item
		if r.Variable != expr.Each {
			field = sc.xr.root.fields["spec"]
		}
		skipped := len(r.Path) - len(path)
		for i := 1; i < r.Needs-skipped && field != nil; i++ {
			if path[i].Type == value.SegmentIndex {
				field = field.item()
				continue
			}
			if field = field.fields[path[i].Field]; field == nil || !field.optional || tested[path[:i+1].String()] || whole[path[:i].String()] {
				continue
			}
			sc.warn(Finding{
				Position: sc.within(e.Place, func(string) int { return r.Offset }), Rule: MayBeAbsent,
				Message:    fmt.Sprintf("the schema neither requires nor defaults %.300s, and without it this is unknown, not false or empty", selectionOf(r.Variable, r.Path[:skipped+i+1])),
				Suggestion: fmt.Sprintf("use .?%.100s with orValue(...), or give the field a default", path[i].Field),
			})
			break
		}
	}
	return d
}

// givenPath returns a read's path from the XR's spec or an item's value on, and nil for any other read.
func (sc scope) givenPath(r expr.Read) value.Path {
	if r.Variable != expr.XR && r.Variable != expr.Observed && r.Variable != expr.Each {
		return nil
	}
	_, path, _ := sc.resolve(r)
	switch {
	case len(path) == 0:
	case r.Variable == expr.Each && path[0].Field == "value":
		return path
	case path[0].Field == "spec" && (len(path) == 1 || path[1].Field != "crossplane" && !isCrossplanes(path[1].Field)):
		return path
	}
	return nil
}
