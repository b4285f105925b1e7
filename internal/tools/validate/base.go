package validate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// checkBase checks an entry's base or template against its type. It skips the fields that a patch writes, which may be
// placeholders.
func (sc *scope) checkBase() {
	e := sc.Entry
	var misplaced []string
	for _, name := range []string{"condition", "connectionDetails", "dependsOn", "forEach", "lifecycle", "patches", "readinessChecks", "resourceName", "vars"} {
		place := e.BasePlace.Field(name)
		if _, declared := sc.self.root.fields[name]; !declared && (e.Base.Field(name).Exists() || e.Template != nil && sc.isSet(place)) {
			misplaced = append(misplaced, name)
			holder := lastField(e.BasePlace.Path())
			sc.add(sc.keyAt(place), certainIf(!sc.self.root.open, finding(Misplaced,
				name+" is inside the "+holder+", so it is a field of the resource and not the entry's", "indent it as far as "+holder)))
		}
	}
	if e.Base.Kind() != value.Object || len(sc.problems) > 0 {
		return
	}
	sc.checkComposedType()
	sc.checkClusterScoped()
	sc.checkExternalName()
	sc.checkLiteral(e.Base, e.BasePlace, "write template instead of base")
	object := sc.asWritten(e)
	check := templateCheck{scope: sc, in: sc.self, skips: func(path value.Path, rule diagnostic.Code) bool {
		skip := len(path) > 0 && slices.Contains(misplaced, path[0].Field) || sc.entries[e.Index].mayReplace(path, rule != UnknownField)
		isFilledIn := path.HasPrefix(kinds.ManifestPath) && rule != UnknownField && cluster.IsFilledIn(object, path[len(kinds.ManifestPath):])
		return skip || isFilledIn || rule != UnknownField && sc.resources.isPatchedAfter(sc.step, e)
	}}
	check.part(cmp.Or(e.Template, &program.Template{Place: e.BasePlace, Constant: e.Base}), nil, sc.self.root)
}

// checkClusterScoped reports a cluster-scoped base under a namespaced XR.
func (sc *scope) checkClusterScoped() {
	if sc.Entry.Template != nil && !sc.Entry.Base.Field("apiVersion").Exists() { // An expression gives its group.
		return
	}
	kind := baseType(sc.Entry).GroupKind()
	skipped := sc.program.CRDs == v1beta1.CRDsSkip && kind.Kind == "CustomResourceDefinition"
	if !skipped && !manifest.CanCompose(sc.xr.definition, kind, sc.self.definition) && !sc.changesType(sc.Entry.Patches) {
		sc.reject(sc.at(sc.Entry.BasePlace.Field("kind")), WrongScope,
			fmt.Sprintf("a namespaced XR cannot compose a %s, which is cluster-scoped, so Crossplane applies no resource", kind.Kind),
			"compose a namespaced kind, or give the XRD scope: Cluster")
	}
}
