package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An outage is what becomes of a value while a resource fails to report something, for example when its status is lost in a restore.
type outage struct {
	effect   effect
	resource string
	// isExternal says that it is the XR or a required resource, which dependsOn cannot name.
	isExternal bool
	// writer is the patch that brings the value to the status or the context, if it comes that way.
	writer *flow.Flow
}

// An effect is worse than those before it.
type effect uint8

const (
	// unaffected is a value that stays as it is or is unknown, which changes nothing.
	unaffected effect = iota
	// vanishes is one that is missing.
	vanishes
	// fallsBack is one that is replaced by another, and followsReadiness one that changes with the resource's health.
	fallsBack
	followsReadiness
)

func worse(a, b outage) outage {
	if b.effect > a.effect {
		return b
	}
	return a
}

// outages follows outages through a pipeline.
type outages struct {
	*dataflow

	known map[*flow.Flow]outage
	// fallbacks has what flows give during an outage, if that is known.
	fallbacks map[*flow.Flow]value.Value
	// producers has the entries with a base, by resource.
	producers map[string][]*program.Entry
}

// checkDeletions warns of the conditions and loops that drop a resource when another one has an outage.
func (d *dataflow) checkDeletions() {
	l := outages{d, map[*flow.Flow]outage{}, map[*flow.Flow]value.Value{}, d.producers()}
	for _, f := range d.Flows {
		if f.Role != program.RoleForEach && (f.Role != program.RoleCondition || f.Patch != nil) || !l.mayDelete(f) {
			continue
		}
		found, at := outage{}, program.Field{}
		for _, from := range f.From {
			if next := l.ofSource(f, from); next.effect > found.effect {
				found, at = next, from.Field
			}
		}
		if read := readyFlag(f); read != nil {
			found, at = outage{effect: followsReadiness, resource: read.Path[1].Field}, program.Field{Read: read}
		}
		if found.effect == followsReadiness || found.effect == fallsBack && !l.staysTrue(f) {
			d.reportDeletion(f, at, found)
		}
	}
}

// mayDelete reports whether a condition or a loop controls a resource that nothing protects.
func (l outages) mayDelete(f *flow.Flow) bool {
	origins := l.Origins(f)
	isDeletable := func(e *program.Entry, resource string) bool {
		// One that asks whether its own resource exists is assumed to keep it.
		own := l.Resource(resource, nil)
		return e.Base.Exists() && e.Delete != v1beta1.DeleteSkip && (!e.IsCRD || e.Delete != "") &&
			!slices.ContainsFunc(origins, func(from flow.Source) bool { return l.asPresenceTest(from).Overlaps(own) })
	}
	if f.Entry != nil {
		return isDeletable(f.Entry, f.Resource) && !l.hasAlternative(f)
	}
	return slices.ContainsFunc(l.steps[f.Step].program.Entries, func(e program.Entry) bool { return isDeletable(&e, e.Name) })
}

// withoutNegation makes a condition and its opposite the same string.
var withoutNegation = strings.NewReplacer("!=", "==", "!", "", "(", "", ")", "", " ", "", "\n", "")

// hasAlternative reports whether another entry composes the same resource when a flow's condition is false.
func (l outages) hasAlternative(f *flow.Flow) bool {
	others := l.producers[f.Resource]
	if f.Role != program.RoleCondition || len(others) < 2 {
		return false
	}
	own := f.Expression.Text()
	return !l.budgetStep.spend(len(others)*valueCost) || slices.ContainsFunc(others, func(e *program.Entry) bool {
		return e.Condition == nil || e.Condition.Text() != own && withoutNegation.Replace(e.Condition.Text()) == withoutNegation.Replace(own)
	})
}

// readyFlag returns a condition's read of desired.resources.NAME.ready, or nil.
func readyFlag(f *flow.Flow) *expr.Read {
	if f.Expression == nil {
		return nil
	}
	reads := f.Expression.Reads()
	for i, r := range reads {
		if r.Variable == expr.Desired && len(r.Path) == 3 && r.Path[0].Field == "resources" && r.Path[2].Field == "ready" {
			return &reads[i]
		}
	}
	return nil
}

// of returns the worst that an outage does to what a flow writes.
func (l outages) of(f *flow.Flow) outage {
	found, seen := l.known[f]
	if seen {
		return found
	}
	l.known[f] = found
	for _, from := range f.From {
		found = worse(found, l.ofSource(f, from))
	}
	l.known[f] = found
	return found
}

// ofSource returns how the outage of one of its sources affects a flow.
func (l outages) ofSource(f *flow.Flow, from flow.Source) outage {
	from = l.asPresenceTest(l.pastKey(from))
	found, read := l.at(f, from), from.Field.Read
	if found.effect != vanishes {
		return found
	}
	isPatch := f.Role == program.RolePatch
	switch {
	case isPatch && hasDefault(f.Patch, from.Field):
		found.effect = fallsBack
	case read != nil && read.Needs == len(read.Path): // It is unknown.
		found.effect = unaffected
	case read != nil && !givesOptional(f):
		found.effect = fallsBack
	case isPatch && f.Patch.Required:
		found.effect = unaffected
	}
	return found
}

// givesOptional reports whether a flow passes a missing value on instead of replacing it.
func givesOptional(f *flow.Flow) bool {
	// An omitted item changes its list.
	isItem := slices.ContainsFunc(f.Writes.Path, func(s value.Segment) bool { return s.Type == value.SegmentIndex }) && f.Template != nil
	return !isItem && !slices.ContainsFunc(sourceExpressions(f), func(e *program.Expression) bool { return !e.IsOptional() })
}

