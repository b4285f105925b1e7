package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A patch is one of the program's, with what it was compiled from.
type patch struct {
	*program.Patch

	in *v1beta1.Patch
}

func bind(compiled []program.Patch, in func(int) *v1beta1.Patch) []patch {
	patches := make([]patch, len(compiled))
	for i := range compiled {
		patches[i] = patch{&compiled[i], in(i)}
	}
	return patches
}

// A setUse is a patch set, with how often it is used and the kinds of resource that it is used on.
type setUse struct {
	patches []patch
	uses    int
	on      map[string]bool
}

func (s *step) findSets() {
	s.sets = map[*program.PatchSet]*setUse{}
	for i := range s.program.PatchSets {
		set := &s.program.PatchSets[i]
		patches := bind(set.Patches, func(j int) *v1beta1.Patch { return &s.in.PatchSets[i].Patches[j].Patch })
		s.sets[set] = &setUse{patches: patches, on: map[string]bool{}}
	}
	for _, e := range s.program.Entries {
		kind := e.Base.Field("kind").Str()
		for _, p := range e.Patches {
			if set := s.sets[p.Set]; set != nil {
				set.on[kind] = true
				set.uses++
			}
		}
	}
}

// unusedSets warns of the sets that no entry uses, and checks their patches, which have no part in the flow.
func (sc scope) unusedSets() {
	defer func(kept flow) { sc.flow = kept }(sc.flow)
	sc.flow, sc.self = flow{}, untyped(someResource)
	last := map[string]*program.PatchSet{}
	for i := range sc.program.PatchSets {
		last[sc.program.PatchSets[i].Name] = &sc.program.PatchSets[i]
	}
	for i := range sc.program.PatchSets {
		set := &sc.program.PatchSets[i]
		if sc.sets[set].uses > 0 || set.Name == "" {
			continue
		}
		sc.patches(sc.sets[set].patches)
		f := Finding{Position: sc.at(set.Place + ".name")}
		switch winner := last[set.Name]; {
		case winner != set:
			f.Rule = RepeatedName
			f.Message = fmt.Sprintf("the patch set on line %d is named %.253q too, and takes the place of this one", sc.at(winner.Place).Line, set.Name)
		case len(sc.faulty) > 0: // The entry that was meant to use it may be what is at fault.
			continue
		default:
			f.Rule, f.Message = UnusedPatchSet, fmt.Sprintf("no entry uses the patch set %.253q", set.Name)
			f.Suggestion = "remove it, or use it in a patch of type PatchSet"
		}
		sc.add(f)
	}
}

// patches checks a list, and returns the patches that it runs, with patch sets in place.
func (sc scope) patches(list []patch) []use {
	var ran []use
	for _, p := range list {
		if p.Set == nil {
			ran = sc.patch(p, ran)
			continue
		}
		inSet := sc.under(p.Condition)
		inSet.via = p.Patch
		for _, member := range sc.sets[p.Set].patches {
			if ran = inSet.patch(member, ran); !sc.afford(0) {
				return ran
			}
		}
	}
	sc.fates.settle(ran)
	return ran
}

// patch checks a patch, and appends it to those that ran.
func (sc scope) patch(p patch, ran []use) []use {
	if sc.faulty[p.Place] || p.To == program.Nowhere || !sc.afford(patchCost) {
		return ran
	}
	readsBefore := len(sc.flow.reads)
	sc = sc.under(p.Condition)
	d := anything
	switch {
	case p.Source != nil:
		d = sc.read(p.From, p.Source, p.Place+".fromFieldPath")
	case p.Expression != nil:
		d = sc.expression(p.Expression)
	case p.Value != nil:
		d = domain{values: []value.Value{*p.Value}}
	case p.Combine != nil:
		d = sc.combine(p)
	}
	d = sc.transforms(d.with(p.Default), p.Transforms, p.in.Transforms, p.Place)
	sc.write(p, d)
	sc.flow.write(sc.step, p.Patch, readsBefore)
	return append(ran, use{
		Patch:        p.Patch,
		readsContext: len(sc.flow.reads) > readsBefore,
		sure:         p.Condition == nil && (sc.via == nil || sc.via.Condition == nil) && !d.leaky,
		hasValue:     sc.hasValue(p.Patch),
	})
}

// write checks a patch's target, and that it takes the values of a domain.
func (sc scope) write(p patch, d domain) {
	place := p.Place + ".toFieldPath"
	if p.in.ToFieldPath == nil {
		place = p.Place + ".fromFieldPath"
	}
	target := sc.subjectAt(p.To)
	if !sc.isWellFormed(p.Target, target, place) || len(p.Target.Segments) == 0 || sc.lacksType(p, place) {
		return
	}
	consequence := ", so the API server would refuse the resource"
	switch {
	case p.OutsideStatus():
		sc.add(Finding{
			Position: sc.at(place), Rule: DroppedWrite,
			Message:    fmt.Sprintf("Crossplane stores only the XR's status, so what is written to %.300s is lost", p.Target.Text),
			Suggestion: "write it under status, or to the environment if it is for later patches",
		})
		return
	case p.To == program.SecretRef && p.Target.Text != "name" && p.Target.Text != "namespace":
		sc.add(Finding{Position: sc.at(place), Rule: DroppedWrite, Message: "the secret's patches can write only to name and namespace, so this one does nothing"})
		return
	case target == nil:
		return
	case p.To == program.XR:
		consequence = ", so the API server would refuse the XR's whole status"
	}

	field, m := follow(target.root, p.Target.Segments)
	if m != nil {
		sc.missed(m, target, consequence, sc.at(place))
		return
	}
	if p.MergeOptions.AppendLists && field != nil && field.typ == "array" {
		return // It takes an item as well as a list.
	}
	if f := fit(d, target, p.Target.Segments, field); f != nil {
		f.Position = sc.at(place)
		sc.warn(*f)
	}
}

// hasValue reports whether a patch has something to write whenever it runs.
func (sc scope) hasValue(p *program.Patch) bool {
	isSet := func(source *program.Path) bool {
		return p.From == program.XR && source.Plain && (slices.Contains(setOnEveryXR, source.Text) || isAlwaysSet(sc.xr.root, source.Segments))
	}
	switch {
	case p.Value != nil || p.Default != nil:
		return true
	case p.Source != nil:
		return isSet(p.Source)
	case p.Combine != nil:
		return !slices.ContainsFunc(p.Combine.Variables, func(v program.Variable) bool { return v.Default == nil && !isSet(v.Source) })
	}
	return false
}

var setOnEveryXR = []string{"apiVersion", "kind", "metadata.name", "metadata.uid"}
