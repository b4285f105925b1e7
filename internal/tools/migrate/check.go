package migrate

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// check reports what the function would reject in the new input, or would do differently from native mode. It returns
// nil if the input is rejected.
func (m *migration) check(input *yaml.Node) *program.Program {
	p, err := m.compile(input)
	if problems, ok := errors.AsType[program.Problems](err); ok {
		for _, problem := range problems {
			m.report(m.keyOf(problem.Place), Refused, problem.String())
		}
		return nil
	}
	if err != nil {
		m.reportError(err)
		return nil
	}

	m.checkPatches(p.Environment)
	for i := range p.Entries {
		e := &p.Entries[i]
		if p.Named(e.Name)[0] != e {
			m.report(m.keyOf(e.Place.Field("name")), Changed, fmt.Sprintf("an earlier entry is named %.253q too; a pipeline composes only the last of them", e.Name))
		}
		m.checkEntry(e)
		m.checkPatches(e.Patches)
	}
	for i := range p.PatchSets {
		if _, used := m.inSets[&p.PatchSets[i]]; used {
			m.checkPatches(p.PatchSets[i].Patches)
		}
	}
	if key, _, ok := m.doc.Find("spec.publishConnectionDetailsWithStoreConfigRef"); ok {
		m.report(key, Info, "this stays, but Crossplane v2 has no external secret stores; remove it before you upgrade")
	}
	return p
}

func (m *migration) compile(input *yaml.Node) (*program.Program, error) {
	decoded, err := m.file.Value(input)
	if err != nil {
		return nil, err
	}
	fields, _ := decoded.(map[string]any)
	return manifest.Step{Input: fields}.Compile()
}

func (m *migration) checkEntry(e *program.Entry) {
	if !e.Base.Exists() {
		m.report(m.keyOf(e.Place), CannotMigrate, "an entry of a native Composition needs a base")
	}
	// Native mode sets these after it has read the base, and generateName after the patches too.
	written := m.written(e.Patches)
	for _, name := range []string{"name", "namespace", "generateName"} {
		if e.Base.Field("metadata").Field(name).Str() != "" && !slices.Contains(written, "metadata."+name) {
			m.report(m.keyOf(e.Place.Field("base").Field("metadata").Field(name)), Changed,
				fmt.Sprintf("native mode ignores a base's metadata.%s, and a pipeline gives it to each new resource", name),
				"Live resources keep their names and namespaces. For new ones to be named as before, remove the field.")
		}
	}
	for i, c := range e.Checks {
		switch at := e.Place.Field("readinessChecks").Item(i); c.Type {
		case v1beta1.ReadinessNonEmpty:
			m.report(m.keyOf(at), Info, `NonEmpty passed in native mode once the field was there, and now also waits while it is null, "" or 0`)
		case v1beta1.ReadinessMatchInteger:
			m.report(m.keyOf(at), OneWay, "MatchInteger never passes in "+original)
		}
	}
}

// identity has the fields that say which object a resource is.
var identity = []string{"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.generateName"}

// written returns the fields of a resource's identity that patches write. It goes through each patch set only once.
func (m *migration) written(patches []program.Patch) (fields []string) {
	for _, p := range patches {
		if p.Set != nil {
			if _, seen := m.inSets[p.Set]; !seen {
				m.inSets[p.Set] = m.written(p.Set.Patches)
			}
			fields = append(fields, m.inSets[p.Set]...)
		} else if path := p.Target.Segments.String(); p.To == program.Resource && slices.Contains(identity, path) {
			fields = append(fields, path)
		}
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

func (m *migration) checkPatches(patches []program.Patch) {
	for i := range patches {
		if p := &patches[i]; p.Set == nil {
			m.checkPatch(p)
			m.checkWayBack(p)
		}
	}
}

func (m *migration) checkPatch(p *program.Patch) {
	if p.OutsideStatus() {
		m.report(m.keyOf(p.Place.Field("toFieldPath")), Changed, fmt.Sprintf("this patch writes the XR's %.200s, and a pipeline can change only the XR's status", p.Target.Text),
			"The XR keeps the value that it has, and a new XR gets none. Write to a field of status, and point the patches that read it there.")
	}
	if p.From == program.Resource && p.To == program.Environment {
		m.report(m.keyOf(p.Place), Changed, "native mode read this patch's source from the base as patched so far; a pipeline reads the live resource, and skips the patch until that exists")
	}
	if p.Merges && p.To != program.Environment {
		m.report(m.keyOf(p.Place.Field("policy").Field("mergeOptions")), Info, "this now merges only with the base and earlier patches; native mode merged with the live value too")
	}
}

// checkSelectors warns where native mode chose EnvironmentConfigs once for each XR.
func (m *migration) checkSelectors(env *yaml.Node) {
	if textOf(under(env, "policy"), "resolve") == "Always" {
		return
	}
	for _, config := range items(env, "environmentConfigs") {
		if selector := manifest.Lookup(config, "selector"); selector.Key != nil && textOf(config, "type") == "Selector" {
			m.report(selector.Key, Changed, "native mode kept an XR's first match of this selector; a pipeline selects again on each reconcile",
				"Check that it still matches the EnvironmentConfigs that each XR lists in spec.environmentConfigRefs.")
		}
	}
}

// keyOf returns the key in the native Composition that a place of the new input comes from.
func (m *migration) keyOf(place program.Place) *yaml.Node {
	key, _ := m.find(place)
	return key
}

// find returns that key and its value.
func (m *migration) find(place program.Place) (key, node *yaml.Node) {
	if path := place.Path(); len(path) > 2 && place.Within("environment.patches") {
		if place = "environment.defaultData"; int(path[2].Index) >= m.defaults {
			path[2].Index -= uint32(m.defaults)
			place = program.Place(path.String())
		}
	}
	key, node, _ = m.doc.Find("spec", place)
	return key, resolved(node)
}
