package validate

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// reportNative says that a Composition is a native one. What native mode lets pass is no error until it is migrated.
func (p *pipeline) reportNative() {
	for _, f := range p.Findings {
		if f.Code == DroppedWrite {
			f.Notes = append(f.Notes, "native mode stores it, so this matters once the Composition is a pipeline")
		}
		if (f.Code == UnknownField || f.Code == Misplaced) && f.Severity == diagnostic.Error {
			f.Severity, f.Notes = diagnostic.Warning, append(f.Notes, "native mode silently drops the field")
		}
	}
	p.report(p.doc.KeyAt("spec.resources"), Native,
		"this Composition is a native one, which Crossplane v2 rejects; it is checked as the pipeline that it would become", `"patchwork migrate" converts it`)
}

// checkNativeFields warns of the fields of a native Composition, which a pipeline ignores.
func (p *pipeline) checkNativeFields() {
	for _, place := range []program.Place{"spec.resources", "spec.patchSets"} {
		if _, n, ok := p.doc.Find(place); ok && len(n.Content) > 0 && !p.doc.Native {
			p.report(p.doc.KeyAt(place), Native, string(place)+" has no effect in a pipeline", "move it into a step's input")
		}
	}
}
