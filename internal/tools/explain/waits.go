package explain

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A standing is what a reconcile says of one of an XR's resources, or of a loop whose items are not known.
type standing struct {
	// held is why it is held back or kept as it is, and notReady why the pipeline does not call it ready.
	held, notReady string
	desired, ready bool
	at             diagnostic.Position
	// waitsFor names resources and loops.
	waitsFor []string
}

// standings returns those of all that the pipeline desires or holds back.
func standings(r *cluster.Result) map[string]*standing {
	all := map[string]*standing{}
	for _, c := range r.Composed {
		all[c.Name] = &standing{desired: true, ready: c.Ready}
	}
	for _, h := range r.Waiting() {
		all[h.Name] = &standing{held: h.Reason, at: h.Position}
	}
	for _, h := range r.Kept() {
		if !h.Protected {
			all[h.Name].held, all[h.Name].at = h.Reason, h.Position
		}
	}
	for step, run := range r.Steps {
		for _, section := range run.Sections() {
			s := all[section.Resource]
			if s == nil {
				continue
			}
			if section.NotReady.Code != "" && !s.ready {
				s.notReady = section.NotReady.Text
			}
			if s.held != "" {
				s.waitsFor = slices.Concat(s.waitsFor, section.WaitsFor, awaitedByPatches(r, step, section))
			}
		}
	}
	return all
}

// awaitedByPatches returns the resources from which the values that a section's patches need would come, by way of the
// XR's status, the environment or the context.
func awaitedByPatches(r *cluster.Result, step int, section *compose.Section) (names []string) {
	var open []*flow.Flow
	for _, p := range section.Patches {
		if f := r.FlowOf(step, p); f != nil && p.Skipped.Code == compose.CodeUnknown {
			open = append(open, f)
		}
	}
	if len(open) == 0 {
		return nil
	}
	graph, wrote, seen := r.Flows(), map[*flow.Flow]bool{}, map[*flow.Flow]bool{}
	for f, p := range r.Patches() {
		wrote[f] = wrote[f] || !p.WasSkipped()
	}
	for ; len(open) > 0; open = open[1:] {
		for _, from := range graph.Origins(open[0]) {
			if in, rest := flow.LocationOf(from.Address); in == program.Resources || in == program.Secrets {
				if len(rest) > 0 && (seen[open[0]] || from.Field.Read == nil) { // Of an expression, the section tells.
					names = append(names, rest[0].Field)
				}
				continue
			}
			for _, writer := range graph.Flows {
				if writer.To != nil && !seen[writer] && !wrote[writer] && writer.To.Overlaps(from.Address) {
					seen[writer], open = true, append(open, writer)
				}
			}
		}
	}
	return names
}
