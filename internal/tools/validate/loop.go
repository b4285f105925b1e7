package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// matrixItem returns the schema of a matrix's items, whose parts have no types yet. It is nil for any other loop.
func matrixItem(loop *program.ForEach) *schema {
	if loop == nil || loop.Matrix == nil {
		return nil
	}
	item := &schema{typ: "object", fields: map[string]*schema{}}
	for _, part := range loop.Matrix {
		item.fields[part.Key] = nil
	}
	return item
}

// checkMatrixPart gives a part of the items its type, if the node is that whole part.
func (sc *scope) checkMatrixPart() {
	path, whole, values := sc.Writes.Path, sc.Template.Whole(), sc.given[sc.Template]
	if len(path) != 2 || whole == nil || whole.InKey || sc.hasProblem(sc.Entry.Place.Field("forEach")) {
		return
	}
	sc.item.fields[path[1].Field] = values.schema.item()
	if kinds := values.possibleKinds(); len(kinds) > 0 && !slices.Contains(kinds, value.List) {
		sc.report(sc.expressionAt(whole), WrongType, fmt.Sprintf("a part of a matrix must be a list, not %s", value.AnyOf(kinds)), "")
	}
}

// loopSources returns the expressions that give the items for which the node runs.
func (sc *scope) loopSources() (list []*program.Expression) {
	if sc.Entry == nil || sc.Entry.ForEach == nil || sc.Role == program.RoleForEach {
		return nil
	}
	if sc.Entry.ForEach.In != nil {
		list = append(list, sc.Entry.ForEach.In)
	}
	for _, part := range sc.Entry.ForEach.Matrix {
		list = append(list, expressionsOf(part.Value)...)
	}
	return list
}
