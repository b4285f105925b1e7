package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// A turn is an entry's place in the whole pipeline.
type turn struct{ step, entry int }

func (t turn) before(u turn) bool { return t.step < u.step || t.step == u.step && t.entry < u.entry }

// A maker is the first entry that composes a name, or with a forEach the names that begin with it.
type maker struct {
	turn
	subject *subject
}

// A roster has the resources that a pipeline can compose.
type roster struct {
	names, loops map[string]*maker
	// stranger is the first step that may compose anything at all, if there is one.
	stranger *turn
	// patched has the last entry with no base for each name, and under "" the last that may patch any resource.
	patched map[string]turn
}

func (r *roster) enrol(s *step) {
	if r.names == nil {
		r.names, r.loops, r.patched = map[string]*maker{}, map[string]*maker{}, map[string]turn{}
	}
	if s.composes {
		if r.patched[""] = (turn{step: s.index}); r.stranger == nil {
			r.stranger = &turn{step: s.index}
		}
		return
	}
	if s.program == nil {
		return
	}
	for i := range s.program.Entries {
		e, now := &s.program.Entries[i], turn{s.index, i}
		makers := r.names
		if e.ForEach != nil {
			makers = r.loops
		}
		switch first := makers[e.Name]; {
		case e.Select != nil:
			r.patched[""] = now
		case !e.Base.Exists():
			r.patched[e.Name] = now
		case first == nil:
			makers[e.Name] = &maker{now, s.subjectOf(e)}
		case first.subject != s.subjectOf(e):
			first.subject = untyped(someResource)
		}
	}
}

// maker returns the entry that composes a resource, or nil.
func (r *roster) maker(name string) *maker {
	if m := r.names[name]; m != nil {
		return m
	}
	var found *maker
	for i := range len(name) {
		if m := r.loops[name[:i]]; name[i] == '-' && m != nil {
			if found != nil { // Either loop may have it.
				return &maker{turn{}, untyped(someResource)}
			}
			found = m
		}
	}
	return found
}

func (r *roster) has(name string) bool { return r.stranger != nil || r.maker(name) != nil }

// subject returns the kind of a resource, as far as that is known.
func (r *roster) subject(name string) *subject {
	if m := r.maker(name); m != nil {
		return m.subject
	}
	return untyped(someResource)
}

func (r *roster) isPatchedLater(s *step, e *program.Entry) bool {
	now := turn{s.index, e.Index}
	return now.before(r.patched[""]) || now.before(r.patched[e.Name])
}

// unknownResource returns a finding if nothing in the pipeline can compose a name.
func (s *step) unknownResource(name string) *Finding {
	if s.made.has(name) || !s.afford((len(s.made.names)+len(s.program.Entries))*valueCost) {
		return nil
	}
	f := &Finding{Rule: UnknownName, Message: fmt.Sprintf("no step composes a resource named %.253q", name)}
	if f.Suggestion = didYouMean(spelling.Nearest(name, slices.Sorted(maps.Keys(s.made.names)))); s.made.loops[name] != nil {
		f.Suggestion = "that entry has a forEach, so its resources are named " + name + "-KEY"
	}
	return f
}

// checkNames checks the names of other resources that an entry goes by.
func (s *step) checkNames(e *program.Entry) {
	for i, name := range e.DependsOn {
		if len(s.program.Named(name)) > 0 {
			continue
		}
		if f := s.unknownResource(name); f != nil {
			f.Position, f.Message = s.at(e.Place.Field("dependsOn").Item(i)), f.Message+", so this one waits forever"
			f.Suggestion = cmp.Or(didYouMean(spelling.Nearest(name, s.program.Names())), f.Suggestion)
			s.add(*f)
		}
	}

	now := turn{s.index, e.Index}
	if e.Base.Exists() || e.Select != nil || e.ForEach != nil || s.made.stranger != nil && !now.before(*s.made.stranger) {
		return
	}
	if m := s.made.maker(e.Name); m == nil || now.before(m.turn) {
		f := Finding{
			Position: s.at(e.Place + ".name"), Rule: UnknownName,
			Message:    fmt.Sprintf("the entry has no base, and no earlier step or entry composes %.253q, so the step fails", e.Name),
			Suggestion: "give it a base, or move it after what composes the resource",
		}
		if unknown := s.unknownResource(e.Name); unknown != nil && unknown.Suggestion != "" {
			f.Suggestion = unknown.Suggestion
		}
		s.add(f)
	}
}

// repeatedNames warns of each entry whose resource a later one always replaces, and of repeated status conditions.
func (s *step) repeatedNames() {
	type variant struct{ name, condition string }
	later := map[variant]*program.Entry{}
	for i := range slices.Backward(s.program.Entries) {
		e := &s.program.Entries[i]
		if !e.Base.Exists() || e.ForEach != nil || s.faulty[e.Place] {
			continue
		}
		own := variant{e.Name, s.in.Resources[i].Condition}
		for _, winner := range []*program.Entry{later[own], later[variant{name: e.Name}]} {
			if winner != nil {
				s.add(Finding{
					Position: s.at(e.Place + ".name"), Rule: RepeatedName,
					Message:    fmt.Sprintf("the entry on line %d is named %.253q too, so its resource replaces this one", s.at(winner.Place).Line, e.Name),
					Suggestion: "rename one, or give them conditions that exclude each other",
				})
			}
		}
		later[own] = e
	}

	first := map[string]int{}
	for i, c := range s.program.StatusConditions {
		place := func(i int) program.Place { return program.Place("statusConditions").Item(i).Field("type") }
		if earlier, ok := first[c.Type]; ok && c.Type != "" {
			s.add(Finding{
				Position: s.at(place(i)), Rule: RepeatedName,
				Message: fmt.Sprintf("the condition on line %d has the type %.253q too, and an XR has one of each", s.at(place(earlier)).Line, c.Type),
			})
		}
		first[c.Type] = i
	}
}
