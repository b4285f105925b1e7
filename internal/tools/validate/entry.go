package validate

import (
	"fmt"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const someResource = "the resource"

// A scope is what is known at a point of a step.
type scope struct {
	*step

	entry *program.Entry
	// self is the entry's resource.
	self *subject
	// item is the schema of a forEach's items, and input that of a cel transform's value.
	item, input *schema
	// guards are the conditions that hold here.
	guards []*program.Expression
	// via is the PatchSet patch that led here.
	via *program.Patch
}

// under checks a condition, which may be nil, and returns the scope in which it holds.
func (sc scope) under(condition *program.Expression) scope {
	if condition != nil {
		sc.decision(condition)
		sc.guards = append(slices.Clip(sc.guards), condition)
	}
	return sc
}

// warn adds a finding that depends on where a patch is used.
func (sc scope) warn(f Finding) {
	if sc.via != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("the patch set is used on line %d", sc.keyAt(sc.via.Place).Line))
	}
	sc.add(f)
}

func (sc scope) checkEntry(e *program.Entry, in *v1beta1.Entry) {
	sc.entry, sc.self = e, sc.subjectOf(e)
	patches := bind(e.Patches, func(i int) *v1beta1.Patch { return &in.Patches[i].Patch })
	if e.ForEach != nil {
		sc.item = sc.decision(e.ForEach.In).schema.item()
		sc.decision(e.ForEach.Key)
	}
	if e.ForEach != nil || e.Select != nil {
		sc.noteLoopWrites(e.Patches)
	}
	sc.checkNames(e)
	sc = sc.under(e.Condition)
	sc.checkBase(sc.patches(patches))
	for i := range e.Checks {
		sc.readiness(&e.Checks[i], e.Place.Field("readinessChecks").Item(i))
	}
	for i := range e.Details {
		sc.detail(&e.Details[i], &in.ConnectionDetails[i])
	}
	if e.ForEach != nil {
		sc.loops[e.Name] = sc.self
	}
}

// subjectOf returns the kind of resource that an entry works on.
func (s *step) subjectOf(e *program.Entry) *subject {
	var apiVersion, kind string
	var place program.Place
	switch {
	case s.changesType(e.Patches):
		return untyped(someResource)
	case e.Select != nil:
		apiVersion, kind, place = e.Select.APIVersion, e.Select.Kind, "select"
	case e.Base.Exists():
		apiVersion, kind, place = e.Base.Field("apiVersion").Str(), e.Base.Field("kind").Str(), "base"
	default:
		return s.made.subject(e.Name)
	}
	return s.subject(kschema.FromAPIVersionAndKind(apiVersion, kind), someResource, s.source.InputPlace(), e.Place, place)
}

func (s *step) changesType(patches []program.Patch) bool {
	return slices.ContainsFunc(patches, func(p program.Patch) bool {
		if p.Set != nil {
			return s.afford(len(p.Set.Patches)*patchCost/100) && s.changesType(p.Set.Patches)
		}
		return p.To == program.Resource && (p.Target.Text == "apiVersion" || p.Target.Text == "kind")
	})
}

// checkBase checks an entry's base against its kind. What a patch writes to may be a placeholder, and is let be.
func (sc scope) checkBase(ran []use) {
	patched := sc.insideBase()
	if sc.entry.Base.Kind() != value.Object || len(sc.faulty) > 0 {
		return
	}
	sc.checkScope()
	for _, u := range ran {
		if u.To == program.Resource && len(u.Target.Segments) > 0 {
			patched.add(u.Target.Segments, 0)
		}
	}
	conform(sc.entry.Base, sc.self, nil, sc.self.root, func(m misfit) bool {
		_, covered := patched.covering(m.path)
		if covered || m.Rule != UnknownField && sc.made.isPatchedLater(sc.step, sc.entry) {
			return sc.afford(suggestionCost)
		}
		place := sc.entry.Place + ".base." + program.Place(m.path.String())
		if m.Position = sc.at(place); m.Rule == UnknownField {
			m.Position = sc.keyAt(place)
		}
		sc.add(m.Finding)
		return sc.afford(suggestionCost)
	})
}

func (sc scope) readiness(check *program.Check, place program.Place) {
	sc.expression(check.Expression)
	if check.Path == nil || sc.faulty[place] {
		return
	}
	kinds := sc.read(program.Resource, check.Path, place+".fieldPath").possibleKinds()
	if check.Want.Exists() && len(kinds) > 0 && !slices.Contains(kinds, check.Want.Kind()) {
		sc.add(Finding{
			Position: sc.at(place + ".fieldPath"), Rule: WrongType,
			Message: fmt.Sprintf("%s needs %s, and this field is %s, so the resource is never ready", check.Type, check.Want.Kind(), value.AnyOf(kinds)),
		})
	}
}

func (sc scope) detail(detail *program.Detail, in *v1beta1.ConnectionDetail) {
	d := domain{kinds: []value.Kind{value.String}}
	switch {
	case sc.faulty[detail.Place]:
		return
	case detail.Path != nil:
		d = sc.read(program.Resource, detail.Path, detail.Place+".fromFieldPath")
	case detail.Expression != nil:
		d = sc.expression(detail.Expression)
	}
	sc.transforms(d, detail.Transforms, in.Transforms, detail.Place)
}
