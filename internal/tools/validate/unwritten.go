package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// checkUnwritten warns of each read of the status or the context that nothing writes, if a similar path is written.
// A Required read of the context is reported even without one.
func (d *dataflow) checkUnwritten() {
	var read value.Tree[struct{}]
	for _, f := range d.Flows {
		for _, from := range f.From {
			if isShared(from.Address) {
				read.Put(from.Address, struct{}{})
			}
		}
	}
	for _, f := range d.Flows {
		for _, from := range f.From {
			if isShared(from.Address) && !d.writers.Overlaps(from.Address) {
				d.checkUnwrittenRead(f, from, &read)
			}
		}
	}
}

func (d *dataflow) checkUnwrittenRead(f *flow.Flow, from flow.Source, read *value.Tree[struct{}]) {
	in, path := flow.LocationOf(from.Address)
	// If others may write it, only a write that nothing reads suggests a typo. The status is always read, by users.
	unsure := d.othersMayWrite(from.Address, f)
	if in == program.XR {
		if _, bad := follow(d.xr.root, path); bad != nil || unsure {
			return
		}
	}
	if unsure && slices.ContainsFunc(d.steps[f.Step+1:], func(s *step) bool { return s.composes }) { // It may read any write.
		return
	}
	var meant value.Path
	var writer *flow.Flow
	for at, writers := range d.writers.All() {
		writtenIn, written := flow.LocationOf(at)
		if !d.budgetStep.spend(valueCost) {
			return
		}
		// A patch that copies a field to one of a similar name is no source for itself.
		if writtenIn != in || writers[0] == f || unsure && read.Overlaps(at) {
			continue
		}
		if near := similarPath(path, written, unsure); near != nil && (writer == nil || !read.Overlaps(at)) {
			meant, writer = near, writers[0]
		}
	}
	switch {
	case writer == nil && in != program.XR && !unsure && f.Role == program.RolePatch && f.Patch.Required && f.Patch.ReadsFieldPaths() && !hasDefault(f.Patch, from.Field):
		d.report(d.sourceAt(f, from.Field), NeverWritten, fmt.Sprintf("the patch requires %.300s of the %s, and nothing writes that", path, in),
			"write it with an earlier patch, or add a step such as function-environment-configs before this one")
	case writer != nil:
		d.report(d.sourceAt(f, from.Field), NeverWritten,
			fmt.Sprintf("no patch writes %.300s of the %s, but line %d writes %.300s", path, in, d.lineOf(writer), writer.Writes.Path), didYouMean(meant.String()))
	}
}
