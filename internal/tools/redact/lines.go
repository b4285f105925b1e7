package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// secretLines has the secret values that a file spells out, by the lines on which they start. Following aliases to find
// them is bounded, as it was to parse the file.
type secretLines map[int][]string

var (
	// publicFields are a Secret's fields that hold no data. Any other may be a misspelling of one that does.
	publicFields = []string{"apiVersion", "kind", "metadata", "type", "immutable"}
	// nameFields are those of patches, connection details and transforms that only name something.
	nameFields = []string{"name", "type", "fromFieldPath", "toFieldPath", "fromConnectionSecretKey", "policy", "strategy", "toType", "format", "convert"}

	dataPath = regexp.MustCompile(`(^|\.)data\b`)
)

// find adds the data of Secrets, and what patches and connection details put there. A test file gives stringData and
// connectionDetails with no kind. Where withSecret says that the document has a Secret, any patch to data may be for it.
func (l secretLines) find(n *yaml.Node, withSecret bool) {
	n = cmp.Or(n.Alias, n)
	for _, item := range manifest.Items(n) {
		l.find(item, withSecret)
	}
	fields := manifest.Fields(n)
	isSecret := slices.ContainsFunc(fields, isSecretKind)
	for _, f := range fields {
		switch v := cmp.Or(f.Value.Alias, f.Value); {
		case f.Name == "stringData", f.Name == lastApplied, isSecret && !slices.Contains(publicFields, f.Name),
			f.Name == "connectionDetails" && v.Kind == yaml.MappingNode:
			l.addAll(v)
		case f.Name == "connectionDetails":
			l.addLiterals(v)
		case f.Name == "toFieldPath" && (strings.Contains(v.Value, "stringData") || withSecret && dataPath.MatchString(v.Value)):
			l.addLiterals(n)
		default:
			l.find(v, withSecret)
		}
	}
}

func (l secretLines) addAll(n *yaml.Node) {
	if n = cmp.Or(n.Alias, n); n.Kind == yaml.ScalarNode {
		l[n.Line] = append(l[n.Line], n.Value)
	}
	for _, item := range manifest.Items(n) {
		l.addAll(item)
	}
	for _, f := range manifest.Fields(n) {
		l.addAll(f.Value)
	}
}

// addLiterals adds all of a patch or a connection detail that may become a part of its value.
func (l secretLines) addLiterals(n *yaml.Node) {
	if n = cmp.Or(n.Alias, n); n.Kind == yaml.ScalarNode {
		l.addAll(n)
	}
	for _, item := range manifest.Items(n) {
		l.addLiterals(item)
	}
	for _, f := range manifest.Fields(n) {
		switch {
		case f.Name == "value", f.Name == "default", f.Name == "map", f.Name == "result":
			l.addAll(f.Value)
		case slices.Contains(nameFields, f.Name), f.Name == "condition":
		case f.Name == "expression" && f.Value.Kind == yaml.ScalarNode && !strings.ContainsAny(f.Value.Value, `'"`):
		default:
			l.addLiterals(f.Value)
		}
	}
}

func isSecretKind(f manifest.Field) bool { return f.Name == "kind" && f.Value.Value == secretKind }

func hasSecret(n *yaml.Node) bool {
	return slices.ContainsFunc(manifest.Fields(n), isSecretKind) || slices.ContainsFunc(n.Content, hasSecret)
}

// maskQuoted masks the values that a message quotes, whole or cut short.
func maskQuoted(message string, values []string) string {
	const shortestCut = 32
	return quoted.ReplaceAllStringFunc(message, func(text string) string {
		inner, err := strconv.Unquote(text)
		if err == nil && slices.ContainsFunc(values, func(v string) bool { return v == inner || len(inner) >= shortestCut && strings.HasPrefix(v, inner) }) {
			return Masked
		}
		return text
	})
}
