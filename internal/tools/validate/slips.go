package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The checks in this file are for slips that leave a Composition valid, and make it mean something else.

// otherKind warns of a step that would be this function's if its input's kind were spelled right.
func (p *pipeline) otherKind(s manifest.Step) {
	if !s.Ours() && s.HasOurGroup() {
		p.add(Finding{
			Position: p.doc.At(s.InputPlace(), "kind"), Rule: Unchecked,
			Message:    "the input is not of kind Resources, the only one of its group, so this step is not checked",
			Suggestion: "write kind: Resources",
		})
	}
}

// misspelledType warns of a compositeTypeRef that nothing defines, and that is nearly an XRD's which nothing composes.
func (p *pipeline) misspelledType() {
	own := p.doc.CompositeType.GroupKind()
	isNear := func(a, b string) bool {
		return max(len(a)-len(b), len(b)-len(a)) <= 2 && spelling.Nearest(a, []string{b}) != ""
	}
	i := slices.IndexFunc(p.catalog.idle, func(gk kschema.GroupKind) bool {
		return gk.Group == own.Group && isNear(own.Kind, gk.Kind) || gk.Kind == own.Kind && isNear(own.Group, gk.Group)
	})
	if i >= 0 && len(p.catalog.kinds[own]) == 0 {
		p.add(Finding{
			Position: p.doc.KeyAt("spec.compositeTypeRef"), Rule: UnknownName,
			Message:    fmt.Sprintf("none of the XRDs defines %.253s", own),
			Suggestion: didYouMean(p.catalog.idle[i].String()),
		})
	}
}

// takenForTags warns of each expression that starts with a bare !, of which YAML drops the first word in silence.
func (p *pipeline) takenForTags(n *yaml.Node) {
	for i, child := range n.Content {
		p.takenForTags(child)
		if n.Kind != yaml.MappingNode || i%2 == 0 || child.Style&yaml.TaggedStyle == 0 || strings.HasPrefix(child.Tag, "!!") {
			continue
		}
		if key := n.Content[i-1].Value; key == "condition" || key == "expression" {
			p.add(Finding{
				Position: p.doc.File.Position(child), Rule: YAMLTag,
				Message: fmt.Sprintf("YAML takes %.100s for a tag, and drops it from the %s", child.Tag, key), Suggestion: "quote the whole expression, or use >-",
			})
		}
	}
}

// besideInput warns of the input's fields that stand in the step itself.
func (s *step) besideInput() {
	for _, name := range []string{"condition", "environment", "patchSets", "requiredResources", "resources", "statusConditions", "writeConnectionSecretToRef"} {
		if _, _, ok := s.doc.Find(s.source.Place.Field(name)); ok {
			s.add(Finding{
				Position: s.doc.KeyAt(s.source.Place.Field(name)), Rule: Misplaced,
				Message: name + " stands beside the step's input, so the function does not get it", Suggestion: "indent it under input",
			})
		}
	}
}

// insideBase warns of the entry's fields that stand in its base, and returns them.
func (sc scope) insideBase() (found pathSet) {
	for _, name := range []string{"condition", "connectionDetails", "dependsOn", "forEach", "lifecycle", "patches", "readinessChecks"} {
		if _, declared := sc.self.root.fields[name]; !declared && sc.entry.Base.Field(name).Exists() {
			found.add(value.Fields(name), 0)
			sc.add(Finding{
				Position: sc.keyAt(sc.entry.Place.Field("base").Field(name)), Rule: Misplaced,
				Message: name + " stands in the base, so it is a field of the resource and not the entry's", Suggestion: "indent it as far as base",
			})
		}
	}
	return found
}

// checkScope warns of a base that the XR cannot compose.
func (sc scope) checkScope() {
	base := sc.entry.Base
	kind := kschema.FromAPIVersionAndKind(base.Field("apiVersion").Str(), base.Field("kind").Str()).GroupKind()
	skipped := sc.program.CRDs == v1beta1.CRDsSkip && kind.Kind == "CustomResourceDefinition"
	if !skipped && !manifest.CanCompose(sc.xr.definition, kind, sc.self.definition) && !sc.changesType(sc.entry.Patches) {
		sc.add(Finding{
			Position: sc.at(sc.entry.Place + ".base.kind"), Rule: WrongScope,
			Message:    fmt.Sprintf("a namespaced XR cannot compose a %s, which is cluster-scoped, so Crossplane applies no resource", kind.Kind),
			Suggestion: "compose a namespaced kind, or give the XRD scope: Cluster",
		})
	}
}

// lacksType warns of a patch with no type that writes to its resource what the XR's status declares.
func (sc scope) lacksType(p patch, place program.Place) bool {
	path, status := p.Target.Segments, sc.xr.root.fields["status"]
	if p.To != program.Resource || status == nil || len(path) < 2 || path[0].Field != "status" || path[1].Field == "conditions" || status.fields[path[1].Field] == nil {
		return false
	}
	if _, _, typed := sc.doc.Find(sc.source.InputPlace(), p.Place, "type"); typed {
		return false
	}
	sc.add(Finding{
		Position: sc.at(place), Rule: MissingType,
		Message:    fmt.Sprintf("the patch has no type, so it writes %.300s of the composed resource, not of the XR", p.Target.Text),
		Suggestion: "add type: ToCompositeFieldPath",
	})
	return true
}

var placeholder = regexp.MustCompile(`\$\{|(?:^|[^\w-])each\.|\beach\.(?:key|value|index)\b`)

// hasPlaceholder warns of a field path that is written as if a part of it were computed.
func (sc scope) hasPlaceholder(path *program.Path, place program.Place) bool {
	found := placeholder.MatchString(path.Text)
	if found {
		sc.add(Finding{
			Position: sc.at(place), Rule: LiteralPath,
			Message:    "a field path is taken as it is written: nothing is filled in for each or ${...}",
			Suggestion: "read with an expression; for a computed key, merge a map such as {each.key: ...} into its parent",
		})
	}
	return found
}
