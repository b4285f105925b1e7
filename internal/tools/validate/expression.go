package validate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// findRequired notes what the input and the step ask for.
func (s *step) findRequired() {
	s.required = map[string]*subject{}
	add := func(name, apiVersion, kind string, place ...program.Place) {
		s.required[name] = s.subject(kschema.FromAPIVersionAndKind(apiVersion, kind), someResource, place...)
	}
	for i, q := range s.source.Requirements.RequiredResources {
		add(q.RequirementName, q.APIVersion, q.Kind, s.source.Place, program.Place("requirements.requiredResources").Item(i))
	}
	for _, q := range s.program.Requirements {
		add(q.Name, q.APIVersion, q.Kind, s.source.InputPlace(), q.Place)
	}
}

func (sc scope) expressions(all ...*program.Expression) {
	for _, e := range all {
		sc.expression(e)
	}
}

// expression checks what an expression reads, and returns what it gives. It may be nil.
func (sc scope) expression(e *program.Expression) domain {
	if e == nil || !sc.afford(len(e.Reads())*patchCost/2) {
		return anything
	}
	d := domain{kinds: slices.DeleteFunc(slices.Clone(allKinds), func(k value.Kind) bool { return !e.Gives(k) })}
	for _, r := range e.Reads() {
		if field := sc.selection(e, r); field != nil && isOnly(e, r) {
			d = sc.domainOf(field, r.Variable != expr.XR || sc.isGuarded(program.XR, r.Path))
		}
	}
	return d
}

// plainly writes a selection as selectionOf does, and drops what makes it optional and changes no type.
var plainly = strings.NewReplacer(".?", ".", "[?", "[", `"`, "'", ".orValue([])", "", ".orValue({})", "")

// isOnly reports whether an expression is nothing but one read.
func isOnly(e *program.Expression, r expr.Read) bool {
	return len(e.Reads()) == 1 && plainly.Replace(strings.TrimSpace(e.Text())) == selectionOf(r.Variable, r.Path)
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// selectionOf writes a path from a variable in CEL.
func selectionOf(v expr.Variable, path value.Path) string {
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

// selection checks one read, and returns the schema of what it ends at.
func (sc scope) selection(e *program.Expression, r expr.Read) *schema {
	at := func() diagnostic.Position { return sc.within(e.Place, func(string) int { return r.Offset }) }
	in, path, unknown := sc.resolve(r)
	switch {
	case r.Variable == expr.Environment:
		sc.flow.read(access{step: sc.step, place: e.Place, offset: r.Offset, location: program.Environment, path: r.Path})
	case r.Variable == expr.Context:
		sc.flow.read(access{step: sc.step, place: e.Place, offset: r.Offset, location: program.Context, path: r.Path})
	case unknown != nil && !sc.isShared(r):
		unknown.Position = at()
		sc.warn(*unknown)
	case in != nil:
		field, m := follow(in.root, path)
		if m != nil && !sc.isShared(r) {
			m.spell = func(meant value.Path) string {
				return selectionOf(r.Variable, slices.Concat(r.Path[:len(r.Path)-len(path)], meant))
			}
			sc.missed(m, in, neverSet, at())
		}
		return field
	}
	return nil
}

// isShared reports whether a read is in a patch set that has several uses, and may be meant for only some of them.
func (sc scope) isShared(r expr.Read) bool {
	varies := expr.NewScope(expr.Self, expr.Each, expr.Items)
	return sc.via != nil && varies.Has(r.Variable) && sc.sets[sc.via.Set].uses > 1
}

// resolve returns what a read leads into and the path from there, or a finding if it names what nothing provides.
func (sc scope) resolve(r expr.Read) (*subject, value.Path, *Finding) {
	switch r.Variable {
	case expr.XR:
		return sc.xr, r.Path, nil
	case expr.Self:
		return sc.self, r.Path, nil
	case expr.Value:
		return &subject{name: "the value", root: sc.input}, r.Path, nil
	case expr.Each:
		fields := map[string]*schema{"index": integer, "key": text, "value": sc.item}
		return &subject{name: "each", root: &schema{typ: "object", fields: fields}}, r.Path, nil
	case expr.Observed:
		if len(r.Path) >= 2 && r.Path[0].Field == "composite" && r.Path[1].Field == "resource" {
			return sc.xr, r.Path[2:], nil
		}
	case expr.Items:
		return sc.member(sc.loops, r.Path, "no earlier entry with a forEach is named %.253q")
	case expr.Required:
		return sc.member(sc.required, r.Path, "no required resource is named %.253q")
	case expr.Resources, expr.Secrets:
		if len(r.Path) == 0 {
			break
		}
		if name := r.Path[0].Field; r.Variable == expr.Secrets || !sc.made.has(name) {
			return nil, nil, sc.unknownResource(name)
		}
		return sc.made.subject(r.Path[0].Field), r.Path[1:], nil
	default:
	}
	return nil, nil, nil
}

// member resolves a path into a map of lists of resources.
func (sc scope) member(lists map[string]*subject, path value.Path, unknown string) (*subject, value.Path, *Finding) {
	if len(path) == 0 {
		return nil, nil, nil
	}
	name := path[0].Field
	switch item := lists[name]; {
	case item == nil && len(sc.faulty) == 0 && sc.afford(len(lists)*valueCost):
		meant := spelling.Nearest(name, slices.Sorted(maps.Keys(lists)))
		return nil, nil, &Finding{Rule: UnknownName, Message: fmt.Sprintf(unknown, name), Suggestion: didYouMean(meant)}
	case item != nil && len(path) > 1 && path[1].Type == value.SegmentIndex:
		return item, path[2:], nil
	case item != nil && len(path) > 1:
		return nil, nil, &Finding{Rule: WrongType, Message: fmt.Sprintf("%.253q is a list of resources, not an object", name), Suggestion: "pick one with [0]"}
	}
	return nil, nil, nil
}
