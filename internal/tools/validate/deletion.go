package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A lapse is what becomes of a value while a resource fails to report something, as when its status is lost in a restore.
type lapse struct {
	effect   effect
	resource string
	// writer is the patch that brings the value to the status or the context, if it comes that way.
	writer *flow.Flow
}

// An effect is worse than those before it.
type effect uint8

const (
	// unharmed is a value that stays as it is or is unknown, which changes nothing.
	unharmed effect = iota
	// vanishes is one that is missing.
	vanishes
	// fallsBack is one that is replaced by another, and followsReadiness one that changes with the resource's health.
	fallsBack
	followsReadiness
)

func worse(a, b lapse) lapse {
	if b.effect > a.effect {
		return b
	}
	return a
}

// lapses follows them through a pipeline.
type lapses struct {
	*dataflow

	known map[*flow.Flow]lapse
}

// checkDeletions warns of the conditions and loops that drop a resource when another one has a lapse.
func (d *dataflow) checkDeletions() {
	l := lapses{d, map[*flow.Flow]lapse{}}
	for _, f := range d.Flows {
		if f.Role != program.RoleForEach && (f.Role != program.RoleCondition || f.Patch != nil) || !d.mayDelete(f) {
			continue
		}
		found, at := lapse{}, program.Field{}
		for _, from := range f.From {
			if next := l.ofSource(f, from); next.effect > found.effect {
				found, at = next, from.Field
			}
		}
		if read := readyFlag(f); read != nil {
			found, at = lapse{effect: followsReadiness, resource: read.Path[1].Field}, program.Field{Read: read}
		}
		if found.effect == followsReadiness || found.effect == fallsBack && !d.holdsWithout(f) {
			d.reportDeletion(f, at, found)
		}
	}
}

// mayDelete reports whether a condition or a loop decides over a resource that nothing protects.
func (d *dataflow) mayDelete(f *flow.Flow) bool {
	isDeletable := func(e program.Entry) bool {
		return e.Base.Exists() && e.Delete != v1beta1.DeleteSkip && (!e.IsCRD || e.Delete != "")
	}
	if f.Entry == nil {
		return slices.ContainsFunc(d.steps[f.Step].program.Entries, isDeletable)
	}
	// One that asks whether its own resource exists is taken to keep it.
	own := d.Resource(f.Resource, nil)
	return isDeletable(*f.Entry) && !slices.ContainsFunc(d.Origins(f), func(from flow.Source) bool { return d.asPresenceTest(from).Overlaps(own) })
}

