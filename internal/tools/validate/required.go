package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
)

// A requiredCheck looks for the fields that an entry's schema requires, and that its resource may be sent without.
type requiredCheck struct {
	*step

	entry *program.Entry
	// creates says that a managed resource's policies have its provider create or update it.
	creates bool
	// sequenced says that a later step may hold the resource back.
	sequenced bool
}

func (s *step) checkRequiredFields(e *program.Entry) {
	state := &s.entries[e.Index]
	if len(state.self.root.needed) == 0 || s.resources.isPatchedAfter(s, e) {
		return
	}
	c := requiredCheck{
		step: s, entry: e, creates: state.creates(),
		sequenced: slices.ContainsFunc(s.steps[s.index:], func(l *step) bool { return l.function == companions.Sequencer || l.function == companions.CELFilter }),
	}
	c.object(nil, state.self.root, e.Base, &state.writers)
}

// creates reports whether the managementPolicies of the entry's resource are known to include Create or Update.
func (e *entry) creates() bool {
	path := value.Fields("spec", "managementPolicies")
	policies, _ := e.base.Get(path)
	writes := !policies.Exists()
	for _, m := range policies.Members() {
		writes = writes || slices.Contains([]string{"*", "Create", "Update"}, m.Value.Str())
	}
	return writes && !e.writers.Overlaps(path)
}

// object checks the object or list at a path, which the resource is known to need or to have.
func (c requiredCheck) object(path value.Path, field *schema, base value.Value, writers *value.Tree[[]writer]) {
	if _, whole := writers.Root(); whole || field == nil || !c.spend(valueCost*(1+len(field.needed))) {
		return
	}
	for i := uint32(0); field.typ == "array"; i++ {
		step := value.Segment{Type: value.SegmentIndex, Index: i}
		if item := base.Index(int(i)); !item.IsNil() || hasCertain(writers.Child(step)) {
			c.object(append(slices.Clip(path), step), field.member, item, writers.Child(step))
		} else if !item.Exists() {
			return
		}
	}
	for _, name := range field.needed {
		member, v, at, below := field.fields[name], base.Field(name), child(path, name), writers.Child(value.Segment{Field: name})
		if len(path) == 0 && (name == "status" || objectFields[name] != nil) {
			continue
		}
		if v.IsNil() && (member.alwaysSet || member.optional) { // The API server drops a null, unless the field is nullable.
			v = value.Value{}
		}
		required := member.required || member.neededToCreate && c.creates && !c.maySet(c.entry, value.Fields("spec", "initProvider", name))
		switch list, _ := below.Root(); {
		case v.IsContainer(), !v.Exists() && len(list) == 0 && !below.IsEmpty() && (required || hasCertain(below)):
			c.object(at, member, v, below)
		case v.Exists() || !required:
		case below.IsEmpty():
			c.reportMissing(at)
		case len(list) == 1 && countPaths(below) == 1:
			c.checkWriter(list[0], at)
		}
	}
}

func hasCertain(writers *value.Tree[[]writer]) bool {
	for _, list := range writers.All() {
		if slices.ContainsFunc(list, func(w writer) bool { return w.certain }) {
			return true
		}
	}
	return false
}

func countPaths(writers *value.Tree[[]writer]) (n int) {
	for range writers.All() {
		n++
	}
	return n
}

func (c requiredCheck) reportMissing(path value.Path) {
	parent := path[:len(path)-1]
	for len(parent) > 0 && !c.isSet(below(c.entry.BasePlace, parent)) {
		parent = parent[:len(parent)-1]
	}
	c.reject(c.keyAt(below(c.entry.BasePlace, parent)), MissingField,
		fmt.Sprintf("%s requires %.300s, and nothing sets it, so the API server would reject the resource", c.entries[c.entry.Index].self.name, path),
		fmt.Sprintf("set %.100s here, or patch it", path[len(parent):]))
}

