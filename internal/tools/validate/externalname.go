package validate

import (
	"fmt"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const externalName = "crossplane.io/external-name"

// misspelledExternalName returns a finding if a path leads to an annotation that is a likely typo of the external name's. A
// key without a domain counts only on a composed resource, because an XR may have annotations of its author's own.
func misspelledExternalName(path value.Path, ofResource bool) *diagnostic.Diagnostic {
	if len(path) < 3 || path[len(path)-3].Field != "metadata" {
		return nil
	}
	holder, key := path[len(path)-2].Field, path[len(path)-1].Field
	if holder == "labels" && key == externalName && ofResource {
		return finding(ExternalName, "the external name is an annotation, and providers neither read nor write this label", "write annotations instead of labels")
	}
	if holder != "annotations" || key == externalName {
		return nil
	}
	domain, name := "", key
	if i := strings.LastIndexAny(key, "/."); i >= 0 {
		domain, name = key[:i], key[i+1:]
	}
	nearDomain := domain == "" && ofResource || strings.HasPrefix(domain, "crossplane") && strings.Count(domain, ".") <= 1 || isSimilar(domain, "crossplane.io")
	if (!nearDomain || !isSimilar(name, "external-name")) && !isTypo(key, externalName) {
		return nil
	}
	return finding(ExternalName, fmt.Sprintf("providers neither read nor write the annotation %.253q", key), didYouMean(externalName))
}

// checkExternalName checks the keys of the annotations and labels in the entry's base or template.
func (sc *scope) checkExternalName() {
	e, right := sc.Entry, value.Fields("metadata", "annotations", externalName)
	inBase, _ := e.Base.Get(right)
	isSet := inBase.Exists() || !sc.entries[e.Index].writers.Below(right).IsEmpty()
	for _, holder := range []value.Path{value.Fields("metadata", "annotations"), value.Fields("metadata", "labels")} {
		check := func(key string) {
			path := child(holder, key)
			f := misspelledExternalName(path, true)
			if f != nil && !isSet {
				sc.add(sc.keyAt(below(e.BasePlace, path)), f)
			}
		}
		constant, _ := e.Base.Get(holder)
		for _, m := range constant.Members() {
			check(m.Key)
		}
		if t, depth := e.Template.Descend(holder); t != nil && depth == len(holder) {
			for _, m := range t.Members {
				check(m.Key)
			}
		}
	}
}

// checkPathToExternalName checks a field path into a location.
func (sc *scope) checkPathToExternalName(in program.Location, path *program.Path, place program.Place) {
	if f := misspelledExternalName(path.Segments, in == program.Resource); f != nil {
		sc.add(sc.at(place), f)
	}
}
