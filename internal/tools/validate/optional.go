package validate

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// checkOptionalFields warns of a condition or forEach that needs an optional field of the XR's spec or of an item. For
// an XR that leaves the field out, it is unknown for good.
func (sc *scope) checkOptionalFields(e *program.Expression) {
	// tested has the fields under has() or an optional step, and whole what is read whole, whose fields "in" may test.
	tested, whole := map[string]bool{}, map[string]bool{}
	for _, condition := range append(sc.conditions(), e) {
		for _, r := range condition.Reads() {
			path := sc.specPath(r)
			whole[path.String()] = whole[path.String()] || r.Needs == len(r.Path)
			for i := range min(len(r.Path)-r.Needs, len(path)) {
				tested[path[:len(path)-i].String()] = true
			}
		}
	}
	for _, r := range e.Reads() {
		path := sc.specPath(r)
		if len(path) == 0 || sc.variesByUse(r) {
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
			sc.addForUse(sc.readAt(r, e.Place), finding(MayBeAbsent,
				fmt.Sprintf("the schema neither requires nor defaults %.300s, and without it this is unknown, not false or empty", celPath(r.Variable, r.Path[:skipped+i+1])),
				fmt.Sprintf("use .?%.100s with orValue(...), or give the field a default", path[i].Field)))
			break
		}
	}
}

// specPath returns a read's path if it is in each.value, or in the part of the XR's spec that users write. Else it is nil.
func (sc *scope) specPath(r expr.Read) value.Path {
	if r.Variable != expr.XR && r.Variable != expr.Observed && r.Variable != expr.Each {
		return nil
	}
	_, path, _ := sc.resolve(r)
	switch {
	case len(path) == 0:
	case r.Variable == expr.Each && path[0].Field == "value":
		return path
	case path[0].Field == "spec" && (len(path) == 1 || path[1].Field != "crossplane" && !isCrossplaneRef(path[1].Field)):
		return path
	}
	return nil
}
