package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// checkUnwritten warns of each read of the status or the context that nothing writes, if a near miss of it is written.
// One of the context that is Required needs no near miss.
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
	// If others may write it, only a write that is of no use otherwise shows the slip. Any of the status has a use.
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
		if !d.payer.spend(valueCost) {
			return
		}
		// A patch that copies a field to one of a similar name is no source for itself.
		if writtenIn != in || writers[0] == f || unsure && read.Overlaps(at) {
			continue
		}
		if near := nearPath(path, written, unsure); near != nil && (writer == nil || !read.Overlaps(at)) {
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

// nearPath returns what a path would be if a written one was meant, or nil if they are too different. They may differ in
// the spelling of one field, or unless it is strict, in what holds the last.
func nearPath(path, written value.Path, strict bool) value.Path {
	n, i := min(len(path), len(written)), 0
	for i < n && path[i] == written[i] {
		i++
	}
	if i == n {
		return nil
	}
	word, meant := path[i].Field, written[i].Field
	near := isNear(word, meant) && strings.TrimRight(word, "0123456789") != strings.TrimRight(meant, "0123456789")
	switch {
	case path[i+1:].Overlaps(written[i+1:]) && (near || !strict && spelling.Nearest(word, []string{meant}) != ""):
		return slices.Concat(path[:i], written[i:i+1], path[i+1:])
	case !strict && len(path) != len(written) && path[len(path)-1] == written[len(written)-1]:
		return slices.Clone(written)
	}
	return nil
}
