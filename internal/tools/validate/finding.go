package validate

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A checker collects the findings of one document.
type checker struct {
	result

	definitions *definitions
	reported    map[findingKey]*diagnostic.Diagnostic
	// isPatch says that the document is a kustomize patch, and mayChange that one may change it.
	isPatch, mayChange bool
}

func newChecker(defs *definitions) *checker {
	return &checker{definitions: defs, reported: map[findingKey]*diagnostic.Diagnostic{}}
}

// A findingKey identifies duplicates, because patch sets and YAML aliases have one line checked many times. Only the rules
// that pass on another's messages differ by those.
type findingKey struct {
	file         string
	line, column int
	rule         diagnostic.Code
	message      string
}

func keyOf(at diagnostic.Position, rule diagnostic.Code) findingKey {
	return findingKey{file: at.File, line: at.Line, column: at.Column, rule: rule}
}

// finding returns a warning that has no position yet. The suggestion may be empty.
func finding(rule diagnostic.Code, message, suggestion string) *diagnostic.Diagnostic {
	return &diagnostic.Diagnostic{Severity: diagnostic.Warning, Code: rule, Message: message, Label: suggestion}
}

// certainIf makes a finding an error if it is certain that what it is about is rejected, and else a warning.
func certainIf(certain bool, f *diagnostic.Diagnostic) *diagnostic.Diagnostic {
	if f.Severity = diagnostic.Warning; certain {
		f.Severity = diagnostic.Error
	}
	return f
}

// unlessChanged makes an error a warning if a kustomization may change what it is about.
func (c *checker) unlessChanged(f *diagnostic.Diagnostic) *diagnostic.Diagnostic {
	if c.mayChange && f.Severity == diagnostic.Error {
		f.Severity, f.Notes = diagnostic.Warning, append(f.Notes, "unless a kustomization changes that")
	}
	return f
}

// add adds a finding at a position. Of duplicates it keeps the first error, or else the first.
func (c *checker) add(at diagnostic.Position, f *diagnostic.Diagnostic) {
	if f.Code == WrongType || f.Code == WrongValue || f.Code == MissingField {
		f = c.unlessChanged(f)
	}
	key := keyOf(at, f.Code)
	if f.Position = at; f.Code == Unreadable || f.Code == Refused || f.Code == InvalidXR {
		key.message = f.Message
	}
	switch first := c.reported[key]; {
	case first == nil:
		c.reported[key], c.Findings = f, append(c.Findings, f)
	case f.Severity == diagnostic.Error && first.Severity != diagnostic.Error:
		*first = *f
	}
}

// report adds a warning.
func (c *checker) report(at diagnostic.Position, rule diagnostic.Code, message, suggestion string) {
	c.add(at, finding(rule, message, suggestion))
}

// reject is report for what is certain to be rejected.
func (c *checker) reject(at diagnostic.Position, rule diagnostic.Code, message, suggestion string) {
	c.add(at, certainIf(true, finding(rule, message, suggestion)))
}

// rejectUnlessChanged reports what the API server rejects, unless a kustomization changes it.
func (c *checker) rejectUnlessChanged(at diagnostic.Position, message string) {
	c.add(at, c.unlessChanged(certainIf(true, finding(Refused, message, ""))))
}

// reportError reports each diagnostic of an error from package manifest.
func (c *checker) reportError(rule diagnostic.Code, err error) {
	for _, d := range diagnostic.Of(err) {
		c.add(d.Position, certainIf(rule == Unreadable, finding(rule, d.Message, "")))
	}
}

// didYouMean returns a suggestion, or "" for an empty word.
func didYouMean(word string) string {
	if word == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", word)
}
