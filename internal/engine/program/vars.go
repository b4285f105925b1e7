package program

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// Vars are variables by name. They are a Template that splits, or nil.
type Vars = Template

// Var returns the template of a variable, or nil.
func (t *Template) Var(name string) *Template {
	if t == nil {
		return nil
	}
	return t.Field(name)
}

// Uses returns the variables that a template of vars reads, those that it reads through other vars included.
func (t *Template) Uses() expr.Scope { return t.uses }

// VarsOf iterates over the parts of vars that a read of them leads to, each with its path and whether it is the
// entry's. A nil part is a field that is not there.
func VarsOf(read expr.Read, input, entry *Vars, yield func(path value.Path, t *Template, ofEntry bool)) {
	for i, vars := range [...]*Vars{input, entry} {
		switch {
		case vars == nil:
		case len(read.Path) == 0:
			for _, m := range vars.Members {
				yield(value.Fields(m.Key), m.Value, i == 1)
			}
		case vars.Field(read.Path[0].Field) != nil:
			t, depth := vars.Descend(read.Path)
			yield(read.Path[:depth], t, i == 1)
		}
	}
}

// A limitation is what a part of the input may not read, though its scope has it.
type limitation struct {
	variables expr.Scope
	// why completes "it cannot read VARIABLE".
	why string
}

// A varsRead is an expression that reads vars, with what it may read itself.
type varsRead struct {
	*Expression
	allowed expr.Scope
}

// vars compiles the input's or an entry's variables, and makes them those that expressions see from now on.
func (c *compiler) vars(in map[string]v1beta1.JSON, scope expr.Scope, into **Vars, at *cursor) {
	if len(in) == 0 {
		return
	}
	vars := &Vars{Place: at.place(), Kind: value.Object}
	reads := c.deferring(func() {
		for _, name := range slices.Sorted(maps.Keys(in)) {
			if c.program.Vars.Var(name) != nil {
				c.errorf(at.field(name), "the input has a variable of this name too")
			}
			t := c.template(c.json(new(in[name])), scope, at.field(name))
			t.Place = at.field(name).place()
			vars.Members = append(vars.Members, Member{Key: name, Value: t})
		}
	})
	*into = vars
	c.resolve(vars, into != &c.program.Vars)
	for _, read := range reads {
		c.checkVars(read)
	}
}

// deferring returns the expressions that a function compiles that read vars, to be checked when those are known.
func (c *compiler) deferring(compile func()) []varsRead {
	c.deferred = new([]varsRead)
	defer func() { c.deferred = nil }()
	compile()
	return *c.deferred
}

// resolve works out what a template of vars uses, and rejects a cycle.
func (c *compiler) resolve(t *Template, ofEntry bool) expr.Scope {
	if t == nil {
		return 0
	}
	if t.resolved || t.Constant.Exists() || !c.spend(root, templateCost) {
		return t.uses
	}
	if t.resolving {
		var cycle []string
		for _, outer := range c.resolving[slices.Index(c.resolving, t):] {
			if !outer.Splits() {
				cycle = append(cycle, string(outer.Place))
			}
		}
		c.problem(Problem{Place: t.Place, Message: "is part of a cycle, in which each of these reads the next: " + spelling.List(cycle)})
		t.resolved = true
		return 0
	}
	t.resolving, c.resolving = true, append(c.resolving, t)
	var entry *Vars
	if ofEntry {
		entry = c.entryVars
	}
	for _, m := range t.Members {
		t.uses |= c.resolve(m.ComputedKey, ofEntry) | c.resolve(m.Value, ofEntry)
	}
	for _, part := range t.Parts {
		if part.Expression == nil {
			continue
		}
		t.uses |= part.Expression.Uses()
		for read := range part.Expression.VarsReads() {
			VarsOf(read, c.program.Vars, entry, func(_ value.Path, other *Template, ofEntry bool) { t.uses |= c.resolve(other, ofEntry) })
		}
	}
	t.resolved, c.resolving = true, c.resolving[:len(c.resolving)-1]
	return t.uses
}

// checkVars rejects an expression that reads a variable that nothing defines here, or something through one that it may
// not read.
func (c *compiler) checkVars(e varsRead) {
	for read := range e.VarsReads() {
		reject := func(suggestion string, err error) {
			inText := e.errorAt(read, err)
			c.problem(Problem{Place: e.Place, AtKey: e.InKey, InText: inText, Message: err.Error(), Suggestion: suggestion})
		}
		found := len(read.Path) == 0
		VarsOf(read, c.program.Vars, c.entryVars, func(path value.Path, t *Template, _ bool) {
			if found = true; t == nil || !c.spend(root, segmentCost) {
				return
			}
			if t.uses.Has(expr.Self) {
				c.readsSelf[e.Expression] = true
			}
			if t.uses&^e.allowed != 0 {
				reject("", fmt.Errorf("vars.%s reads %s, which is not available here", path, (t.uses&^e.allowed).First()))
			}
		})
		if found {
			continue
		}
		var names []string
		VarsOf(expr.Read{}, c.program.Vars, c.entryVars, func(path value.Path, _ *Template, _ bool) { names = append(names, path[0].Field) })
		switch name := read.Path[0].Field; {
		case c.hiddenVars.Var(name) != nil:
			reject("", errors.New("an entry's variables are evaluated for each item, so its forEach cannot read them"))
		case c.spend(root, SuggestionCost(name, len(names))):
			reject(spelling.Nearest(name, names), fmt.Errorf("no variable is named %.253q here", name))
		}
	}
}
