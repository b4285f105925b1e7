package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A migration is one native Composition's new tree, and what the editor needs to reach the same by moving lines. The
// document's own nodes are never changed: the new tree has copies of those that differ.
type migration struct {
	*fileMigration
	changes

	doc    *manifest.Document
	result *yaml.Node

	// xr is nil if the XR's type is not known.
	xr *objectType
	// inSets has what written has found in each patch set that is used.
	inSets map[*program.PatchSet][]string
	// types has those that are in use, so that entries of one kind share theirs.
	types map[schema.GroupVersionKind]*objectType
	// renamed are the keys that the result has in another form.
	renamed []*yaml.Node
	// named is how many entries had no name.
	named int
	// loadsConfigs says that the pipeline starts with a step for EnvironmentConfigs.
	loadsConfigs bool
	// defaults is how many environment patches stand for defaultData.
	defaults int
}

// newMigration returns nil for a document that stays as it is.
func (f *fileMigration) newMigration(d *manifest.Document) *migration {
	if !isComposition(d) {
		return nil
	}
	c, err := d.Composition()
	if err != nil {
		f.reportError(err)
		return nil
	}
	if !c.Native {
		f.reportNotNative(d)
		return nil
	}
	m := &migration{fileMigration: f, doc: d, inSets: map[*program.PatchSet][]string{}, types: map[schema.GroupVersionKind]*objectType{}}
	if f.NamesOnly {
		m.result = mapField(d.Node, "spec", func(spec *yaml.Node) *yaml.Node { return mapField(spec, "resources", m.nameEntries) })
		if m.named == 0 {
			return nil
		}
		return m
	}
	m.xr = m.typeAt("compositeTypeRef", c.CompositeType)
	m.result = withField(d.Node, "spec", m.spec(child(d.Node, "spec")))
	return m
}

// reportNotNative says why a Composition stays as it is.
func (f *fileMigration) reportNotNative(d *manifest.Document) {
	if key, _, ok := d.Find("spec.pipeline"); !ok {
		f.report(key, CannotMigrate, d.Describe()+" has neither native resources nor a pipeline")
	} else if !f.InPlace {
		f.report(key, Info, d.Describe()+" is a pipeline already, and stays as it is")
	}
	if key, _, ok := d.Find("spec.environment"); ok {
		f.report(key, Changed, "Crossplane v1.18 removed spec.environment; move it to a step that calls function-environment-configs")
	}
}

func (m *migration) spec(spec *yaml.Node) *yaml.Node {
	var kept, input, configs []manifest.Field
	pipelineAt := 0
	for _, f := range manifest.Fields(spec) {
		switch f.Name {
		case "resources":
			input = append(input, withValue(f, m.prune(m.nameEntries(f.Value), manifest.NativeShape["resources"])))
		case "patchSets":
			input = append(input, withValue(f, m.prune(f.Value, manifest.NativeShape["patchSets"])))
		case "environment":
			m.renamed = append(m.renamed, f.Key)
			var patches []*yaml.Node
			if configs, patches = m.environment(m.spellOut(m.prune(f.Value, manifest.NativeShape["environment"]))); len(patches) > 0 {
				own := cmp.Or(manifest.Lookup(f.Value, "patches"), field("patches", nil))
				input = append(input, withValue(f, object(withValue(own, list(patches...)))))
			}
		case "functions":
			m.drop(f, Dropped, "Crossplane no longer runs container functions, so these are left out", "Rewrite each as a composition function, and add a step for it.")
			continue
		case "pipeline":
			m.drop(f, Dropped, "a native Composition does not run its pipeline, so this one is left out")
			continue
		default:
			kept = append(kept, f)
			continue
		}
		pipelineAt = len(kept)
	}

	ours := mapField(m.patchStep(input...), "input", func(input *yaml.Node) *yaml.Node {
		input = mapEach(mapEach(input, "patchSets", m.spellOut), "resources", m.spellOut)
		if p := m.check(input); p != nil {
			return m.leaveOutUndeclared(input, p)
		}
		return input
	})
	steps := []*yaml.Node{ours}
	if m.loadsConfigs {
		steps = []*yaml.Node{m.configStep(field("spec", object(configs...))), ours}
	}
	added := []manifest.Field{field("mode", text("Pipeline")), field("pipeline", list(steps...))}
	if child(spec, "mode") != nil {
		added = added[1:]
	}
	return withField(object(slices.Insert(kept, pipelineAt, added...)...), "mode", text("Pipeline"))
}

