package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A requiredCheck looks for the fields that an entry's schema requires, and that its resource may be sent without.
type requiredCheck struct {
	*step

	entry *program.Entry
	// creates says that the entry leaves a managed resource's policies at their default, which is to create it.
	creates bool
	// sequenced says that a later step may hold the resource back.
	sequenced bool
}

func (s *step) checkRequiredFields(e *program.Entry, later []*step) {
	state := &s.entries[e.Index]
	if len(state.self.root.needed) == 0 || s.resources.isPatchedAfter(s, e) {
		return
	}
	c := requiredCheck{
		step: s, entry: e, creates: !s.maySet(e, value.Fields("spec", "managementPolicies")),
		sequenced: slices.ContainsFunc(later, func(l *step) bool { return l.isFunction("function-sequencer") || l.isFunction("function-cel-filter") }),
	}
	c.object(nil, state.self.root, e.Base, &state.writers)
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
	c.refuse(c.keyAt(below(c.entry.BasePlace, parent)), MissingField,
		fmt.Sprintf("%s requires %.300s, and nothing sets it, so the API server would reject the resource", c.entries[c.entry.Index].self.name, path),
		fmt.Sprintf("set %.100s here, or patch it", path[len(parent):]))
}

// checkWriter warns if the one writer of a required field is skipped when its source is missing.
func (c requiredCheck) checkWriter(w writer, path value.Path) {
	if !w.Writes.Path.IsPlain() || len(w.Writes.Path) != len(path) {
		return
	}
	for _, source := range w.optionalSources() {
		if source = c.mayLack(w, source); source == nil {
			continue
		}
		at, suggestion := w.keyAt(w.Place), "add policy: {fromFieldPath: Required} to hold the resource back until then, or give a default"
		if w.Patch == nil {
			at, suggestion = w.expressionAt(w.onlyExpression()), "add orValue(...), or drop the ? to hold the resource back until then"
		}
		w.addForUse(at, finding(OptionalToRequired,
			fmt.Sprintf("%s requires %.300s, so the API server rejects the resource while the XR has no %.300s", w.self.name, path, source), suggestion))
		return
	}
}

// optionalSources returns the fields of the XR without which the writer is skipped.
func (w writer) optionalSources() (paths []value.Path) {
	p := w.Patch
	if p != nil && (p.Required || p.Default != nil) {
		return nil
	}
	if e := w.onlyExpression(); e != nil {
		if r, ok := e.OnlyRead(); ok && r.Variable == expr.XR && (e.IsOptional() || p != nil && p.Optional) {
			return []value.Path{r.Path}
		}
	} else if p != nil && p.From == program.XR {
		for _, source := range neededSources(p) {
			paths = append(paths, source.Segments)
		}
	}
	return paths
}

// mayLack returns the part of a source that the XR may lack when the resource is sent, or nil. A status is missing at
// first, and a field of the spec if the schema lets it be.
func (c requiredCheck) mayLack(w writer, source value.Path) value.Path {
	field, bad := follow(c.xr.root, source)
	if len(source) < 2 || bad != nil || w.isNarrowed(program.XR, source) {
		return nil
	}
	switch isStatus := source[0].Field == "status"; {
	case c.isHeldBackFor(source, isStatus):
	case isStatus && !c.sequenced && len(c.entry.DependsOn) == 0 && (field == nil || field.defaults == nil):
		return source
	case len(source) == 3 && source[0].Field == "metadata" && source[1].Field == "annotations" && !strings.Contains(source[2].Field, "/"):
		return source // One with a domain may be set by a controller.
	case isUsersSpec(source):
		for end := len(source); end > 1; end-- {
			if field, _ := follow(c.xr.root, source[:end]); field != nil && field.optional {
				return source[:end]
			}
		}
	}
	return nil
}

// isHeldBackFor reports whether another writer of the entry waits for a field of the XR, or for one that may come with it.
func (c requiredCheck) isHeldBackFor(source value.Path, isStatus bool) bool {
	for _, list := range c.entries[c.entry.Index].writers.All() {
		for _, w := range list {
			waits := func(f program.Field) bool {
				switch {
				case (w.Patch == nil || !w.Patch.Required) && (f.Read == nil || f.Read.Needs < len(f.Read.Path) || w.Patch != nil && w.Patch.Optional):
					return false
				case f.In == program.XR && !f.Path.HasPrefix(conditionsPath[:1]):
					return f.Path.HasPrefix(source)
				}
				return isStatus
			}
			if !c.spend(valueCost/10) || slices.ContainsFunc(w.Reads, waits) {
				return true
			}
		}
	}
	return false
}
