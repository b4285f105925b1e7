package manifest

import (
	"os"
	"path/filepath"
	"slices"
)

// Kustomizations know which files kustomize changes, or uses to change others, before a cluster sees them.
type Kustomizations struct {
	// patches and resources have real paths.
	patches, resources map[string]bool
	// changes says that one of them can change any field of its resources.
	changes bool
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// FindKustomizations reads those in and above the folders of some files. One that does not parse says nothing.
func FindKustomizations(sources []*Source) *Kustomizations {
	k := &Kustomizations{patches: map[string]bool{}, resources: map[string]bool{}}
	seen := map[string]bool{}
	for _, s := range sources {
		for folder := filepath.Dir(s.real); s.name != Stdin && !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder] = true
			for _, name := range kustomizationNames {
				file := filepath.Join(folder, name)
				if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
					for _, d := range (&Source{entry: entry{file, file}, reader: s.reader}).Load().Documents {
						k.add(folder, d.Object())
					}
				}
			}
		}
	}
	return k
}

func (k *Kustomizations) add(folder string, fields map[string]any) {
	for key, v := range fields {
		items, _ := v.([]any)
		isPatch := key == "patches" || key == "patchesStrategicMerge"
		if len(items) > 0 && (isPatch || slices.Contains([]string{"patchesJson6902", "replacements", "components", "transformers", "vars"}, key)) {
			k.changes = true
		}
		for _, item := range items {
			if patch, ok := item.(map[string]any); ok {
				item = patch["path"]
			}
			switch path, ok := item.(string); {
			case ok && isPatch:
				k.patches[realPath(filepath.Join(folder, path))] = true
			case ok && key == "resources":
				k.resources[realPath(filepath.Join(folder, path))] = true
			}
		}
	}
}

// IsPatch reports whether a file holds only parts of objects.
func (k *Kustomizations) IsPatch(s *Source) bool { return k.patches[s.real] }

// MayChange reports whether the objects of a file may be patched before they are applied.
func (k *Kustomizations) MayChange(s *Source) bool { return k.changes && k.resources[s.real] }
