package migrate

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The codes of diagnostics.
const (
	// CannotMigrate is an error of the Composition, and Refused one that the function would find in the result.
	CannotMigrate diagnostic.Code = "cannot-migrate"
	Refused       diagnostic.Code = "refused"
	// Dropped warns of a field that is left out, and Changed of what a pipeline does differently.
	Dropped diagnostic.Code = "dropped"
	Changed diagnostic.Code = "changed"
	// Undeclared warns of a write that is left out as no schema has its field, MayBeRefused of one that stays as only
	// some of its values have such a field, and Unchecked of a kind whose schema cannot be used.
	Undeclared   diagnostic.Code = "undeclared"
	MayBeRefused diagnostic.Code = "may-be-refused"
	Unchecked    diagnostic.Code = "unchecked"
	// OneWay warns of what function-patch-and-transform would reject, or do differently.
	OneWay diagnostic.Code = "one-way"
	// Info is a note, which seldom needs an action.
	Info diagnostic.Code = "info"
)

func severityOf(code diagnostic.Code) diagnostic.Severity {
	switch code {
	case CannotMigrate, Refused:
		return diagnostic.Error
	case Info:
		return diagnostic.Note
	}
	return diagnostic.Warning
}

// A reporter collects the diagnostics of a file.
type reporter struct {
	file        *manifest.File
	diagnostics diagnostic.List
}

// report adds a diagnostic at a node. Advice is what to do about all of its kind.
func (r *reporter) report(at *yaml.Node, code diagnostic.Code, message string, advice ...string) {
	r.diagnostics = append(r.diagnostics, &diagnostic.Diagnostic{Position: r.file.Position(at), Severity: severityOf(code), Code: code, Message: message, Notes: advice})
}

func (r *reporter) reportError(err error) {
	for _, d := range diagnostic.Of(err) {
		at := cmp.Or(d.Position, diagnostic.Position{File: r.file.Name})
		r.diagnostics = append(r.diagnostics, &diagnostic.Diagnostic{Position: at, Code: CannotMigrate, Message: d.Message})
	}
}

// sorted returns the diagnostics in order, without the duplicates that aliases cause, and with each piece of advice once.
func (r *reporter) sorted() diagnostic.List {
	r.diagnostics.Sort()
	seen, given := map[string]bool{}, map[string]bool{}
	return slices.DeleteFunc(r.diagnostics, func(d *diagnostic.Diagnostic) bool {
		text, advice := d.Error(), strings.Join(d.Notes, "")
		duplicate := seen[text]
		if given[advice] {
			d.Notes = nil
		}
		seen[text], given[advice] = true, true
		return duplicate
	})
}
