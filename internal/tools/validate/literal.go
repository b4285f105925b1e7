package validate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var (
	// These match the start of an expression of this function, of kro or of function-go-templating. The likes of ${var.x},
	// ${each.key} and {{ .Values.x }} are left alone, as resources hold the templates of Terraform and Helm.
	expressionInText = regexp.MustCompile(`(?:^|[^$])(\$\{\s*(?:xr|schema|resources\.\w+)\.\??(?:spec|status|metadata))\b`)
	goTemplateInText = regexp.MustCompile(`\{\{[^{}]*?(\.observed\.(?:composite|resources))\b`)
	// eachInText is for entries with a forEach, and for text of one line, which is no program.
	eachInText = regexp.MustCompile(`^(?:.*[^$\n])?(\$\{\s*each\.(?:key|value|index))\b.*$`)
)

// checkLiteral warns of expressions in a value that is sent as it is written.
func (sc *scope) checkLiteral(v value.Value, place program.Place, suggestion string) {
	enter := func(v value.Value) bool {
		if !v.MayContain("${") && !v.MayContain(".observed.") {
			return false
		}
		kind := v.Field("kind").Str() // These hold expressions for another reader.
		return kind != "Composition" && kind != "ResourceGraphDefinition"
	}
	isTemplate := sc.Entry != nil && place == sc.Entry.Place.Field("template")
	for path, leaf := range leaves(v, enter) {
		text := leaf.Str()
		if !strings.Contains(text, "{") || !sc.spend(valueCost+10*len(text)) {
			continue
		}
		if sc.Patch == nil && sc.entries[sc.Entry.Index].writers.Overlaps(path) { // It is a placeholder.
			continue
		}
		m, label := expressionInText.FindStringSubmatch(text), suggestion
		if m == nil && sc.Entry != nil && sc.Entry.ForEach != nil {
			m = eachInText.FindStringSubmatch(text)
		}
		if m == nil || isTemplate { // A template has those only where they were escaped.
			m = goTemplateInText.FindStringSubmatch(text)
		}
		switch {
		case m == nil:
			continue
		case strings.HasPrefix(m[1], "."):
			label = "this is function-go-templating's syntax; in a template, write ${xr.spec...} or ${resources.NAME...}"
		case strings.Contains(m[1], "{schema."):
			label += ", and xr in place of schema"
		}
		sc.report(sc.at(below(place, path)), LiteralText, fmt.Sprintf("nothing is filled in for %.100s... here, so the text is sent as it is written", m[1]), label)
	}
}
