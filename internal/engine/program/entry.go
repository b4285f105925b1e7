package program

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

func (c *compiler) entries(in []v1beta1.Entry) {
	p := c.program
	p.Entries = each(c, in, root.field("resources"), c.entry)
	c.entryVars = nil
	p.named = make(map[string][]*Entry, len(in))
	for i := range p.Entries {
		e := &p.Entries[i]
		if p.named[e.Name] = append(p.named[e.Name], e); e.ResourceName != nil {
			p.Renaming = append(p.Renaming, e)
		}
	}
	walk := cycleWalk{compiler: c, positions: map[string]int{}}
	for i := range p.Entries {
		if e := &p.Entries[i]; len(e.DependsOn) > 0 {
			walk.from(e.Name)
		}
	}
}

// A cycleWalk follows dependsOn, and rejects each dependency that closes a cycle.
type cycleWalk struct {
	*compiler
	trail []string
	// positions has where each name is on the trail, or -1 once the walk is done with it.
	positions map[string]int
}

func (w *cycleWalk) from(name string) {
	if _, seen := w.positions[name]; seen {
		return
	}
	w.positions[name], w.trail = len(w.trail), append(w.trail, name)
	for _, e := range w.program.named[name] {
		for i, next := range e.DependsOn {
			if position, seen := w.positions[next]; seen && position >= 0 && !w.full() {
				at := root.field("resources").item(e.Index).field("dependsOn").item(i)
				w.errorf(at, "closes a cycle, in which each of these waits for the next: %s", spelling.List(w.trail[position:]))
			}
			w.from(next)
		}
	}
	w.positions[name], w.trail = -1, w.trail[:len(w.trail)-1]
}

// bareExpression finds the start of an expression where a template was needed.
var bareExpression = regexp.MustCompile(`\b(xr\.(spec|metadata|status)\.|each\.(key|value|index)\b|vars\.)`)

func (c *compiler) entry(in *v1beta1.Entry, at *cursor) Entry {
	c.require(in.Name != "", at, "name")
	e := Entry{Place: at.place(), Name: in.Name, Index: at.index, DependsOn: in.DependsOn}
	c.program.bytes += 96 + 16*cap(in.DependsOn) // Its place among the named ones too.
	scope := inEntry
	if in.ForEach != nil {
		scope |= inLoop
	}
	if len(in.Vars) > 0 {
		e.readsSelf = map[*Expression]bool{}
	}
	c.entryVars, c.readsSelf = nil, e.readsSelf
	c.vars(in.Vars, scope|inCondition|inDetail, &c.entryVars, at.field("vars"))
	if e.Vars = c.entryVars; in.ForEach != nil {
		e.ForEach = c.forEach(in.ForEach, at.field("forEach"))
	}
	c.limited(limitation{expr.NewScope(expr.Resources, expr.Items, expr.Self), "in a resourceName, which must be known before any resource exists"}, func() {
		e.ResourceName = c.optionalText(in.ResourceName, scope, at.field("resourceName"))
	})
	if !strings.Contains(in.ResourceName, "${") && bareExpression.MatchString(in.ResourceName) {
		c.errorf(at.field("resourceName"), "is a template, so put the expression in ${ and }; as a literal name it would replace the live resource")
	}
	c.base(&e, in, scope, at)
	if in.Select != nil {
		e.Select = c.selector(in, at.field("select"))
	}
	if in.Lifecycle != nil {
		e.Update = optionalEnum(c, in.Lifecycle.Update, at.field("lifecycle"), "update")
		e.Delete = optionalEnum(c, in.Lifecycle.Delete, at.field("lifecycle"), "delete")
	}
	e.Condition = c.condition(in.Condition, scope, at)
	e.Patches = each(c, in.Patches, at.field("patches"), func(in *v1beta1.ResourcePatch, at *cursor) Patch {
		return c.entryPatch(in, scope, at)
	})
	e.Checks = each(c, in.ReadinessChecks, at.field("readinessChecks"), func(in *v1beta1.ReadinessCheck, at *cursor) Check {
		return c.check(in, scope, at)
	})
	e.Details = each(c, in.ConnectionDetails, at.field("connectionDetails"), func(in *v1beta1.ConnectionDetail, at *cursor) Detail {
		return c.detail(in, scope|inDetail, at)
	})
	return e
}

func (c *compiler) forEach(in *v1beta1.ForEach, at *cursor) *ForEach {
	c.hiddenVars, c.entryVars, c.deciding = c.entryVars, nil, true
	defer func() { c.hiddenVars, c.entryVars, c.deciding = nil, c.hiddenVars, false }()
	loop := &ForEach{
		In:  c.expression(in.In, afterLoops, at, "in", value.List, value.Object),
		Key: c.expression(in.Key, afterLoops|inLoop, at, "key", value.String, value.Number, value.Bool),
	}
	for _, name := range slices.Sorted(maps.Keys(in.Matrix)) {
		at := at.field("matrix").field(name)
		before := len(c.problems)
		part := c.template(c.json(new(in.Matrix[name])), afterLoops, at)
		if part.Place = at.place(); len(c.problems) == before && part.Kind != value.List && part.Constant.Kind() != value.List && part.Whole() == nil {
			c.errorf(at, "must be a list, or one ${expression} that gives a list")
		}
		loop.Matrix = append(loop.Matrix, Member{Key: name, Value: part})
	}
	switch {
	case in.In != "" && loop.Matrix != nil:
		c.errorf(at.field("matrix"), "a forEach has in or matrix, not both")
	case in.In == "" && loop.Matrix == nil && !c.covers(at.field("matrix")):
		c.errorf(at.field("in"), "is required unless matrix is set")
	}
	return loop
}