// asPresenceTest returns the source of 'key' in a as that of has(a.key), and any other as it is.
func (d *dataflow) asPresenceTest(from flow.Source) flow.Source {
	if from.Field.Read == nil || from.Field.Read.Tests == "" {
		return from
	}
	read := *from.Field.Read
	read.Path = child(read.Path, read.Tests)
	from.Field.Read, from.Field.Path = &read, child(from.Field.Path, read.Tests)
	if from.Address = child(from.Address, read.Tests); from.Field.In == program.Resources {
		from.Address = d.Resource(from.Field.Path[0].Field, from.Field.Path[1:])
	}
	return from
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

// of returns the worst that a lapse does to what a flow writes.
func (l lapses) of(f *flow.Flow) lapse {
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

// ofSource returns what a flow makes of the lapse of one of its sources.
func (l lapses) ofSource(f *flow.Flow, from flow.Source) lapse {
	from = l.asPresenceTest(from)
	found, read := l.at(f, from), from.Field.Read
	if found.effect != vanishes {
		return found
	}
	isPatch := f.Role == program.RolePatch
	switch {
	case isPatch && hasDefault(f.Patch, from.Field):
		found.effect = fallsBack
	case read != nil && read.Needs == len(read.Path): // It is unknown.
		found.effect = unharmed
	case read != nil && !givesOptional(f):
		found.effect = fallsBack
	case isPatch && f.Patch.Required:
		found.effect = unharmed
	}
	return found
}

// givesOptional reports whether a flow passes an absence on, where others answer it.
func givesOptional(f *flow.Flow) bool {
	// An item that is left out changes its list.
	isItem := slices.ContainsFunc(f.Writes.Path, func(s value.Segment) bool { return s.Type == value.SegmentIndex }) && f.Template != nil
	return !isItem && !slices.ContainsFunc(sourceExpressions(f), func(e *program.Expression) bool { return !e.IsOptional() })
}

// at returns the lapse of the value that a flow finds at a source.
func (l lapses) at(f *flow.Flow, from flow.Source) (found lapse) {
	if in, path := flow.LocationOf(from.Address); in == program.Resources && len(path) > 0 {
		return l.ofResource(path[0].Field, from)
	}
	var writers []*flow.Flow
	switch {
	case from.Field.In == program.Variables:
		writers = l.Definitions(from)
	case isShared(from.Address):
		writers = l.writersOf(from.Address, f)
	}
	isPart, hasOther := false, false
	for _, w := range writers {
		next := l.of(w)
		if w.Role == program.RolePatch {
			next.writer = w
		}
		isPart = isPart || next.effect == vanishes && len(w.Writes.InContext().Path) > len(from.Field.InContext().Path)
		hasOther = hasOther || w.Role == program.RolePatch && w.Patch.Value != nil && slices.Equal(w.Writes.InContext().Path, from.Field.InContext().Path)
		found = worse(found, next)
	}
	// What has lost a part is another value, and so is a placeholder that shows through.
	if found.effect == vanishes && (isPart || hasOther) {
		found.effect = fallsBack
	}
	return found
}

// ofResource returns the lapse of a field of a composed resource.
func (l lapses) ofResource(name string, from flow.Source) lapse {
	found, path, read := lapse{resource: name}, from.Field.Path, from.Field.Read
	if from.Field.In == program.Resources {
		if len(path) == 0 || read.Variable == expr.Desired {
			path = nil
		} else {
			path = path[1:]
		}
	}
	switch {
	case l.tellsReadiness(name, path):
		found.effect = followsReadiness
	case read == nil, path.HasPrefix(conditionsPath[:1]):
		found.effect = vanishes
	case from.Field.In == program.Resources && read.Variable != expr.Items && read.Variable != expr.Desired && len(read.Path)-read.Needs > len(path):
		found.effect = vanishes // It asks whether the resource exists.
	case read.Variable == expr.Items && len(path) == 0:
		for _, item := range read.OfItems {
			if l.tellsReadiness(name, item.Path) {
				found.effect = followsReadiness
			} else if item.Path.HasPrefix(conditionsPath[:1]) && item.Needs < len(item.Path) {
				found.effect = max(found.effect, fallsBack)
			}
		}
	}
	return found
}

// readinessFields are in status, or in status.atProvider.
var readinessFields = []string{"availableReplicas", "conditions", "phase", "ready", "readyReplicas", "state", "status"}

// tellsReadiness reports whether a field of a resource is about its health, by convention or by its entry's checks.
func (l lapses) tellsReadiness(name string, path value.Path) bool {
	if len(path) < 2 || path[0].Field != "status" {
		return false
	}
	if slices.Contains(readinessFields, path[1].Field) || len(path) == 3 && path[1].Field == "atProvider" && slices.Contains(readinessFields, path[2].Field) {
		return true
	}
	p := l.resources.single[name]
	return p != nil && slices.ContainsFunc(p.entry.Checks, func(c program.Check) bool {
		return c.Want.Exists() && c.Path != nil && slices.Equal(c.Path.Segments, path)
	})
}

// absences are variables that have only the objects which an expression needs on the way to its optional fields.
type absences map[expr.Variable]value.Value

func (a absences) Variable(v expr.Variable) (value.Value, *expr.Marks) { return a[v], nil }

// holdsWithout reports whether a condition is true when all that it has a fallback for is missing.
func (d *dataflow) holdsWithout(f *flow.Flow) bool {
	if f.Role != program.RoleCondition {
		return false
	}
	arena, vars := value.NewArena(), absences{}
	defer arena.Release()
	for _, r := range f.Expression.Reads() {
		v := vars[r.Variable]
		if there, _ := v.Get(r.Path[:r.Needs]); (r.Needs < len(r.Path) || r.Tests != "") && r.Variable != expr.Vars && !there.Exists() &&
			arena.Set(&v, r.Path[:r.Needs], value.NewObject()) == nil {
			vars[r.Variable] = v
		}
	}
	result, err := f.Expression.Eval(vars, &d.payer.budget)
	return err == nil && result.Value.Bool()
}

func (d *dataflow) reportDeletion(f *flow.Flow, field program.Field, l lapse) {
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
	case l.writer != nil && l.writer.Patch.ReadsFieldPaths():
		found.Label = "give that patch policy: {fromFieldPath: Required} and no default, so that existing resources are kept"
	}
	if l.writer != nil {
		found.Notes = []string{fmt.Sprintf("the value comes from the patch on line %d", d.lineOf(l.writer))}
	}
	d.add(d.sourceAt(f, field), found)
}
