package validate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// indexRequired finds the types of the resources that the input and the step ask for.
func (s *step) indexRequired() {
	s.required = map[string]*objectType{}
	for i, q := range s.source.Requirements.RequiredResources {
		s.required[q.RequirementName] = s.resourceType(q.APIVersion, q.Kind, s.source.Place.Field("requirements").Field("requiredResources").Item(i))
	}
	for _, q := range s.program.Requirements {
		s.required[q.Name] = s.resourceType(q.APIVersion, q.Kind, s.source.InputPlace(), q.Place)
	}
}

// checkExpression checks what an expression reads, and returns what it may give.
func (sc *scope) checkExpression(e *program.Expression) valueSet {
	if !sc.spend(len(e.Reads()) * patchCost / 2) {
		return anyValue
	}
	for _, f := range e.Fields() {
		if isInContext(f) {
			sc.logRead(f, e.Place, e)
		}
	}
	_, isOnlyRead := e.OnlyRead()
	for _, r := range sc.readsOf(e) {
		if f := misspelledExternalName(r.Path, r.Variable == expr.Self || r.Variable == expr.Resources); f != nil {
			sc.add(sc.readAt(r, e), f)
		}
		if field := sc.checkSelection(r, e); field != nil && isOnlyRead {
			return sc.valuesOf(field, r.Variable != expr.XR || sc.isNarrowed(program.XR, r.Path))
		}
	}
	return valueSet{kinds: slices.DeleteFunc(slices.Clone(allKinds), func(k value.Kind) bool { return !e.Gives(k) })}
}

// readsOf returns an expression's reads. What a macro reads of the items of a list counts as a read of the first item.
func (sc *scope) readsOf(e *program.Expression) []expr.Read {
	reads := slices.Clip(e.Reads())
	for _, r := range e.Reads() {
		if len(r.OfItems) == 0 || !sc.isList(r) || !sc.spend(len(r.OfItems)*valueCost) {
			continue
		}
		for _, item := range r.OfItems {
			item.Variable, item.Needs = r.Variable, len(r.Path)+1+item.Needs
			item.Path = slices.Concat(r.Path, value.Path{{Type: value.SegmentIndex}}, item.Path)
			reads = append(reads, item)
		}
	}
	return reads
}

// isList reports whether a read is known to select a list.
func (sc *scope) isList(r expr.Read) bool {
	in, path, unknown := sc.resolve(r)
	if in == nil {
		return unknown == nil && len(r.Path) == 1 && (r.Variable == expr.Items || r.Variable == expr.Required)
	}
	field, _ := follow(in.root, path)
	return field != nil && field.typ == "array"
}

// readAt returns where the variable of a read is.
func (s *step) readAt(r expr.Read, e *program.Expression) diagnostic.Position {
	return s.spanAt(e.SpanOf(r), e.Place, e.InKey)
}

