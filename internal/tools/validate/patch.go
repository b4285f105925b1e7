package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const rejectsStatus = ", so the API server would reject the XR's whole status"

// checkPatch follows the node's patch from its source to its target.
func (sc *scope) checkPatch() patchUse {
	p, values := sc.Patch, anyValue
	sc.spend(patchCost)
	switch {
	case p.Source != nil:
		values = sc.checkRead(p.From, p.Source, p.Place.Field("fromFieldPath"))
	case p.Expression != nil:
		values = sc.checkExpression(p.Expression)
	case p.Value != nil:
		values = valueSet{values: []value.Value{*p.Value}}
		sc.checkLiteral(*p.Value, p.Place.Field("value"), useExpression)
	case p.Combine != nil:
		values = sc.checkCombine(p)
	}
	values = sc.checkTransforms(values.withDefault(p.Default), p.Transforms, p.Place)
	sc.checkWrite(p, values)
	sc.logWrite()
	sc.checkPatchExpressions()
	use := patchUse{
		Patch:         p,
		readsContext:  slices.ContainsFunc(sc.Reads, isInContext) || slices.ContainsFunc(p.Condition.Fields(), isInContext),
		unconditional: sc.isUnconditional(values),
		hasValue:      sc.hasValue(p),
	}
	sc.logWriter(use.unconditional && (use.hasValue || p.Required))
	return use
}

// checkWrite checks a patch's target, and that it takes the values.
func (sc *scope) checkWrite(p *program.Patch, values valueSet) {
	place := p.Place.Field("toFieldPath")
	if p.Target == p.Source && !sc.isSet(place) {
		place = p.Place.Field("fromFieldPath")
	}
	target := sc.typeAt(p.To)
	if !sc.checkSyntax(p.Target, target, place) || len(p.Target.Segments) == 0 {
		return
	}
	sc.checkPathToExternalName(p.To, p.Target, place)
	consequence := ", so the API server would reject the resource"
	switch {
	case sc.isMeantForXR(p):
		sc.report(sc.at(place), MissingType,
			fmt.Sprintf("the patch has no type, so it writes %.300s of the composed resource, not of the XR", p.Target.Text), "add type: ToCompositeFieldPath")
		return
	case p.OutsideStatus():
		sc.report(sc.at(place), DroppedWrite,
			fmt.Sprintf("Crossplane stores only the XR's status, so what is written to %.300s is lost", p.Target.Text),
			"write it under status, or to the environment if it is for later patches")
		return
	case p.To == program.SecretRef && !p.NamesSecret():
		sc.report(sc.at(place), DroppedWrite, "the secret's patches can write only to name and namespace, so this one does nothing", "")
		return
	case target == nil:
		return
	case p.To == program.XR:
		consequence = rejectsStatus
	}

	field, bad := follow(target.root, p.Target.Segments)
	if bad != nil {
		sc.reportBadPath(sc.at(place), bad, target, consequence, sc.alwaysWrites(values))
		return
	}
	if p.MergeOptions.AppendLists && field != nil && field.typ == "array" {
		return // It takes an item as well as a list.
	}
	if f := target.checkValues(values, p.Target.Segments, field); f != nil {
		sc.addForUse(sc.at(place), certainIf(sc.alwaysBreaks(target, values, field), f))
	}
}

// isMeantForXR reports whether a patch has no type, and so writes to its resource a field that the XR's status declares.
func (sc *scope) isMeantForXR(p *program.Patch) bool {
	path, status := p.Target.Segments, sc.xr.root.fields["status"]
	return p.To == program.Resource && len(path) > 1 && path[0].Field == "status" && path[1].Field != "conditions" &&
		status != nil && status.fields[path[1].Field] != nil && !sc.isSet(p.Place.Field("type"))
}
