package validate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// secretField matches the names of the fields whose values are not shown.
var secretField = regexp.MustCompile(`(?i)(passwords?|passphrase|secret|token|(api|access|private|secret)_?key)$`)

// isSecret reports whether a path leads to such a field, or into one.
func isSecret(path value.Path) bool {
	return slices.ContainsFunc(path, func(s value.Segment) bool { return secretField.MatchString(s.Field) })
}

// secrets are the values of such fields in a file, by their lines and in quotes.
type secrets struct {
	lines  map[int]bool
	quoted map[string]bool
}

// add notes the secrets in a node. An object is an XR, or a resource in a Composition, whose other fields hold only names.
func (s secrets) add(f *manifest.File, n *yaml.Node, inObject, inSecret bool) {
	if n = cmp.Or(n.Alias, n); n.Kind == yaml.ScalarNode && inSecret && !expressionInText.MatchString(n.Value) {
		s.quoted[strconv.Quote(n.Value)] = true
		for line, last := n.Line, f.Position(n).EndLine; line <= max(last, n.Line); line++ {
			s.lines[line] = true
		}
	}
	for _, item := range manifest.Items(n) {
		s.add(f, item, inObject, inSecret)
	}
	for _, field := range manifest.Fields(n) {
		s.add(f, field.Value, inObject || field.Name == "base" || field.Name == "template", inSecret || inObject && secretField.MatchString(field.Name))
	}
}

var quotedText = regexp.MustCompile(`"(?:\\.|[^"\\])*"`)

// hideSecretFields keeps the findings of a file from quoting a line that has a secret, whichever field they are about.
func (c *checker) hideSecretFields(docs []*manifest.Document) {
	s := secrets{map[int]bool{}, map[string]bool{}}
	for _, d := range docs {
		s.add(d.File, d.Node, !d.IsComposition() && !d.IsXRD(), false)
	}
	all := slices.Clone(c.Findings)
	for _, p := range c.pending {
		all = append(all, p.finding)
	}
	for _, f := range all {
		if s.lines[f.Position.Line] {
			f.Position.Source = ""
		}
		if f.Code == InvalidXR { // The API server may quote a whole object.
			f.Message = quotedText.ReplaceAllStringFunc(f.Message, func(text string) string {
				if s.quoted[text] {
					return redact.Masked
				}
				return text
			})
		}
	}
}