// base compiles an entry's base or template.
func (c *compiler) base(e *Entry, in *v1beta1.Entry, scope expr.Scope, entry *cursor) {
	source, at := in.Base, entry.field("base")
	if in.Template != nil {
		if source, at = in.Template, entry.field("template"); in.Base != nil {
			c.errorf(at, "an entry has a base or a template, not both")
		}
	}
	if e.Base = c.json(source); !c.isObject(source, at) {
		return
	}
	if err := e.Base.Check(limit.Depth); err != nil {
		c.errorf(at, "%v", err)
		return
	}
	e.BasePlace = at.place()
	base := c.arena.Adopt(e.Base)
	c.require(base.Field("kind").Str() != "", at, "kind")
	e.IsCRD, e.IsSecret = kinds.IsCRD(base), kinds.IsSecret(base)
	if in.Template == nil {
		return
	}
	isSecret := base.Field("apiVersion").Str() == "v1" && base.Field("kind").Str() == "Secret"
	c.limited(limitation{expr.NewScope(expr.Self), "in a template because the resource could never be created; use a patch"}, func() {
		e.Template = c.encodeConstant(c.templateOf(base, func(key string) expr.Scope {
			if isSecret && (key == "data" || key == "stringData") {
				return scope | inDetail
			}
			return scope
		}, at))
	})
	if e.Base = c.encodeConstant(&Template{Constant: e.Template.skeleton()}).Constant; e.Template.Constant.Exists() {
		e.Template = nil
	}
}

func (c *compiler) selector(in *v1beta1.Entry, at *cursor) *Selector {
	if in.Base != nil || in.Template != nil || in.ForEach != nil || in.ResourceName != "" {
		c.errorf(at, "selects resources that are already desired, so the entry cannot have a base, template, forEach or resourceName")
	}
	s := &Selector{APIVersion: in.Select.APIVersion, Kind: in.Select.Kind, Labels: in.Select.MatchLabels}
	c.program.bytes += 64 * len(s.Labels)
	if in.Select.NameRegexp != "" {
		s.Name = c.regexp(in.Select.NameRegexp, at.field("nameRegexp"))
	}
	return s
}

func (c *compiler) check(in *v1beta1.ReadinessCheck, scope expr.Scope, at *cursor) Check {
	check := Check{Type: requiredEnum(c, in.Type, at, "type")}
	switch check.Type {
	case v1beta1.ReadinessNonEmpty:
	case v1beta1.ReadinessMatchTrue, v1beta1.ReadinessMatchFalse:
		check.Want = value.NewBool(check.Type == v1beta1.ReadinessMatchTrue)
	case v1beta1.ReadinessMatchString:
		check.Want = value.NewString(required(c, in.MatchString, at, "matchString"))
	case v1beta1.ReadinessMatchInteger:
		check.Want = value.NewInt(required(c, in.MatchInteger, at, "matchInteger"))
	case v1beta1.ReadinessMatchCondition:
		match := cmp.Or(in.MatchCondition, &v1beta1.MatchCondition{})
		check.ConditionType, check.Want = cmp.Or(match.Type, "Ready"), value.NewString(cmp.Or(match.Status, "True"))
		return check
	case v1beta1.ReadinessExpression:
		check.Expression = c.requiredExpression(in.Expression, scope, at, value.Bool)
		return check
	default:
		return check
	}
	check.Path = c.path(required(c, in.FieldPath, at, "fieldPath"))
	return check
}

func (c *compiler) detail(in *v1beta1.ConnectionDetail, scope expr.Scope, at *cursor) Detail {
	d := Detail{Place: at.place(), Name: in.Name, Type: requiredEnum(c, cmp.Or(in.Type, impliedType(in)), at, "type")}
	switch d.Type {
	case v1beta1.DetailFromValue:
		d.Text = required(c, in.Value, at, "value")
	case v1beta1.DetailFromConnectionSecretKey:
		d.Text = required(c, in.FromConnectionSecretKey, at, "fromConnectionSecretKey")
	case v1beta1.DetailFromFieldPath:
		d.Path = c.path(required(c, in.FromFieldPath, at, "fromFieldPath"))
	case v1beta1.DetailFromExpression:
		d.Expression = c.requiredExpression(in.Expression, scope, at)
	}
	if d.Name == "" && in.FromConnectionSecretKey != nil {
		d.Name = *in.FromConnectionSecretKey
	}
	c.require(d.Name != "" || c.covers(at.field("fromConnectionSecretKey")), at, "name")
	d.Transforms = c.transforms(in.Transforms, scope, at)
	return d
}

func impliedType(in *v1beta1.ConnectionDetail) v1beta1.DetailType {
	switch {
	case in.Value != nil:
		return v1beta1.DetailFromValue
	case in.FromConnectionSecretKey != nil:
		return v1beta1.DetailFromConnectionSecretKey
	case in.FromFieldPath != nil:
		return v1beta1.DetailFromFieldPath
	case in.Expression != "":
		return v1beta1.DetailFromExpression
	}
	return ""
}
