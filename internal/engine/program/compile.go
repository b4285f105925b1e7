package program

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// What compiling costs for an item of a list, a key of a map, a segment of a path, an expression and each of its
// characters, and a byte of a compiled regular expression.
const (
	itemCost           = 5000
	keyCost            = 3000
	segmentCost        = 250
	expressionCost     = 50_000
	expressionCharCost = 2000
	regexpByteCost     = 8
)

// SuggestionCost is what it costs to look for the nearest spelling of a word among some names.
func SuggestionCost(word string, names int) int { return names * (1000 + 400*min(len(word), 128)) }

// The variables of expressions, by where they stand.
var (
	anywhere    = expr.NewScope(expr.XR, expr.Environment, expr.Context, expr.Resources, expr.Required, expr.Vars)
	afterLoops  = anywhere | expr.NewScope(expr.Items)
	inEntry     = afterLoops | expr.NewScope(expr.Self)
	inLoop      = expr.NewScope(expr.Each)
	inCondition = expr.NewScope(expr.Observed, expr.Desired)
	inDetail    = expr.NewScope(expr.Secrets)
	inTransform = expr.NewScope(expr.Value)
)

// Compile turns an input, encoded as a google.protobuf.Struct, into a program that keeps parts of that string. If the
// input is invalid, the error is Problems, and the program is as much as could be compiled: it may be read, but not run.
func Compile(input string) (*Program, error) {
	p, problems := compile(input, limit.NewBudget(context.Background(), 0))
	if problems != nil {
		return p, problems
	}
	return p, nil
}

// checkSize rejects an input that is too large to read.
func checkSize(input string) Problems {
	if len(input) <= limit.InputBytes {
		return nil
	}
	return Problems{{Message: limit.Errorf("the input has %d bytes, and may have %d", len(input), limit.InputBytes).Error()}}
}

// compile is Compile within a budget. If that is interrupted, nothing that it returns is of use.
func compile(input string, budget limit.Budget) (*Program, Problems) {
	if problems := checkSize(input); problems != nil {
		return &Program{}, problems
	}
	c := &compiler{
		report:  report{budget: budget},
		program: &Program{bytes: len(input)},
		paths:   map[string]*Path{},
	}
	in := &v1beta1.Resources{}
	// If the error is the budget's, spend reports it.
	if err := c.compile(input, in); err != nil && c.spend(root, 0) {
		c.problems = append(c.problems, Problem{Message: err.Error()})
	}
	if len(c.problems) == 0 {
		return c.program, nil
	}
	for i := range c.problems {
		c.problems[i].Entry = nameAt(in, c.problems[i].Place)
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return a.Place.Compare(b.Place) })
	return c.program, c.problems
}

// nameAt returns the name of the entry or patch set that holds a place.
func nameAt(in *v1beta1.Resources, place Place) string {
	switch path := place.Path(); {
	case len(path) < 2 || path[1].Type != value.SegmentIndex:
	case path[0].Field == "resources" && int(path[1].Index) < len(in.Resources):
		return in.Resources[path[1].Index].Name
	case path[0].Field == "patchSets" && int(path[1].Index) < len(in.PatchSets):
		return in.PatchSets[path[1].Index].Name
	}
	return ""
}

type compiler struct {
	report
	program *Program
	sets    map[string]*PatchSet
	// arena is for looking into values. The program keeps nothing of it.
	arena *value.Arena
	// Compositions repeat their paths and expressions, which are therefore shared.
	paths    map[string]*Path
	programs map[programKey]*expr.Program
	// used gathers the variables that expressions read.
	used expr.Scope

	// These say where in the input the compiler is. hiddenVars are the entry's, while its forEach is compiled.
	entryVars, hiddenVars *Vars
	limitation            limitation
	deciding              bool
	// readsSelf is that of the entry at hand.
	readsSelf map[*Expression]bool
	// deferred is not nil while it is open which vars there are, and resolving has the vars that lead to the one at hand.
	deferred  *[]varsRead
	resolving []*Template
	// setsInUse has the patch sets whose vars have been checked, each with the last entry's vars that it was.
	setsInUse map[*PatchSet]*Vars
}