// checkWriter warns if the one writer of a required field is skipped when its source is missing.
func (c requiredCheck) checkWriter(w writer, path value.Path) {
	if !w.Writes.Path.IsPlain() || len(w.Writes.Path) != len(path) {
		return
	}
	for _, source := range w.optionalSources() {
		missing := c.describeMissing(w, source)
		if missing == "" {
			continue
		}
		at, suggestion := w.keyAt(w.Place), "add policy: {fromFieldPath: Required} to hold the resource back until then, or give a default"
		if w.Patch == nil {
			at, suggestion = w.expressionAt(onlyExpression(w.Node)), "add orValue(...), or drop the ? to hold the resource back until then"
		}
		w.addForUse(at, finding(OptionalToRequired,
			fmt.Sprintf("%s requires %.300s, so the API server rejects the resource while %s", w.self.name, path, missing), suggestion))
		return
	}
}

// optionalSources returns the fields without which the writer is skipped.
func (w writer) optionalSources() (fields []program.Field) {
	p := w.Patch
	if p != nil && (p.Required || p.Default != nil) {
		return nil
	}
	if e := onlyExpression(w.Node); e != nil {
		if _, ok := e.OnlyRead(); ok && (e.IsOptional() || p != nil && p.Optional) {
			return e.Fields()
		}
	} else if p != nil {
		for _, source := range neededSources(p) {
			fields = append(fields, program.Field{In: p.From, Path: source.Segments})
		}
	}
	return fields
}

// describeMissing says what may be missing of a source when the resource is sent, or returns "".
func (c requiredCheck) describeMissing(w writer, source program.Field) string {
	if source.In == program.XR {
		if path := c.missingFromXR(w, source.Path); path != nil {
			return fmt.Sprintf("the XR has no %.300s", path)
		}
		return ""
	}
	p := c.onlyWriter(source)
	if p == nil || p.Source == nil || p.Required || p.Default != nil || c.waitsFor(isInContext) {
		return ""
	}
	if from := p.Source.Segments; p.From == program.XR && c.missingFromXR(w, from) != nil ||
		p.From == program.Resource && from.HasPrefix(statusPath) && c.isSentAtOnce(w, statusPath) {
		return fmt.Sprintf("the %s has no %.300s", source.In, source.Path)
	}
	return ""
}

// missingFromXR returns the part of a source that the XR may not have when the resource is sent, or nil. A status is
// missing at first, and a field of the spec if the schema allows it.
func (c requiredCheck) missingFromXR(w writer, source value.Path) value.Path {
	field, bad := follow(c.xr.root, source)
	switch {
	case len(source) < 2 || bad != nil:
	case source.HasPrefix(statusPath):
		if (field == nil || field.defaults == nil) && c.isSentAtOnce(w, source) {
			return source
		}
	case w.isNarrowed(program.XR, source) || c.waitsFor(func(f program.Field) bool { return f.In == program.XR && f.Path.HasPrefix(source) }):
	case len(source) == 3 && source[0].Field == "metadata" && source[1].Field == "annotations" && !strings.Contains(source[2].Field, "/"):
		return source // One with a domain may be set by a controller.
	case isUsersSpec(source):
		for end := len(source); end > 1; end-- {
			if field, _ := follow(c.xr.root, source[:end]); w.mayBeOmitted(field, false) {
				return source[:end]
			}
		}
	}
	return nil
}

// isSentAtOnce reports whether nothing holds the resource back until a field of a status may be set.
func (c requiredCheck) isSentAtOnce(w writer, source value.Path) bool {
	return !c.sequenced && len(c.entry.DependsOn) == 0 && !w.isNarrowed(program.XR, source) &&
		!c.waitsFor(func(f program.Field) bool { return f.In != program.XR || isStatus(f) })
}

// waitsFor reports whether a writer of the entry holds the resource back for a field that matches.
func (c requiredCheck) waitsFor(match func(program.Field) bool) bool {
	for _, list := range c.entries[c.entry.Index].writers.All() {
		for _, w := range list {
			waits := func(f program.Field) bool {
				isNeeded := f.Read != nil && f.Read.Needs == len(f.Read.Path) && (w.Patch == nil || !w.Patch.Optional)
				return (isNeeded || w.Patch != nil && w.Patch.Required) && match(f)
			}
			if !c.spend(valueCost/10) || slices.ContainsFunc(w.Reads, waits) {
				return true
			}
		}
	}
	return false
}
