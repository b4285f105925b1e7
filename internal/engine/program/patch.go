package program

import (
	"maps"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// merges has the policies that merge.
var merges = map[v1beta1.TargetPolicy]value.MergeOptions{
	v1beta1.PolicyMergeObjects:                  {KeepTarget: true},
	v1beta1.PolicyMergeObject:                   {KeepTarget: true},
	v1beta1.PolicyMergeObjectsAppendArrays:      {KeepTarget: true, AppendLists: true},
	v1beta1.PolicyForceMergeObjects:             {},
	v1beta1.PolicyForceMergeObjectsAppendArrays: {AppendLists: true},
	v1beta1.PolicyAppendArray:                   {AppendLists: true},
}

func (c *compiler) patchSets(in []v1beta1.PatchSet) {
	c.program.PatchSets = each(c, in, root.field("patchSets"), func(in *v1beta1.PatchSet, at *cursor) PatchSet {
		c.require(in.Name != "", at, "name")
		c.used = 0
		set := PatchSet{Place: at.place(), Name: in.Name}
		set.varsReads = c.deferring(func() {
			set.Patches = each(c, in.Patches, at.field("patches"), func(in *v1beta1.PatchSetPatch, at *cursor) Patch {
				return c.patch(string(enum(c, in.Type, at, "type")), &in.Patch, entryList, inEntry|inLoop, at)
			})
		})
		set.usesEach = c.used.Has(expr.Each)
		return set
	})
	c.setsInUse = map[*PatchSet]*Vars{}
	c.sets = make(map[string]*PatchSet, len(in))
	for i := range in {
		c.sets[in[i].Name] = &c.program.PatchSets[i]
	}
}

func (c *compiler) entryPatch(in *v1beta1.ResourcePatch, scope expr.Scope, at *cursor) Patch {
	patchType := string(enum(c, in.Type, at, "type"))
	if patchType != v1beta1.PatchSetReference {
		return c.patch(patchType, &in.Patch, entryList, scope, at)
	}
	p := Patch{Place: at.place(), Type: patchType, Condition: c.condition(in.Condition, scope, at), Set: c.sets[in.PatchSetName]}
	switch name := at.field("patchSetName"); {
	case !c.require(in.PatchSetName != "", at, "patchSetName"):
	case p.Set == nil && c.spend(name, SuggestionCost(in.PatchSetName, len(c.sets))):
		c.unknown(name, "patch set", in.PatchSetName, slices.Sorted(maps.Keys(c.sets)))
	case p.Set != nil && p.Set.usesEach && !scope.Has(expr.Each):
		c.errorf(name, "the patch set %.253q reads each, and this entry has no forEach", in.PatchSetName)
	case p.Set != nil && p.Set.varsReads != nil:
		c.checkSet(p.Set)
	}
	return p
}

// checkSet checks a patch set against the variables of the entry that uses it.
func (c *compiler) checkSet(set *PatchSet) {
	if vars, checked := c.setsInUse[set]; !checked || vars != c.entryVars {
		for _, read := range set.varsReads {
			c.checkVars(read)
		}
	}
	c.setsInUse[set] = c.entryVars
}

// checkUnusedSets checks the patch sets that no entry uses against the variables of all entries.
func (c *compiler) checkUnusedSets() {
	c.entryVars = &Vars{Kind: value.Object}
	for _, e := range c.program.Entries {
		for i := 0; e.Vars != nil && i < len(e.Vars.Members); i++ {
			c.entryVars.Members = append(c.entryVars.Members, Member{Key: e.Vars.Members[i].Key, Value: &Template{}})
		}
	}
	slices.SortFunc(c.entryVars.Members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	for i := range c.program.PatchSets {
		if _, used := c.setsInUse[&c.program.PatchSets[i]]; !used {
			c.checkSet(&c.program.PatchSets[i])
		}
	}
	c.entryVars = nil
}

// patch compiles a patch of any list. Its type is empty if that was not valid.
func (c *compiler) patch(patchType string, in *v1beta1.Patch, l list, scope expr.Scope, at *cursor) Patch {
	r, combines := routeOf(patchType, l)
	p := Patch{
		Place: at.place(), Type: patchType, From: r.from, To: r.to,
		Condition:  c.condition(in.Condition, scope, at),
		Default:    c.optionalJSON(in.Default),
		Transforms: c.transforms(in.Transforms, scope, at),
	}
	switch {
	case patchType == "":
	case combines:
		p.Combine = c.combine(required(c, in.Combine, at, "combine"), scope, at.field("combine"))
	default:
		c.source(&p, in, scope, at)
	}
	if p.Source == nil && (p.Combine != nil || p.Value != nil || in.Expression != "" && patchType != "") {
		c.require(in.ToFieldPath != nil && (*in.ToFieldPath != "" || !combines), at, "toFieldPath")
	}
	if in.ToFieldPath != nil {
		p.Target = c.path(*in.ToFieldPath)
	} else {
		p.Target = c.path(in.FromFieldPath)
	}
	p.ReadsResource = p.From == Resource && (p.Source != nil || combines || p.Expression != nil && p.Expression.Uses().Has(expr.Self))
	if in.Policy != nil {
		c.policy(&p, in.Policy, at.field("policy"))
	}
	return p
}

func (c *compiler) source(p *Patch, in *v1beta1.Patch, scope expr.Scope, at *cursor) {
	given := make([]string, 0, 3)
	if in.FromFieldPath != "" {
		p.Source, given = c.path(in.FromFieldPath), append(given, "fromFieldPath")
	}
	if in.Expression != "" {
		p.Expression, given = c.expression(in.Expression, scope, at, "expression"), append(given, "expression")
	}
	if in.Value != nil {
		p.Value, given = c.optionalJSON(in.Value), append(given, "value")
	}
	switch {
	case len(given) > 1:
		c.errorf(at.field(given[1]), "a patch has one source, and this has %s", strings.Join(given, " and "))
	case len(given) == 0 && !c.covers(at.field("expression")) && !c.covers(at.field("value")):
		c.errorf(at.field("fromFieldPath"), "is required unless expression or value is set")
	}
}

func (c *compiler) combine(in v1beta1.Combine, scope expr.Scope, at *cursor) *Combine {
	requiredEnum(c, in.Strategy, at, "strategy")
	c.require(len(in.Variables) > 0, at, "variables")
	format := c.format(required(c, required(c, in.String, at, "string").Format, at.field("string"), "fmt"))
	printed := format.Verbs(len(in.Variables))
	variables := each(c, in.Variables, at.field("variables"), func(in *v1beta1.Variable, at *cursor) Variable {
		c.require(in.FromFieldPath != "", at, "fromFieldPath")
		return Variable{
			Source:     c.path(in.FromFieldPath),
			Default:    c.optionalJSON(in.Default),
			Transforms: c.transforms(in.Transforms, scope, at),
			Printed:    printed[at.index] != "",
		}
	})
	return &Combine{Variables: variables, Format: format}
}

func (c *compiler) format(text string) *transform.Format {
	const pieceBytes = 96
	size := pieceBytes * (strings.Count(text, "%") + 2)
	if !c.spend(root, 8*size) {
		text = ""
	}
	c.program.bytes += size
	return transform.ParseFormat(text)
}

func (c *compiler) policy(p *Patch, in *v1beta1.Policy, at *cursor) {
	p.Required = enum(c, in.FromFieldPath, at, "fromFieldPath") == v1beta1.SourceRequired
	p.Optional = in.FromFieldPath == v1beta1.SourceOptional
	p.Once = enum(c, in.Update, at, "update") == v1beta1.UpdateSkip
	p.MergeOptions, p.Merges = merges[enum(c, in.ToFieldPath, at, "toFieldPath")]
	if native := in.MergeOptions; native != nil && in.ToFieldPath == "" {
		p.MergeOptions, p.Merges = value.MergeOptions{KeepTarget: native.KeepMapValues, AppendLists: native.AppendSlice}, true
	}
	c.program.ForcesMerges = c.program.ForcesMerges || p.Merges && !p.MergeOptions.KeepTarget
}
