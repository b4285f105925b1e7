package compose

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const (
	originPrefix = "pt.fn.crossplane.io/"
	labelLength  = 63
)

var labelsPath = value.Fields("metadata", "labels")

func hasOrigin(object value.Value) bool {
	return object.Field("metadata").Field("labels").Field(originPrefix + "resource").Exists()
}

// labelOrigin labels the resource, and the manifest inside it, with where it comes from.
func (s scope) labelOrigin() error {
	res := s.res
	if s.origin == nil {
		metadata := s.xr.observed.Field("metadata")
		s.origin = appendOrigin(s.origin, "kind", s.xr.observed.Field("kind").Str())
		s.origin = appendOrigin(s.origin, "name", metadata.Field("name").Str())
		s.origin = appendOrigin(s.origin, "namespace", metadata.Field("namespace").Str())
	}
	labels := appendOrigin(s.origin, "resource", res.Name)
	paths := []value.Path{labelsPath}
	if kinds.ManifestOf(res.Object).Kind() == value.Object {
		paths = append(paths, slices.Concat(kinds.ManifestPath, labelsPath))
	}
	for _, path := range paths {
		path = append(slices.Clip(path), value.Segment{})
		for _, label := range labels {
			path[len(path)-1].Field = label.Key
			if err := s.arena.Set(&res.Object, path, label.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendOrigin(labels []value.Member, key, text string) []value.Member {
	if text == "" {
		return labels
	}
	return append(labels, textField(originPrefix+key, labelValue(text)))
}

// labelValue makes a valid label value of any text.
func labelValue(text string) string {
	cleaned := strings.Trim(strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '_' {
			return c
		}
		return '-'
	}, text), "-._")
	if cleaned == "" {
		return transform.ShortHash(text)
	}
	return transform.Shorten(cleaned, labelLength, true)
}
