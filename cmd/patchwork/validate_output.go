package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
)

func writeReport(w io.Writer, palette terminal.Palette, report *validate.Report, summary string) {
	for _, f := range report.Findings {
		fmt.Fprintln(w, palette.Diagnostic(withRule(*f)))
	}
	paint := palette.Bold
	if len(report.Findings) == 0 {
		paint = palette.Green
	}
	fmt.Fprintln(w, paint(summary))
}

// withRule ends the first line of a finding's message in the name of its rule, which an ignore comment needs.
func withRule(f diagnostic.Diagnostic) diagnostic.Diagnostic {
	if f.Code != "" {
		first, _, _ := strings.Cut(f.Message, "\n")
		f.Message = fmt.Sprintf("%s [%s]%s", first, f.Code, f.Message[len(first):])
	}
	return f
}

func summarizeReport(report *validate.Report) string {
	checked := spelling.Count(report.Checked, "Composition") + " checked"
	if report.Checked == 0 && report.XRs > 0 {
		checked = spelling.Count(report.XRs, "XR") + " checked"
	}
	if untyped := report.Checked - report.Typed; untyped > 0 {
		checked += fmt.Sprintf(", %d without an XRD", untyped)
	}
	return fmt.Sprintf("%s: %s, %s", checked, spelling.Count(report.Findings.Count(diagnostic.Error), "error"), spelling.Count(report.Findings.Count(diagnostic.Warning), "warning"))
}

type reportJSON struct {
	Compositions int           `json:"compositions"`
	WithXRD      int           `json:"withXRD"`
	XRs          int           `json:"xrs,omitempty"`
	PassedOver   int           `json:"passedOver,omitempty"`
	Errors       int           `json:"errors"`
	Warnings     int           `json:"warnings"`
	Findings     []findingJSON `json:"findings"`
}

type findingJSON struct {
	File       string          `json:"file"`
	Line       int             `json:"line,omitempty"`
	Column     int             `json:"column,omitempty"`
	EndLine    int             `json:"endLine,omitempty"`
	EndColumn  int             `json:"endColumn,omitempty"`
	Severity   string          `json:"severity"`
	Rule       diagnostic.Code `json:"rule"`
	Message    string          `json:"message"`
	Suggestion string          `json:"suggestion,omitempty"`
	Notes      []string        `json:"notes,omitempty"`
}

func writeReportJSON(w io.Writer, report *validate.Report, passedOver int) error {
	out := reportJSON{
		Compositions: report.Checked, WithXRD: report.Typed, XRs: report.XRs, PassedOver: passedOver,
		Errors: report.Findings.Count(diagnostic.Error), Warnings: report.Findings.Count(diagnostic.Warning),
		Findings: make([]findingJSON, len(report.Findings)),
	}
	for i, f := range report.Findings {
		out.Findings[i] = findingJSON{
			File: f.Position.File, Line: f.Position.Line, Column: f.Position.Column, EndLine: f.Position.EndLine, EndColumn: f.Position.EndColumn,
			Severity: f.Severity.String(), Rule: f.Code, Message: f.Message, Suggestion: f.Label, Notes: f.Notes,
		}
	}
	return writeIndented(w, out)
}

func writeIndented[T reportJSON | sarifLog](w io.Writer, out T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}

// These escape the parts of a workflow command, so that text from a user's file cannot end it or begin another.
var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes each finding as a workflow command of GitHub Actions.
func writeAnnotations(w io.Writer, report *validate.Report, summary string) {
	for _, f := range report.Findings {
		properties := "file=" + commandProperty.Replace(terminal.Printable(filepath.ToSlash(f.Position.File)))
		if f.Position.Line > 0 {
			properties += fmt.Sprintf(",line=%d", f.Position.Line)
		}
		if f.Position.Column > 0 {
			properties += fmt.Sprintf(",col=%d", f.Position.Column)
		}
		if f.Position.Column > 0 && f.Position.EndLine == f.Position.Line { // GitHub takes columns only within one line.
			properties += fmt.Sprintf(",endColumn=%d", f.Position.EndColumn)
		}
		fmt.Fprintf(w, "::%s %s,title=%s::%s\n", f.Severity, properties, f.Code, commandData.Replace(wholeMessage(f)))
	}
	fmt.Fprintln(w, summary)
}

// wholeMessage returns a finding's message, suggestion and notes, one to a line.
func wholeMessage(f *diagnostic.Diagnostic) string {
	lines := slices.DeleteFunc(append([]string{f.Message, f.Label}, f.Notes...), func(line string) bool { return line == "" })
	return terminal.Printable(strings.Join(lines, "\n"))
}
