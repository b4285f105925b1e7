package validate

import (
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
	if len(r.Path) == 0 || len(sc.problems) > 0 {
		return nil
	}
	for _, vars := range []*program.Vars{sc.program.Vars, sc.entryVars()} {
		if name := r.Path[0].Field; vars.Var(name) != nil {
			return &objectType{name: "vars", root: &schema{typ: "object", fields: map[string]*schema{name: sc.schemaOf(vars.Var(name))}}}
		}
	}
	return nil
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