// at returns the outage of the value that a flow finds at a source.
func (l outages) at(f *flow.Flow, from flow.Source) (found outage) {
	if in, path := flow.LocationOf(from.Address); in == program.Resources && len(path) > 0 {
		return l.ofResource(path[0].Field, from)
	}
	if from.Field.In == program.XR && from.Field.Path.HasPrefix(conditionsPath) {
		return outage{effect: followsReadiness, resource: "xr", isExternal: true}
	}
	if path := from.Field.Path; from.Field.In == program.Required && len(path) > 2 && path[2:].HasPrefix(statusPath) {
		found = outage{effect: vanishes, resource: path[0].Field, isExternal: true}
		if isReadinessField(path[2:]) {
			found.effect = followsReadiness
		}
		return found
	}
	isPart, hasOther := false, false
	for _, w := range l.providersOf(f, from) {
		next := l.of(w)
		if w.Role == program.RoleVariable {
			next = worse(next, l.ofAlias(f, *from.Field.Read, w))
		}
		if w.Role == program.RolePatch {
			next.writer = w
		}
		isPart = isPart || next.effect == vanishes && len(w.Writes.InContext().Path) > len(from.Field.InContext().Path)
		hasOther = hasOther || w.Role == program.RolePatch && w.Patch.Value != nil && slices.Equal(w.Writes.InContext().Path, from.Field.InContext().Path)
		found = worse(found, next)
	}
	// A value that loses a part has changed, and so has one that reverts to an earlier patch's placeholder.
	if found.effect == vanishes && (isPart || hasOther) {
		found.effect = fallsBack
	}
	return found
}

// ofAlias returns how an outage affects a flow that reads a resource through a variable, as in vars.db.status.
func (l outages) ofAlias(f *flow.Flow, r expr.Read, variable *flow.Flow) outage {
	segments := len(variable.Writes.Path)
	read, ok := throughAlias(r, onlyExpression(variable.Node), segments)
	if !ok || len(r.Path) == segments || read.Variable != expr.Resources {
		return outage{}
	}
	return l.ofSource(f, l.sourceOf(&read))
}

// ofResource returns the outage of a field of a composed resource.
func (l outages) ofResource(name string, from flow.Source) outage {
	found, path, read := outage{resource: name}, from.Field.Path, from.Field.Read
	if from.Field.In == program.Resources {
		if len(path) == 0 || read.Variable == expr.Desired {
			path = nil
		} else {
			path = path[1:]
		}
	}
	switch {
	case l.isAboutReadiness(name, path):
		found.effect = followsReadiness
	case read == nil, path.HasPrefix(statusPath):
		found.effect = vanishes
	case from.Field.In == program.Resources && read.Variable != expr.Items && read.Variable != expr.Desired && len(read.Path)-read.Needs > len(path):
		found.effect = vanishes // It asks whether the resource exists.
	case read.Variable == expr.Items && len(path) == 0:
		for _, item := range read.OfItems {
			if l.isAboutReadiness(name, item.Path) {
				found.effect = followsReadiness
			} else if item.Path.HasPrefix(statusPath) && item.Needs < len(item.Path) {
				found.effect = max(found.effect, fallsBack)
			}
		}
	}
	return found
}

// readinessFields are in status, or in status.atProvider.
var readinessFields = []string{"availableReplicas", "conditions", "phase", "ready", "readyReplicas", "state", "status"}

// isReadinessField reports whether a field of a resource is about its health by convention.
func isReadinessField(path value.Path) bool {
	return len(path) > 1 && path.HasPrefix(statusPath) &&
		(slices.Contains(readinessFields, path[1].Field) || len(path) == 3 && path[1].Field == "atProvider" && slices.Contains(readinessFields, path[2].Field))
}

// isAboutReadiness reports whether a field of a resource is about its health, by convention or by its entry's checks.
func (l outages) isAboutReadiness(name string, path value.Path) bool {
	p := l.resources.single[name]
	return isReadinessField(path) || p != nil && path.HasPrefix(statusPath) && slices.ContainsFunc(p.entry.Checks, func(c program.Check) bool {
		return c.Want.Exists() && c.Path != nil && slices.Equal(c.Path.Segments, path)
	})
}

func (d *dataflow) reportDeletion(f *flow.Flow, field program.Field, l outage) {
	what := "this resource is"
	switch {
	case f.Entry == nil:
		what = "the step's resources are"
	case f.Entry.ForEach != nil:
		what = "this loop's resources are"
	}
	found := finding(MayDelete, fmt.Sprintf("%s deleted if %.253q stops reporting this for a moment", what, l.resource),
		"read it with no .?, has() or default: while it is unknown, existing resources are kept")
	switch {
	case l.effect == followsReadiness:
		found.Message = fmt.Sprintf("%s deleted if the readiness of %.253q changes for a moment", what, l.resource)
		found.Label = fmt.Sprintf("to wait for it, give the entry dependsOn: [%.253s]", l.resource)
		if l.isExternal {
			found.Label = "give the entry lifecycle: {delete: Skip}, or read a value that does not change"
		}
	case l.writer != nil && l.writer.Patch.ReadsFieldPaths():
		found.Label = "give that patch policy: {fromFieldPath: Required} and no default, so that existing resources are kept"
	}
	if l.writer != nil {
		found.Notes = []string{fmt.Sprintf("the value comes from the patch on line %d", d.lineOf(l.writer))}
	}
	d.add(d.sourceAt(f, field), found)
}
