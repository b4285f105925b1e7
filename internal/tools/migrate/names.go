package migrate

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// nameAnnotation ties a live resource to its entry, once all entries have names.
const nameAnnotation = "crossplane.io/composition-resource-name"

// nameEntries gives each entry that has no name the one that its base is annotated with, or else one from its index.
func (m *migration) nameEntries(resources *yaml.Node) *yaml.Node {
	taken := map[string]bool{}
	for _, entry := range manifest.Items(resources) {
		taken[textOf(entry, "name")] = true
	}
	sets := map[string]*yaml.Node{}
	for _, set := range items(child(m.doc.Node, "spec"), "patchSets") {
		sets[textOf(set, "name")] = set
	}
	return mapItems(resources, func(i int, entry *yaml.Node) *yaml.Node {
		if len(manifest.Fields(entry)) == 0 || textOf(entry, "name") != "" {
			return entry
		}
		annotations := under(entry, "base", "metadata", "annotations")
		name := textOf(annotations, nameAnnotation)
		if name != "" && taken[name] {
			m.reportAnnotated(manifest.Lookup(annotations, nameAnnotation).Key)
		}
		if name == "" || taken[name] {
			name = unique(fmt.Sprintf("resource-%d", i), taken)
		}
		taken[name] = true
		m.checkAnnotationPatches(entry, sets)
		if m.named++; !m.NamesOnly {
			m.report(entry, Changed, fmt.Sprintf("this entry had no name and is now %.253q; an XR that already has this resource fails in a pipeline until native mode has named the resource", name),
				`If there are such XRs, first apply the output of "patchwork migrate --names-only" for the native Composition, and let each reconcile.`)
		}
		return m.fill(entry, field("name", text(name)))
	})
}

// unique returns a name, with a number after it if it is taken.
func unique(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

// checkAnnotationPatches warns of the patches that may have written the annotation. It uses up the sets that it has seen.
func (m *migration) checkAnnotationPatches(holder *yaml.Node, sets map[string]*yaml.Node) {
	for _, patch := range items(holder, "patches") {
		target := manifest.Lookup(patch, "toFieldPath")
		if target.Key == nil {
			target = manifest.Lookup(patch, "fromFieldPath")
		}
		switch kind, name, path := textOf(patch, "type"), textOf(patch, "patchSetName"), textOf(patch, target.Name); {
		case kind == "PatchSet" && sets[name] != nil:
			set := sets[name]
			delete(sets, name)
			m.checkAnnotationPatches(set, nil)
		case kind != "" && !strings.Contains(kind, "From"):
		case path == "metadata" || path == "metadata.annotations" || strings.HasPrefix(path, "metadata.annotations") && strings.Contains(path, nameAnnotation):
			m.reportAnnotated(target.Key)
		}
	}
}

func (m *migration) reportAnnotated(at *yaml.Node) {
	m.report(at, Changed, "this can give the resource of an unnamed entry the annotation "+nameAnnotation+"; once entries have names, Crossplane deletes a resource whose annotation matches no entry",
		"A composed XR has that annotation to copy. Check that no live resource of this entry has it before you apply the names.")
}
