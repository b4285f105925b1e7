package manifest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Kustomizations know which files kustomize changes, or uses to change others, before a cluster sees them.
type Kustomizations struct {
	// patches and resources have real paths.
	patches, resources map[string]bool
	// changes says that one of them can change any field of its resources.
	changes bool
	// assertions has the real paths of the files that a Chainsaw test compares a cluster with.
	assertions map[string]bool
	files      []kustomization
}

type kustomization struct {
	*Document

	reader *Reader
}

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization", "chainsaw-test.yaml", "chainsaw-test.yml"}

// FindKustomizations reads those in and above the folders of some files. One that does not parse says nothing.
func FindKustomizations(sources []*Source) *Kustomizations {
	k := &Kustomizations{patches: map[string]bool{}, resources: map[string]bool{}, assertions: map[string]bool{}}
	seen := map[string]bool{}
	for _, s := range sources {
		for folder := filepath.Dir(s.real); s.name != Stdin && !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder] = true
			for _, name := range kustomizationNames {
				for _, d := range s.reader.loadBeside(filepath.Join(folder, name)) {
					if strings.HasPrefix(name, "chainsaw") {
						k.addAssertions(folder, "", d.Value)
					} else {
						k.add(folder, d.Object())
						k.files = append(k.files, kustomization{d, s.reader})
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

// IsPart reports whether a file is a patch or an assertion, which have no whole objects.
func (k *Kustomizations) IsPart(s *Source) bool { return k.IsPatch(s) || k.IsAssertion(s) }

// MayChange reports whether the objects of a file may be patched before they are applied.
func (k *Kustomizations) MayChange(s *Source) bool { return k.changes && k.resources[s.real] }

// loadBeside returns the documents of a file that is not among the paths, if there is one and it parses.
func (r *Reader) loadBeside(file string) []*Document {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	name := file
	if relative, err := filepath.Rel(realPath("."), file); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return (&Source{entry: entry{name, file}, reader: r}).Load().Documents
}

// addAssertions notes the files that the part of a Chainsaw test under a key does not apply as whole objects.
func (k *Kustomizations) addAssertions(folder, key string, v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			k.addAssertions(folder, key, item)
		}
	case map[string]any:
		if pattern, ok := v["file"].(string); ok && slices.Contains([]string{"assert", "error", "patch", "delete"}, key) {
			files, _ := filepath.Glob(filepath.Join(folder, pattern)) // A malformed pattern names none.
			for _, file := range files {
				k.assertions[realPath(file)] = true
			}
		}
		for key, member := range v {
			k.addAssertions(folder, key, member)
		}
	}
}

// kuttlAssertion matches the names that kuttl and Chainsaw take for assertions.
var kuttlAssertion = regexp.MustCompile(`^\d+-(assert|errors?)\b`)

// IsAssertion reports whether a file holds what a test of kuttl or Chainsaw looks for, which is never applied.
func (k *Kustomizations) IsAssertion(s *Source) bool {
	return k.assertions[s.real] || kuttlAssertion.MatchString(filepath.Base(s.name))
}
