package manifest

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// An Overlay is a patch or a replacement of a kustomization.
type Overlay struct {
	At diagnostic.Position
	// Fields are those of a spec that it reads or writes, in or below.
	Fields []string
}

// Overlays returns those that may be for the objects of a kind.
func (k *Kustomizations) Overlays(kind string) (all []Overlay) {
	for _, file := range k.files {
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
			items, _ := file.Object()[key].([]any)
			for i, item := range items {
				o := Overlay{At: file.KeyAt(program.Place(key).Item(i))}
				for _, body := range file.bodies(item) {
					o.Fields = append(o.Fields, specFields(body, kind)...)
				}
				if fields, _ := item.(map[string]any); mayBeFor(fields["target"], kind) {
					all = append(all, o)
				}
			}
		}
	}
	return all
}

// bodies returns what an item of a kustomization holds, itself or in a file.
func (k kustomization) bodies(item any) []any {
	fields, _ := item.(map[string]any)
	text, _ := item.(string)
	path, _ := fields["path"].(string)
	patch, _ := fields["patch"].(string)
	docs := k.reader.loadBeside(filepath.Join(filepath.Dir(realPath(k.File.Name)), cmp.Or(path, text)))
	if f, err := parseText("", cmp.Or(patch, text)); err == nil {
		docs = append(docs, f.Documents...)
	}
	bodies := []any{item}
	for _, d := range docs {
		bodies = append(bodies, d.Value)
	}
	return bodies
}

func mayBeFor(selector any, kind string) bool {
	fields, _ := selector.(map[string]any)
	return fields["kind"] == nil || fields["kind"] == kind
}

// specField matches the start of a JSON pointer or of a replacement's field path.
var specField = regexp.MustCompile(`^/?spec[/.](\w+)`)

// specFields returns the fields of a spec that a strategic merge patch, JSON patch or replacement names.
func specFields(v any, kind string) (names []string) {
	switch v := v.(type) {
	case string:
		if m := specField.FindStringSubmatch(v); m != nil {
			return m[1:]
		}
	case []any:
		for _, item := range v {
			names = append(names, specFields(item, kind)...)
		}
	case map[string]any:
		if !mayBeFor(v, kind) || !mayBeFor(v["select"], kind) {
			return nil
		}
		spec, _ := v["spec"].(map[string]any)
		paths := []any{v["path"], v["from"], v["source"], v["fieldPath"], v["targets"], v["fieldPaths"]}
		return append(slices.Sorted(maps.Keys(spec)), specFields(paths, kind)...)
	}
	return names
}
