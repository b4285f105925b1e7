package validate

import (
	"fmt"
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A scope is a node of a step's program, with what is known there.
type scope struct {
	*step
	program.Node

	// via is the PatchSet patch that leads to the node, if any.
	via *program.Patch
	// self is the type of the entry's resource.
	self *objectType
	// item is the schema of the forEach's items, and input that of a cel transform's value.
	item, input *schema
	// guards are the expressions of the computed keys above a string. If a key is omitted, so is its value.
	guards []*program.Expression
}

func (s *step) scopeOf(n program.Node, via *program.Patch) *scope {
	sc := &scope{step: s, Node: n, via: via, self: untypedResource}
	if n.Entry != nil {
		sc.self, sc.item = s.entries[n.Entry.Index].self, s.entries[n.Entry.Index].item
	}
	return sc
}

// walk checks nodes. It adds each patch to its entry, and returns those that are in none.
func (s *step) walk(nodes iter.Seq[program.Node]) (outside []patchUse) {
	var via *program.Patch
	for n := range nodes {
		if n.Via == "" {
			via = nil
		}
		s.passesOn = s.passesOn || passesOn(n)
		switch sc := s.scopeOf(n, via); {
		case !s.spend(0):
			return outside
		case n.Patch != nil && n.Patch.Set == nil && (n.Patch.To == program.Nowhere || s.hasProblem(n.Patch.Place)):
		case n.Role == program.RolePatchSet:
			via = n.Patch
		case n.Role == program.RolePatch && n.Patch.Template != nil:
			sc.checkStatus()
		case n.Role == program.RolePatch && n.Entry == nil:
			outside = append(outside, sc.checkPatch())
		case n.Role == program.RolePatch:
			e := &s.entries[n.Entry.Index]
			e.patches = append(e.patches, sc.checkPatch())
		case n.Role == program.RoleDependency:
			sc.checkDependency()
		case n.Role == program.RoleDetail:
			sc.checkDetail()
		case n.Template != nil:
			sc.checkString(n.Template)
			sc.logWriter(!mayOmit(n.Template) && len(sc.keys) == 0)
			if n.Role == program.RoleForEach {
				sc.checkMatrixPart()
			}
		case n.Expression != nil:
			values := sc.checkExpression(n.Expression)
			if n.Expression.Decides || n.Role == program.RoleValidation || n.Role == program.RoleReadiness {
				sc.checkOptionalFields([]*program.Expression{n.Expression}, nil)
			}
			if n.Role == program.RoleForEach && n.Expression == n.Entry.ForEach.In {
				s.entries[n.Entry.Index].item = values.schema.item()
			}
		}
	}
	return outside
}

// conditions returns those that the node is under, or is. Validations count, because nothing runs for an XR that fails one.
func (sc *scope) conditions() []*program.Expression {
	all := append(slices.Clip(sc.guards), sc.program.Condition)
	for _, v := range sc.program.Validations {
		all = append(all, v.Rule)
	}
	sc.spend(len(sc.program.Validations) * valueCost)
	if sc.Entry != nil && sc.Role != program.RoleForEach {
		all = append(all, sc.Entry.Condition)
	}
	for _, p := range []*program.Patch{sc.via, sc.Patch} {
		if p != nil {
			all = append(all, p.Condition)
		}
	}
	return slices.DeleteFunc(all, func(e *program.Expression) bool { return e == nil })
}

// addForUse is add for a finding that depends on where a patch set is used.
func (sc *scope) addForUse(at diagnostic.Position, f *diagnostic.Diagnostic) {
	if sc.via != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("the patch set is used on line %d", sc.keyAt(sc.via.Place).Line))
	}
	sc.add(at, f)
}
