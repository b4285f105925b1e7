package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// expressionStart matches an unescaped ${, and the rest of the expression up to a variable.
const expressionStart = `(?:^|[^$])\$\{(?:[^{}]*?[^{}\w.-])?`

var (
	// These match the start of an expression of this function, of kro or of function-go-templating. The likes of ${var.x},
	// ${each.key} and {{ .Values.x }} are ignored, because resources contain the templates of Terraform and Helm.
	expressionInText = regexp.MustCompile(expressionStart + `((?:xr|schema|resources(?:\.\??\w+|\[\??['"][\w.-]+['"]\]))(?:\.\??|\[\??['"])(?:spec|status|metadata|apiVersion|kind))\b`)
	varInText        = regexp.MustCompile(expressionStart + `(vars\.\??(\w+))`)
	goTemplateInText = regexp.MustCompile(`\{\{[^{}]*?(\.(?:observed|desired)\.(?:composite|resources)|\$xr\.(?:spec|status|metadata)|getCompos(?:ite|ed)Resource)\b`)
	// eachInText is for entries with a forEach, and for a string of one line, which is not a script.
	eachInText = regexp.MustCompile(`^(?:.*[^$\n])?\$\{\s*(each\.(?:key|value|index))\b.*$`)
)

const useExpression = "write an expression, with no ${ }, instead of value"

// holdsExpressions has the kinds whose expressions are for another reader.
var holdsExpressions = []string{"Composition", "ResourceGraphDefinition"}

// checkLiteral warns of expressions in a value that is sent as it is written.
func (sc *scope) checkLiteral(v value.Value, place program.Place, suggestion string) {
	enter := func(v value.Value) bool {
		return (v.MayContain("${") || v.MayContain("{{")) && !slices.Contains(holdsExpressions, v.Field("kind").Str())
	}
	for path, leaf := range leaves(v, enter) {
		texts := []string{leaf.Str()}
		if len(path) > 0 {
			texts = append(texts, path[len(path)-1].Field)
		}
		for _, text := range texts {
			// What a patch replaces is a placeholder.
			if strings.Contains(text, "{") && (sc.Patch != nil || sc.spend(valueCost) && !sc.entries[sc.Entry.Index].mayReplace(path, false)) {
				sc.checkLiteralText(text, below(place, path), suggestion)
			}
		}
	}
}

func (sc *scope) checkLiteralText(text string, place program.Place, suggestion string) {
	if !sc.spend(valueCost+10*len(text)) || slices.ContainsFunc(holdsExpressions, func(kind string) bool { return strings.Contains(text, "kind: "+kind) }) {
		return
	}
	m, opening := expressionInText.FindStringSubmatch(text), "${"
	if v := varInText.FindStringSubmatch(text); m == nil && v != nil && sc.variable(expr.Read{Variable: expr.Vars, Path: value.Fields(v[2])}) != nil {
		m = v
	}
	if m == nil && sc.Entry != nil && sc.Entry.ForEach != nil {
		m = eachInText.FindStringSubmatch(text)
	}
	// A template has those only where they were escaped.
	if m == nil || sc.Entry != nil && place.Within(sc.Entry.Place.Field("template")) {
		if m = goTemplateInText.FindStringSubmatch(text); m == nil {
			return
		}
		opening, suggestion = "", "this is function-go-templating's syntax; in a template, write ${xr.spec...} or ${resources.NAME...}"
	} else if strings.HasPrefix(m[1], "schema") {
		suggestion += ", and xr instead of schema"
	}
	sc.report(sc.at(place), LiteralText, fmt.Sprintf("%.100s... is not evaluated here, so the string is sent as it is written", opening+m[1]), suggestion)
}
