package missing

import (
	"maps"
	"slices"
	"strings"
)

// A step is a step of a PatchworkTest.
type step struct {
	Name   string `json:"name,omitempty"`
	Given  object `json:"given,omitempty"`
	Settle bool   `json:"settle,omitempty"`
	Expect object `json:"expect,omitempty"`
}

var noChange = object{"updated": []string{}, "deleted": []string{}}

// setUp returns the steps that settle a new XR, and check that the value has reached its use.
func (s scenario) setUp() []step {
	steps := []step{{Name: "the XR is created", Settle: true, Expect: noChange}}
	if fatal := s.fatal(); fatal != "" {
		steps[0].Expect = object{"fatal": fatal}
	}
	for _, given := range slices.Concat(s.carrier.Provide, s.use.Provide) {
		steps = append(steps, step{Name: "the value arrives", Given: given, Settle: true})
	}
	steps[len(steps)-1].Expect = s.settled()
	return steps
}

// losses returns the steps of each way to take something away and give it back. Each starts and ends settled.
func (s scenario) losses() [][]step {
	var losses [][]step
	add := func(fatal string, take, giveBack []object) {
		var steps []step
		for _, given := range take {
			steps = append(steps, s.unchanged("it goes missing", given, fatal)...)
		}
		for _, given := range giveBack {
			steps = append(steps, s.unchanged("it returns", given, "")...)
		}
		steps[len(steps)-1].Expect = join(s.settled(), noChange)
		losses = append(losses, steps)
	}
	for _, given := range slices.Concat(s.carrier.Losses, s.carrier.deletions()) {
		add(s.fatal(), []object{given}, s.carrier.Provide)
	}
	for _, given := range slices.Concat(s.use.Losses, s.use.deletions()) {
		add("", []object{given}, s.use.Provide)
	}
	// What is deleted meanwhile must not be created without the value, which would show as an update when that returns.
	if deletions := s.use.deletions(); len(s.carrier.Losses) > 0 && len(deletions) > 0 {
		add(s.fatal(), slices.Concat(s.carrier.Losses[:1], deletions), slices.Concat(s.carrier.Provide, s.use.Provide))
	}
	return losses
}

// deletions returns a given for each resource, which deletes it.
func (p part) deletions() []object {
	var givens []object
	for _, name := range slices.Sorted(maps.Keys(p.Resources)) {
		if !slices.Contains(p.Spare, name) {
			givens = append(givens, object{"resources": object{name: object{"delete": true}}})
		}
	}
	return givens
}

// unchanged returns steps that make a change, and expect nothing to follow from it but creations. The first reconcile
// is checked by itself, because a step that settles would not show what a second one undoes.
func (s scenario) unchanged(name string, given object, fatal string) []step {
	if fatal != "" {
		return []step{{Name: name, Given: given, Expect: object{"fatal": fatal}}}
	}
	expect := s.expectXR(noChange)
	return []step{{Name: name, Given: given, Expect: expect}, {Name: "it settles", Settle: true, Expect: expect}}
}

// change returns a step that provides another value, and expects what the first one gave. It should fail.
func (s scenario) change() step {
	var given object
	if n := len(s.carrier.Provide); n > 0 {
		given = replace(s.carrier.Provide[n-1], strings.NewReplacer("live", "stale")).(object)
	}
	return step{Name: "the value changes", Given: given, Settle: true, Expect: s.settled()}
}

// settled returns what to expect while nothing is missing.
func (s scenario) settled() object {
	names, resources := []string{}, object{}
	for _, p := range []part{s.carrier.part, s.use.part} {
		for name, want := range p.Resources {
			names, resources[name] = append(names, name), fieldChecks(want)
		}
	}
	slices.Sort(names)
	return s.expectXR(object{"resourceNames": names, "resources": resources})
}

// expectXR adds the XR's fields to what a step expects.
func (s scenario) expectXR(expect object) object {
	if want := join(s.carrier.XR, s.use.XR); len(want) > 0 {
		return join(expect, object{"xr": fieldChecks(want)})
	}
	return expect
}

func fieldChecks(want object) object {
	checks := object{}
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if v := want[path]; v == nil {
			checks = join(checks, object{"absent": []any{path}})
		} else {
			checks = join(checks, object{"fields": object{path: v}})
		}
	}
	return checks
}
