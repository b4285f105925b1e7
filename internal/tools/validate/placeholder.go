package validate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
)

// substitution matches what envsubst, Flux, kustomize and template engines replace, and what a reader is meant to: <name>.
var substitution = regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|<[\w -]+>`)

// isPlaceholder reports whether a string has a variable that is replaced before the Composition is applied.
func isPlaceholder(text string) bool {
	return substitution.MatchString(text) && !expressionInText.MatchString(text) && !goTemplateInText.MatchString(text) && !eachInText.MatchString(text)
}

func hasVariable(v any) bool {
	switch v := v.(type) {
	case string:
		return substitution.MatchString(v)
	case []any:
		return slices.ContainsFunc(v, hasVariable)
	case map[string]any:
		for key, member := range v {
			if substitution.MatchString(key) || hasVariable(member) {
				return true
			}
		}
	}
	return false
}

// isFilledInLater reports whether a problem is about a directive of a patch, or may be gone once the variables in its
// field's key and value are replaced. No value can fix a field that is not declared.
func isFilledInLater(p apiserver.Problem, v any) bool {
	if isDirective(p.Path) || len(p.Path) > 0 && substitution.MatchString(p.Path[len(p.Path)-1].Field) {
		return true
	}
	_, isText := v.(string)
	return !p.Malformed && (isText || !strings.Contains(p.Message, "must be of type")) && hasVariable(v)
}

// isDirective reports whether a path ends in a key such as $patch, which is for kustomize.
func isDirective(path value.Path) bool {
	return len(path) > 0 && strings.HasPrefix(path[len(path)-1].Field, "$")
}
