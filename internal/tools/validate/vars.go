package validate

import (
	"cmp"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// entryVars returns the variables of the node's entry, or nil.
func (sc *scope) entryVars() *program.Vars {
	if sc.Entry == nil {
		return nil
	}
	return sc.Entry.Vars
}

// throughVars returns some expressions, followed by those of all variables that they lead to.
func (sc *scope) throughVars(list []*program.Expression) []*program.Expression {
	list, seen := slices.Clip(list), map[*program.Template]bool{}
	for i := 0; i < len(list); i++ {
		for read := range list[i].VarsReads() {
			program.VarsOf(read, sc.program.Vars, sc.entryVars(), func(_ value.Path, t *program.Template, _ bool) {
				if !seen[t] {
					more := expressionsOf(t)
					if seen[t] = true; sc.spend((1 + len(more)) * valueCost) {
						list = append(list, more...)
					}
				}
			})
		}
	}
	return list
}

// typeOfVars returns a type that has the one variable that a read names, or nil.
func (sc *scope) typeOfVars(r expr.Read) *objectType {
	t := sc.variable(r)
	if t == nil || len(sc.problems) > 0 {
		return nil
	}
	return &objectType{name: "vars", root: &schema{typ: "object", fields: map[string]*schema{r.Path[0].Field: sc.schemaOf(t)}}}
}

var typeOfKind = map[value.Kind]string{value.Bool: "boolean", value.Number: "number", value.String: "string", value.Object: "object", value.List: "array"}

// schemaOf returns the schema of what a template gives. A string that is not checked yet may give anything.
func (sc *scope) schemaOf(t *program.Template) *schema {
	switch {
	case !sc.spend(valueCost / 10):
		return nil
	case t.Parts != nil:
		return sc.given[t].schema
	case t.Splits():
		s := &schema{typ: "object", fields: map[string]*schema{}}
		for _, m := range t.Members {
			s.fields[m.Key] = sc.schemaOf(m.Value)
		}
		return s
	case t.Constant.Kind() == value.Object:
		s := &schema{typ: "object", fields: map[string]*schema{}}
		for _, m := range t.Constant.Members() {
			s.fields[m.Key] = sc.schemaOf(&program.Template{Constant: m.Value})
		}
		return s
	case t.Constant.Exists():
		return &schema{typ: typeOfKind[t.Constant.Kind()], open: true}
	}
	return &schema{typ: typeOfKind[t.Kind], open: true}
}

// throughAlias returns a read of a variable that is only another read, as a read of what that one selects. The variable's
// own path has so many segments.
func throughAlias(r expr.Read, definition *program.Expression, segments int) (expr.Read, bool) {
	if definition == nil || len(r.Path) < segments {
		return r, false
	}
	aliased, ok := definition.OnlyRead()
	if r.Needs >= segments {
		aliased.Needs = len(aliased.Path) + r.Needs - segments
	}
	r.Variable, r.Path, r.Needs = aliased.Variable, slices.Concat(aliased.Path, r.Path[segments:]), aliased.Needs
	return r, ok
}

// variable returns the variable of the input or the node's entry that a read starts with, or nil.
func (sc *scope) variable(r expr.Read) *program.Template {
	if r.Variable != expr.Vars || len(r.Path) == 0 {
		return nil
	}
	return cmp.Or(sc.program.Vars.Var(r.Path[0].Field), sc.entryVars().Var(r.Path[0].Field))
}

// unalias is throughAlias for a read of the node. It returns any other read as it is.
func (sc *scope) unalias(r expr.Read) expr.Read {
	if aliased, ok := throughAlias(r, onlyExpression(program.Node{Template: sc.variable(r)}), 1); ok {
		return aliased
	}
	return r
}
