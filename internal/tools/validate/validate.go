// Package validate finds the mistakes in Compositions without running them.
//
// Its errors are the function's own, from package program. Its warnings claim only what is certain: where a schema is open,
// a condition may hold or another function may have helped, it says nothing.
package validate

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Rule names a kind of mistake.
type Rule string

// The rules. Unreadable and Refused are errors, and the others warnings.
const (
	Unreadable      Rule = "unreadable"
	Refused         Rule = "refused"
	NoComposition   Rule = "no-composition"
	Native          Rule = "native"
	MalformedPath   Rule = "malformed-path"
	MalformedFormat Rule = "malformed-format"
	DottedKey       Rule = "dotted-key"
	DroppedWrite    Rule = "dropped-write"
	Overwritten     Rule = "overwritten"
	ReadTooEarly    Rule = "read-too-early"
	RepeatedName    Rule = "repeated-name"
	RepeatedKey     Rule = "repeated-key"
	UnusedPatchSet  Rule = "unused-patch-set"
	UnknownName     Rule = "unknown-name"
	UnknownField    Rule = "unknown-field"
	WrongType       Rule = "wrong-type"
	WrongValue      Rule = "wrong-value"
	Misplaced       Rule = "misplaced"
	MissingType     Rule = "missing-type"
	LiteralPath     Rule = "literal-path"
	MayBeAbsent     Rule = "may-be-absent"
	WrongScope      Rule = "wrong-scope"
	YAMLTag         Rule = "yaml-tag"
	Unchecked       Rule = "unchecked"
)

// Severity returns how much the rule's findings matter.
func (r Rule) Severity() diagnostic.Severity {
	if r == Unreadable || r == Refused {
		return diagnostic.Error
	}
	return diagnostic.Warning
}

// A Finding is one mistake.
type Finding struct {
	Position diagnostic.Position
	Rule     Rule
	Message  string
	// Suggestion says how to mend it, where that is known.
	Suggestion string
	// Notes name the other places that have a part in it.
	Notes []string
}

// A Report is what came of checking some files.
type Report struct {
	// Findings are in the order of their files and lines.
	Findings []Finding
	// Checked counts the Compositions that have a step for this function, and Typed those of them that had their XRD.
	Checked, Typed int
}

// Count returns how many findings have a severity.
func (r *Report) Count(s diagnostic.Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Rule.Severity() == s {
			n++
		}
	}
	return n
}

// Check checks each Composition in some files and folders, against the XRDs and CRDs that are there too.
func Check(files *manifest.Reader, paths ...string) *Report {
	docs, err := files.ReadTree(paths...)
	c := &checker{catalog: newCatalog(docs), said: map[findingKey]bool{}}
	if err != nil {
		c.addError(Unreadable, err)
	}
	for _, d := range docs {
		if d.IsComposition() {
			c.composition(d)
		} else {
			c.lookalike(d)
		}
	}
	if len(c.Findings) == 0 && !slices.ContainsFunc(docs, (*manifest.Document).IsComposition) {
		c.addError(NoComposition, manifest.NotFound(paths[0], "a Composition", docs))
	}
	slices.SortStableFunc(c.Findings, func(a, b Finding) int { return a.Position.Compare(b.Position) })
	return &c.Report
}

// A checker gathers a report.
type checker struct {
	Report

	catalog *catalog
	said    map[findingKey]bool
}

// A findingKey tells findings apart. Patch sets and YAML aliases bring one line up many times, and one warning of a
// kind is enough for it.
type findingKey struct {
	file         string
	line, column int
	rule         Rule
	message      string
}

func keyOf(at diagnostic.Position, rule Rule) findingKey {
	return findingKey{file: at.File, line: at.Line, column: at.Column, rule: rule}
}

func (c *checker) add(f Finding) {
	key := keyOf(f.Position, f.Rule)
	if f.Rule.Severity() == diagnostic.Error {
		key.message = f.Message
	}
	if !c.said[key] {
		c.said[key] = true
		c.Findings = append(c.Findings, f)
	}
}

// addError adds the problems of an error of package manifest, which have positions.
func (c *checker) addError(rule Rule, err error) {
	for _, e := range diagnostic.Of(err) {
		c.add(Finding{Position: e.Position, Rule: rule, Message: e.Message})
	}
}

// didYouMean words a suggestion, if there is one.
func didYouMean(meant string) string {
	if meant == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", meant)
}
