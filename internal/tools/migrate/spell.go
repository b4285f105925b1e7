package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// This file writes out the defaults that native mode and this function have, and function-patch-and-transform lacks.

// spellOut does so for an entry, a patch set or the environment.
func (m *migration) spellOut(n *yaml.Node) *yaml.Node {
	n = mapEach(n, "patches", m.spellPatch)
	n = mapEach(n, "connectionDetails", m.spellDetail)
	return mapEach(n, "readinessChecks", m.spellCheck)
}

func (m *migration) spellPatch(patch *yaml.Node) *yaml.Node {
	patch = mapEach(patch, "transforms", func(t *yaml.Node) *yaml.Node {
		t = mapField(t, "string", m.typed(string(v1beta1.StringFormat)))
		t = mapField(t, "math", m.typed(string(v1beta1.MathMultiply)))
		return mapField(t, "match", func(match *yaml.Node) *yaml.Node {
			return mapEach(match, "patterns", m.typed(string(v1beta1.PatternLiteral)))
		})
	})
	options := manifest.Lookup(under(patch, "policy"), "mergeOptions")
	if options.Key == nil {
		return patch
	}
	if !isNull(options.Value) && !strings.HasPrefix(textOf(patch, "type"), "Combine") {
		return mapField(patch, "policy", func(policy *yaml.Node) *yaml.Node { return m.translate(policy, options) })
	}
	return m.without(patch, []value.Path{value.Fields("policy", "mergeOptions")}, func(key *yaml.Node, _ value.Path) {
		if !isNull(options.Value) {
			m.report(key, Dropped, "mergeOptions is left out: native mode merged a combined value only with the live one, which a pipeline cannot")
		}
	})
}

// targetPolicies has the policy that stands for each setting of mergeOptions.
var targetPolicies = map[v1beta1.MergeOptions]v1beta1.TargetPolicy{
	{}:                                       v1beta1.PolicyForceMergeObjects,
	{KeepMapValues: true}:                    v1beta1.PolicyMergeObjects,
	{AppendSlice: true}:                      v1beta1.PolicyForceMergeObjectsAppendArrays,
	{KeepMapValues: true, AppendSlice: true}: v1beta1.PolicyMergeObjectsAppendArrays,
}

// translate puts toFieldPath in the place of a policy's mergeOptions.
func (m *migration) translate(policy *yaml.Node, options manifest.Field) *yaml.Node {
	var decoded v1beta1.MergeOptions
	if v, err := m.file.Value(options.Value); err != nil || m.doc.Decode("", v, &decoded) != nil {
		return policy // The function's verdict says what is wrong with them.
	}
	return m.replace(policy, options, field("toFieldPath", text(string(targetPolicies[decoded]))))
}

// spellDetail infers a connection detail's type and name in native mode's order.
func (m *migration) spellDetail(detail *yaml.Node) *yaml.Node {
	has := func(name string) bool { return !isNull(under(detail, name)) }
	kind := v1beta1.DetailType(textOf(detail, "type"))
	switch {
	case kind != "":
	case has("value"):
		kind = v1beta1.DetailFromValue
	case has("fromConnectionSecretKey"):
		kind = v1beta1.DetailFromConnectionSecretKey
	case has("fromFieldPath"):
		kind = v1beta1.DetailFromFieldPath
	default:
		return detail
	}
	defaults := []manifest.Field{field("type", text(string(kind)))}
	if key := textOf(detail, "fromConnectionSecretKey"); kind == v1beta1.DetailFromConnectionSecretKey && key != "" {
		defaults = slices.Insert(defaults, 0, field("name", text(key)))
	}
	return m.fill(detail, defaults...)
}

func (m *migration) spellCheck(check *yaml.Node) *yaml.Node {
	if textOf(check, "type") != string(v1beta1.ReadinessMatchCondition) {
		return check
	}
	ready := []manifest.Field{field("type", text("Ready")), field("status", text("True"))}
	if isNull(under(check, "matchCondition")) {
		condition := object(ready...)
		condition.Style = yaml.FlowStyle
		return m.fill(check, field("matchCondition", condition))
	}
	return mapField(check, "matchCondition", func(n *yaml.Node) *yaml.Node { return m.fill(n, ready...) })
}

// typed returns a function that gives an object a type, unless it has one.
func (m *migration) typed(name string) func(*yaml.Node) *yaml.Node {
	return func(n *yaml.Node) *yaml.Node { return m.fill(n, field("type", text(name))) }
}