// expressionAt returns where an expression is, which may be a part of a string.
func (s *step) expressionAt(e *program.Expression) diagnostic.Position {
	return s.spanAt(expr.Span{Start: e.Offset, End: e.Offset + len(e.Text())}, e.Place, e.InKey)
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// celPath returns a path from a variable in CEL's syntax.
func celPath(v expr.Variable, path value.Path) string {
	var b strings.Builder
	b.WriteString(v.String())
	for _, s := range path {
		switch {
		case s.Type == value.SegmentIndex:
			fmt.Fprintf(&b, "[%d]", s.Index)
		case identifier.MatchString(s.Field):
			b.WriteString("." + s.Field)
		default:
			fmt.Fprintf(&b, "['%s']", s.Field)
		}
	}
	return b.String()
}

// checkSelection checks one read of an expression, and returns the schema of what it selects.
func (sc *scope) checkSelection(r expr.Read, e *program.Expression) *schema {
	in, path, unknown := sc.resolve(r)
	if unknown != nil && !sc.variesByUse(r) {
		sc.addForUse(sc.readAt(r, e), unknown)
	}
	if in == nil {
		return nil
	}
	field, bad := follow(in.root, path)
	if bad != nil && !sc.variesByUse(r) {
		bad.format = func(meant value.Path) string {
			return celPath(r.Variable, slices.Concat(r.Path[:len(r.Path)-len(path)], meant))
		}
		sc.reportBadPath(sc.readAt(r, e), bad, in, neverSet, false)
	}
	return field
}

// variesByUse reports whether a read is in a patch set that has several uses, and may be meant for only some of them.
func (sc *scope) variesByUse(r expr.Read) bool {
	return sc.via != nil && expr.NewScope(expr.Self, expr.Each, expr.Items, expr.Vars).Has(r.Variable) && sc.sets[sc.via.Set].uses > 1
}

// resolve returns the type that a read selects from and the path from there, or a finding if it has an unknown name.
func (sc *scope) resolve(r expr.Read) (*objectType, value.Path, *diagnostic.Diagnostic) {
	switch r.Variable {
	case expr.XR:
		return sc.xr, r.Path, nil
	case expr.Self:
		return sc.self, r.Path, nil
	case expr.Value:
		return &objectType{name: "the value", root: sc.input}, r.Path, nil
	case expr.Each:
		fields := map[string]*schema{"index": integerSchema, "key": stringSchema, "value": sc.item}
		return &objectType{name: "each", root: &schema{typ: "object", fields: fields}}, r.Path, nil
	case expr.Vars:
		return sc.typeOfVars(r), r.Path, nil
	case expr.Observed:
		if r.Path.HasPrefix(value.Fields("composite", "resource")) {
			return sc.xr, r.Path[2:], nil
		}
	case expr.Items:
		return sc.resolveList(r.Path, sc.earlierLoop, sc.program.Names, "no earlier entry with a forEach is named %.253q")
	case expr.Required:
		requiredNames := func() []string { return slices.Collect(maps.Keys(sc.required)) }
		return sc.resolveList(r.Path, func(name string) *objectType { return sc.required[name] }, requiredNames, "no required resource is named %.253q")
	case expr.Resources, expr.Secrets:
		if len(r.Path) == 0 {
			break
		}
		if name := r.Path[0].Field; r.Variable == expr.Secrets || !sc.resources.mayHave(name) {
			return nil, nil, sc.unknownResource(name)
		}
		return sc.resources.typeOf(r.Path[0].Field), r.Path[1:], nil
	default:
	}
	return nil, nil, nil
}

// earlierLoop returns the type that the last forEach of a name before the node composes, or nil.
func (sc *scope) earlierLoop(name string) *objectType {
	for _, e := range slices.Backward(sc.program.Named(name)) {
		if e.ForEach != nil && (sc.Entry == nil || e.Index < sc.Entry.Index) {
			return sc.entries[e.Index].self
		}
	}
	return nil
}

// resolveList is resolve for a map of lists of resources. Of the candidates, those that have an itemType are its keys.
func (sc *scope) resolveList(path value.Path, itemType func(string) *objectType, candidates func() []string, unknown string) (*objectType, value.Path, *diagnostic.Diagnostic) {
	if len(path) == 0 {
		return nil, nil, nil
	}
	name := path[0].Field
	switch item := itemType(name); {
	case item == nil && len(sc.problems) == 0:
		if names := candidates(); sc.spend(len(names) * valueCost) {
			slices.Sort(names)
			names = slices.DeleteFunc(slices.Compact(names), func(c string) bool { return itemType(c) == nil })
			return nil, nil, finding(UnknownName, fmt.Sprintf(unknown, name), didYouMean(spelling.Nearest(name, names)))
		}
	case item == nil || len(path) == 1:
	case path[1].Type == value.SegmentIndex:
		return item, path[2:], nil
	default:
		return nil, nil, finding(WrongType, fmt.Sprintf("%.253q is a list of resources, not one resource", name), "pick one with [0]")
	}
	return nil, nil, nil
}