func (c *compiler) compile(input string, in *v1beta1.Resources) (err error) {
	defer value.Catch(&err)
	c.arena = value.NewArena()
	defer c.arena.Release()
	c.arena.ChargeTo(&c.budget)
	c.decode(c.arena.Adopt(value.Encoded(input)), reflect.ValueOf(in).Elem(), root)

	p := c.program
	c.vars(in.Vars, afterLoops|inCondition|inDetail, &p.Vars, root.field("vars"))
	p.Condition = c.condition(in.Condition, anywhere, root)
	p.OriginLabels = in.OriginLabels
	p.CRDs = enum(c, in.CRDs, root, "crds")
	p.TTL = c.ttl(in.TTL)
	taken := map[string]bool{}
	p.Requirements = each(c, in.RequiredResources, root.field("requiredResources"), func(in *v1beta1.RequiredResource, at *cursor) Requirement {
		return c.requirement(in, taken, at)
	})
	p.Validations = each(c, in.Validations, root.field("validations"), c.validation)
	c.patchSets(in.PatchSets)
	if in.Environment != nil {
		p.Environment = each(c, in.Environment.Patches, root.field("environment").field("patches"), func(in *v1beta1.EnvironmentPatch, at *cursor) Patch {
			return c.patch(string(enum(c, in.Type, at, "type")), &in.Patch, environmentList, anywhere, at)
		})
	}
	c.entries(in.Resources)
	c.checkUnusedSets()
	p.Status = c.status(in.Status)
	p.Secret = c.secret(in.WriteConnectionSecretToRef)
	p.StatusConditions = each(c, in.StatusConditions, root.field("statusConditions"), c.statusCondition)
	if len(in.Resources) == 0 && len(p.Environment) == 0 && in.Status == nil && len(p.Validations) == 0 && len(c.problems) == 0 {
		c.errorf(root.field("resources"), "an input needs resources, environment patches, a status or validations")
	}
	return nil
}

func (c *compiler) ttl(text string) time.Duration {
	if text == "" {
		return DefaultTTL
	}
	ttl, err := time.ParseDuration(text)
	if err != nil || ttl < 0 {
		c.errorf(root.field("ttl"), "must be a duration such as 30s or 5m, not %.80q", text)
	}
	return ttl
}

func (c *compiler) secret(in *v1beta1.SecretReference) *SecretReference {
	if in == nil {
		return nil
	}
	patches := each(c, in.Patches, root.field("writeConnectionSecretToRef").field("patches"), func(in *v1beta1.SecretPatch, at *cursor) Patch {
		return c.patch(string(enum(c, in.Type, at, "type")), &in.Patch, secretList, anywhere, at)
	})
	return &SecretReference{Name: in.Name, Namespace: in.Namespace, Patches: patches}
}

func (c *compiler) requirement(in *v1beta1.RequiredResource, taken map[string]bool, at *cursor) Requirement {
	c.require(in.APIVersion != "", at, "apiVersion")
	c.require(in.Kind != "", at, "kind")
	if c.require(in.Name != "", at, "name") && taken[in.Name] {
		c.errorf(at.field("name"), "another required resource is named %.253q", in.Name)
	}
	taken[in.Name] = true
	if (in.NameExpression == "") == (in.LabelsExpression == "") {
		c.errorf(at.field("nameExpression"), "exactly one of nameExpression and labelsExpression is required")
	}
	return Requirement{
		Place: at.place(), Name: in.Name, APIVersion: in.APIVersion, Kind: in.Kind,
		MatchName:   c.expression(in.NameExpression, anywhere, at, "nameExpression", value.String),
		MatchLabels: c.expression(in.LabelsExpression, anywhere, at, "labelsExpression", value.Object),
		Namespace:   c.expression(in.NamespaceExpression, anywhere, at, "namespaceExpression", value.String),
	}
}
