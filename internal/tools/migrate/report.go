package migrate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A report gathers the diagnostics of a file.
type report struct {
	file        *manifest.File
	diagnostics []diagnostic.Diagnostic
	// said keeps what an anchor shares from being reported for each alias.
	said map[remark]bool
}

type remark struct {
	at      *yaml.Node
	message string
}

// say adds a diagnostic. Advice is what to do about all of its kind, and may be empty.
func (r *report) say(severity diagnostic.Severity, at *yaml.Node, message, advice string) {
	if r.said[remark{at, message}] {
		return
	}
	r.said[remark{at, message}] = true
	d := diagnostic.Diagnostic{Position: r.file.Position(at), Severity: severity, Message: message}
	if advice != "" {
		d.Notes = []string{advice}
	}
	r.diagnostics = append(r.diagnostics, d)
}

// result sorts the diagnostics, and leaves each piece of advice only where it first applies.
func (r *report) result() Result {
	sorted := slices.SortedStableFunc(slices.Values(r.diagnostics), func(a, b diagnostic.Diagnostic) int { return a.Position.Compare(b.Position) })
	given := map[string]bool{}
	for i, d := range sorted {
		advice := strings.Join(d.Notes, "")
		if given[advice] {
			sorted[i].Notes = nil
		}
		given[advice] = true
	}
	return Result{Diagnostics: sorted}
}

// passOver says why a Composition that is no native one stays as it is.
func (r *report) passOver(d *manifest.Document) {
	if key, _, ok := d.Find("spec.pipeline"); ok {
		r.say(diagnostic.Note, key, d.Describe()+" is a pipeline already, and stays as it is", "")
	} else {
		r.say(diagnostic.Error, key, d.Describe()+" has neither native resources nor a pipeline", "")
	}
	if key, _, ok := d.Find("spec.environment"); ok {
		r.say(diagnostic.Warning, key, "Crossplane v1.18 removed spec.environment; move it to a step that calls function-environment-configs", "")
	}
}

func (r *report) fail(err error) {
	for _, e := range diagnostic.Of(err) {
		at := cmp.Or(e.Position, diagnostic.Position{File: r.file.Name})
		r.diagnostics = append(r.diagnostics, diagnostic.Diagnostic{Position: at, Severity: diagnostic.Error, Message: e.Message})
	}
}
