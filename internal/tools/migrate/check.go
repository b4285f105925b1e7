package migrate

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// check reports what the function would refuse in the new input, or would do otherwise than native mode did.
func (m *migration) check(input *yaml.Node) {
	p, err := m.compile(input)
	if problems, ok := errors.AsType[program.Problems](err); ok {
		for _, problem := range problems {
			m.sayAt(diagnostic.Error, problem.Place, problem.String(), "")
		}
		return
	}
	if err != nil {
		m.fail(err)
		return
	}

	m.checkPatches(p.Environment)
	for _, e := range p.Entries {
		if p.Named(e.Name)[0].Index != e.Index {
			m.sayAt(diagnostic.Warning, e.Place+".name", fmt.Sprintf("an earlier entry is named %.253q too; a pipeline composes only the last of them", e.Name), "")
		}
		m.checkEntry(&e)
	}
	if key := lookUp(child(m.doc.Node, "spec"), "publishConnectionDetailsWithStoreConfigRef").Key; key != nil {
		m.say(diagnostic.Note, key, "this stays, but Crossplane v2 has no external secret stores; remove it before you upgrade", "")
	}
}

func (m *migration) compile(input *yaml.Node) (*program.Program, error) {
	decoded, err := m.file.Value(input)
	if err != nil {
		return nil, err
	}
	v, err := value.FromInterface(decoded)
	if err != nil {
		return nil, err
	}
	return program.Compile(string(v.AppendPayload(nil)))
}

func (m *migration) checkEntry(e *program.Entry) {
	if !e.Base.Exists() {
		m.sayAt(diagnostic.Error, e.Place, "an entry of a native Composition needs a base", "")
	}
	written := m.checkPatches(e.Patches)
	// Native mode sets these after it has read the base, and generateName after the patches too.
	for _, name := range []string{"name", "namespace", "generateName"} {
		if e.Base.Field("metadata").Field(name).Str() != "" && !slices.Contains(written, "metadata."+name) {
			m.sayAt(diagnostic.Warning, e.Place.Field("base").Field("metadata").Field(name), fmt.Sprintf("native mode ignores a base's metadata.%s, and a pipeline gives it to each new resource", name),
				"Live resources keep their names and namespaces. For new ones to be named as before, remove the field.")
		}
	}
	for i, c := range e.Checks {
		if c.Type == v1beta1.ReadinessNonEmpty {
			m.sayAt(diagnostic.Note, e.Place.Field("readinessChecks").Item(i), `NonEmpty passed in native mode once the field was there, and now also waits while it is null, "" or 0`, "")
		}
	}
}

// checkPatches returns the paths that the patches write in their resource.
func (m *migration) checkPatches(patches []program.Patch) (written []string) {
	for i := range patches {
		p := &patches[i]
		if p.Set != nil {
			if _, done := m.sets[p.Set]; !done {
				m.sets[p.Set] = m.checkPatches(p.Set.Patches)
			}
			written = append(written, m.sets[p.Set]...)
			continue
		}
		if path := p.Target.Segments; p.To == program.Resource && len(path) == 2 && path[0].Field == "metadata" {
			written = append(written, path.String())
		}
		m.checkPatch(p)
	}
	return written
}

func (m *migration) checkPatch(p *program.Patch) {
	if p.OutsideStatus() {
		m.sayAt(diagnostic.Warning, p.Place+".toFieldPath", fmt.Sprintf("this patch writes the XR's %.200s, and a pipeline can change only the XR's status", p.Target.Text),
			"The XR keeps the value that it has, and a new XR gets none. Write to a field of status, and point the patches that read it there.")
	}
	if p.From == program.Resource && p.To == program.Environment {
		m.sayAt(diagnostic.Warning, p.Place, "native mode read this patch's source from the base as patched so far; a pipeline reads the live resource, and skips the patch until that exists", "")
	}
	if p.Merges && p.To != program.Environment {
		m.sayAt(diagnostic.Note, p.Place+".policy.mergeOptions", "this now merges only with the base and earlier patches; native mode merged with the live value too", "")
	}
	if p.Merges && p.Combine != nil {
		m.sayAt(diagnostic.Warning, p.Place+".policy.mergeOptions", "native mode let a combined value replace the base's, whatever its mergeOptions; now they apply", "")
	}
}

// checkSelectors warns where native mode chose EnvironmentConfigs once for each XR.
func (m *migration) checkSelectors(env *yaml.Node) {
	if policy := child(env, "policy"); policy != nil && textOf(policy, "resolve") == "Always" {
		return
	}
	for _, config := range items(env, "environmentConfigs") {
		if selector := lookUp(config, "selector"); selector.Key != nil && textOf(config, "type") == "Selector" {
			m.say(diagnostic.Warning, selector.Key, "native mode kept an XR's first match of this selector; a pipeline selects anew on each reconcile",
				"Check that it still matches the EnvironmentConfigs that each XR lists in spec.environmentConfigRefs.")
		}
	}
}

// sayAt is say for a place of the new input.
func (m *migration) sayAt(severity diagnostic.Severity, place program.Place, message, advice string) {
	key, _, _ := m.doc.Find(program.Place(m.place(string(place))))
	m.say(severity, key, message, advice)
}
