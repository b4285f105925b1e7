// Package validate finds the mistakes in Compositions without running them.
//
// Its errors are the function's own, from package program. Its warnings claim only what is certain: it reports nothing
// that an open schema, a condition or another function could make right.
package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Report is the result of checking some files.
type Report struct {
	// Findings are in the order of their files and lines. A Label suggests a fix.
	Findings diagnostic.List
	// Checked counts the Compositions that have a step for this function, and Typed those of them that had their XRD.
	Checked, Typed int
}

// Check checks each Composition in some files and folders, against the XRDs and CRDs that are there too.
func Check(files *manifest.Reader, paths ...string) *Report {
	docs, err := files.Read(paths...)
	c := &checker{definitions: newDefinitions(docs), reported: map[findingKey]bool{}}
	if err != nil {
		c.reportError(Unreadable, err)
	}
	for _, d := range docs {
		if d.IsComposition() {
			c.checkComposition(d)
		} else {
			c.checkOtherDocument(d)
		}
	}
	if len(c.Findings) == 0 && !slices.ContainsFunc(docs, (*manifest.Document).IsComposition) {
		c.reportError(NoComposition, manifest.NotFound(paths[0], "a Composition", docs))
	}
	c.Findings.Sort()
	return &c.Report
}

// A checker builds a report.
type checker struct {
	Report

	definitions *definitions
	reported    map[findingKey]bool
}

// A findingKey identifies duplicates, as patch sets and YAML aliases have one line checked many times. Only errors
// differ by their message.
type findingKey struct {
	file         string
	line, column int
	rule         diagnostic.Code
	message      string
}

func keyOf(at diagnostic.Position, rule diagnostic.Code) findingKey {
	return findingKey{file: at.File, line: at.Line, column: at.Column, rule: rule}
}

// finding returns a diagnostic that has no position yet. The suggestion may be empty.
func finding(rule diagnostic.Code, message, suggestion string) *diagnostic.Diagnostic {
	return &diagnostic.Diagnostic{Code: rule, Message: message, Label: suggestion}
}

// add adds a finding at a position, unless it is a duplicate.
func (c *checker) add(at diagnostic.Position, f *diagnostic.Diagnostic) {
	key := keyOf(at, f.Code)
	f.Position, f.Severity = at, diagnostic.Warning
	if f.Code == Unreadable || f.Code == Refused {
		f.Severity, key.message = diagnostic.Error, f.Message
	}
	if !c.reported[key] {
		c.reported[key] = true
		c.Findings = append(c.Findings, f)
	}
}

// report is add for a new finding.
func (c *checker) report(at diagnostic.Position, rule diagnostic.Code, message, suggestion string) {
	c.add(at, finding(rule, message, suggestion))
}

// reportError reports each diagnostic of an error from package manifest.
func (c *checker) reportError(rule diagnostic.Code, err error) {
	for _, d := range diagnostic.Of(err) {
		c.report(d.Position, rule, d.Message, "")
	}
}

// didYouMean returns a suggestion, or "" for an empty word.
func didYouMean(word string) string {
	if word == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", word)
}
