package plan

import (
	"cmp"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// A reach follows data that is in doubt through an XR's pipeline. All that it holds comes with a clause that says why.
type reach struct {
	// result is nil if the XR was not reconciled. Its flows are looked at only once there is a doubt.
	result *cluster.Result
	// sources are the resources that doubts start at, and given the parts of those. written is what flows make of them.
	sources        map[string]bool
	given, written value.Tree[string]
	flows          map[*flow.Flow]string

	// all puts all the XR's resources in doubt, and names single ones.
	all   string
	names map[string]string
	// unnamed are the gaps that are not known to be any entry's, and anyResource is set if one is a resource.
	unnamed     []cluster.Gap
	anyResource string
	// unseen has the resources and loops of which a state that was made from older files cannot say whether they exist.
	unseen map[string]string
}

// doubtResource puts a path of a resource in doubt, and reports whether that is news.
func (r *reach) doubtResource(name string, in program.Location, path value.Path, why string) bool {
	if r.result == nil {
		return false
	}
	if r.sources == nil {
		r.sources = map[string]bool{}
	}
	isNew := !r.sources[name]
	r.sources[name] = true
	return r.doubt(flow.At(in, path, r.result.Flows().Group(name)), why) || isNew
}

// doubt puts an address in doubt, and reports whether that is news.
func (r *reach) doubt(at flow.Address, why string) bool {
	if _, known := r.given.Covering(at); known || r.result == nil {
		return false
	}
	r.given.Put(at, why)
	return true
}

// spread follows the doubts to the end. Order does not count, because a flow may read what a later one wrote the time before.
func (r *reach) spread() {
	if r.given.IsEmpty() {
		return
	}
	if r.flows == nil {
		r.flows = map[*flow.Flow]string{}
	}
	for more := true; more; {
		more = false
		for _, f := range r.result.Flows().Flows {
			if r.flows[f] != "" {
				continue
			}
			if why := r.reads(f); why != "" {
				r.mark(f, why)
				more = true
			}
		}
	}
}

func (r *reach) mark(f *flow.Flow, why string) {
	r.flows[f] = why
	switch {
	case f.To != nil:
		r.written.Put(f.To, why)
	case f.Role == program.RoleSelector:
		r.written.Put(flow.At(program.Required, value.Fields(f.Name)), why)
	case f.Role == program.RoleCondition && (f.Patch != nil || f.Entry != nil):
		for _, other := range r.result.Flows().Flows { // All that runs under it.
			if r.flows[other] == "" && other.Step == f.Step && other.Resource == f.Resource && other.To != nil &&
				(f.Patch == nil && other.Entry == f.Entry && other.Writes.In != program.Resource || f.Patch != nil && (other.Patch == f.Patch || other.Via == f.Patch.Place)) {
				r.mark(other, why)
			}
		}
	}
}

func (r *reach) reads(f *flow.Flow) string {
	for _, from := range f.From {
		if why, ok := r.written.Overlapping(from.Address); ok {
			return why
		}
		// A loop's items share an address, but one that is read by its name stands for itself.
		if path := from.Field.Path; from.Field.In == program.Resources && len(path) > 0 && !r.sources[path[0].Field] && r.result.Flows().Group(path[0].Field) != path[0].Field {
			continue
		}
		if why, ok := r.given.Overlapping(from.Address); ok {
			return why
		}
	}
	return ""
}

// below iterates over what is in doubt at or below an address, by paths from there.
func (r *reach) below(at flow.Address, visit func(path value.Path, why string)) {
	if why, ok := r.written.Covering(at); ok {
		visit(nil, why)
		return
	}
	for path, why := range r.written.Below(at).All() {
		visit(slices.Clone(path), why)
	}
}

// first returns the first flow in doubt that is a resource's, or the whole step's, and that matches.
func (r *reach) first(name string, matches func(*flow.Flow) bool) (*flow.Flow, string) {
	if len(r.flows) == 0 {
		return nil, ""
	}
	group := r.result.Flows().Group(name)
	for _, f := range r.result.Flows().Flows {
		if why := r.flows[f]; why != "" && (f.Resource == group || f.Entry == nil) && matches(f) {
			return f, why
		}
	}
	return nil, ""
}

// decides returns a condition in doubt that says whether a resource is wanted.
func (r *reach) decides(name string) (*flow.Flow, string) {
	return r.first(name, func(f *flow.Flow) bool {
		return f.Role == program.RoleCondition && f.Patch == nil && (f.Entry == nil || f.Entry.Base.Exists() && f.Entry.ForEach == nil)
	})
}

// decidedBy returns why it is in doubt whether a resource is wanted, or "".
func (r *reach) decidedBy(name string) string {
	_, why := r.first(name, func(f *flow.Flow) bool {
		return f.Patch == nil && slices.Contains([]program.Role{program.RoleCondition, program.RoleForEach, program.RoleResourceName, program.RoleValidation}, f.Role)
	})
	return cmp.Or(r.all, why)
}

// touches returns why anything about a resource is in doubt, or "".
func (r *reach) touches(name string) string {
	_, why := r.first(name, func(f *flow.Flow) bool { return f.Entry != nil && f.Writes.In == program.Resource })
	return cmp.Or(r.decidedBy(name), why)
}