func (o Options) patchStep(input ...manifest.Field) *yaml.Node {
	return step("patch-and-transform", o.Function, "pt.fn.crossplane.io/v1beta1", "Resources", input)
}

func (o Options) configStep(input ...manifest.Field) *yaml.Node {
	return step("environment-configs", o.EnvironmentFunction, "environmentconfigs.fn.crossplane.io/v1beta1", "Input", input)
}

func step(name, function, apiVersion, kind string, input []manifest.Field) *yaml.Node {
	return object(
		field("step", text(name)),
		field("functionRef", object(field("name", text(function)))),
		field("input", object(append([]manifest.Field{field("apiVersion", text(apiVersion)), field("kind", text(kind))}, input...)...)),
	)
}

// environment divides spec.environment into the spec of function-environment-configs' input, and patches.
func (m *migration) environment(env *yaml.Node) (configs []manifest.Field, patches []*yaml.Node) {
	m.loadsConfigs = len(items(env, "environmentConfigs")) > 0
	m.checkSelectors(env)
	for _, f := range manifest.Fields(env) {
		switch {
		case f.Name == "patches" && len(manifest.Items(f.Value)) > 0:
			patches = append(patches, manifest.Items(f.Value)...)
		case f.Name == "policy" && m.loadsConfigs:
			configs = append(configs, m.configPolicy(f)...)
		case f.Name != "patches" && m.loadsConfigs:
			configs = append(configs, f)
		case f.Name == "defaultData" && len(manifest.Fields(f.Value)) > 0:
			m.report(f.Key, OneWay, "defaultData becomes environment patches with a value, which "+original+" rejects",
				"function-environment-configs ignores defaultData when there are no environmentConfigs. To be able to switch back, put the data in an EnvironmentConfig.")
			defaults := m.defaultPatches(f)
			patches, m.defaults = append(defaults, patches...), len(defaults)
		default:
			m.drop(f, Info, fmt.Sprintf("%s has no effect here, and is left out", f.Name))
		}
	}
	return configs, patches
}

// configPolicy returns the policy without resolve, which the function lacks, unless nothing else is left of it.
func (m *migration) configPolicy(policy manifest.Field) []manifest.Field {
	const message = "function-environment-configs has no policy.resolve, and selects again on each reconcile"

	fields := manifest.Fields(policy.Value)
	switch i := slices.IndexFunc(fields, named("resolve")); {
	case i < 0:
	case len(fields) == 1:
		m.drop(policy, Info, message)
		return nil
	default:
		m.drop(fields[i], Info, message)
		policy.Value = object(slices.Delete(fields, i, i+1)...)
	}
	return []manifest.Field{policy}
}

func (m *migration) defaultPatches(data manifest.Field) []*yaml.Node {
	var patches []*yaml.Node
	m.renamed = append(m.renamed, data.Key)
	for _, f := range manifest.Fields(data.Value) {
		if isNull(f.Value) {
			m.drop(f, Dropped, "a patch cannot write null, so this default is left out")
			continue
		}
		patch := object(field("toFieldPath", text(value.Fields(f.Name).String())), field("value", f.Value))
		patch.HeadComment, patch.Content[2].LineComment = f.Key.HeadComment, f.Key.LineComment
		patches, m.renamed = append(patches, patch), append(m.renamed, f.Key)
	}
	return patches
}

// prune leaves out the fields that the API server would have. The function would reject some, and act on others.
func (m *migration) prune(n *yaml.Node, s manifest.Shape) *yaml.Node {
	if s == nil {
		return n
	}
	if manifest.Items(n) != nil {
		return mapItems(n, func(_ int, item *yaml.Node) *yaml.Node { return m.prune(item, s) })
	}
	return m.filter(n, func(f manifest.Field) *yaml.Node {
		if inner, known := s[f.Name]; known {
			return m.prune(f.Value, inner)
		}
		message := fmt.Sprintf("%.80q had no effect here in a native Composition, and is left out", f.Name)
		_, misplaced := manifest.NativeShape["patchSets"]["patches"][f.Name]
		if meant := spelling.Nearest(f.Name, slices.Sorted(maps.Keys(s))); meant != "" && !misplaced {
			message += fmt.Sprintf("; did you mean %q?", meant)
		}
		m.report(f.Key, Dropped, message)
		return nil
	})
}

func (m *migration) drop(f manifest.Field, code diagnostic.Code, message string, advice ...string) {
	m.dropped = append(m.dropped, f.Key)
	m.report(f.Key, code, message, advice...)
}
