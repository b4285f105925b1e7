package validate

import (
	"fmt"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// checkBase checks an entry's base against its type. It skips the fields that a patch writes, which may be placeholders.
func (sc *scope) checkBase() {
	e := sc.Entry
	var skipped value.Tree[struct{}]
	for _, name := range []string{"condition", "connectionDetails", "dependsOn", "forEach", "lifecycle", "patches", "readinessChecks"} {
		if _, declared := sc.self.root.fields[name]; !declared && e.Base.Field(name).Exists() {
			skipped.Put(value.Fields(name), struct{}{})
			sc.report(sc.keyAt(e.Place.Field("base").Field(name)), Misplaced,
				name+" stands in the base, so it is a field of the resource and not the entry's", "indent it as far as base")
		}
	}
	if e.Base.Kind() != value.Object || len(sc.problems) > 0 {
		return
	}
	sc.checkClusterScoped()
	for _, p := range sc.entries[e.Index].patches {
		if target := p.Writes(); target.In == program.Resource {
			skipped.Put(target.Path, struct{}{})
		}
	}
	sc.self.checkValue(e.Base, nil, sc.self.root, func(path value.Path, f *diagnostic.Diagnostic) bool {
		if _, skip := skipped.Covering(path); skip || f.Code != UnknownField && sc.resources.isPatchedAfter(sc.step, e) {
			return sc.spend(suggestionCost)
		}
		locate := sc.doc.At
		if f.Code == UnknownField {
			locate = sc.doc.KeyAt
		}
		sc.add(locate(sc.source.InputPlace(), e.Place, "base", program.Place(path.String())), f)
		return sc.spend(suggestionCost)
	})
}

// checkClusterScoped warns of a cluster-scoped base under a namespaced XR.
func (sc *scope) checkClusterScoped() {
	base := sc.Entry.Base
	kind := kschema.FromAPIVersionAndKind(base.Field("apiVersion").Str(), base.Field("kind").Str()).GroupKind()
	skipped := sc.program.CRDs == v1beta1.CRDsSkip && kind.Kind == "CustomResourceDefinition"
	if !skipped && !manifest.CanCompose(sc.xr.definition, kind, sc.self.definition) && !sc.changesType(sc.Entry.Patches) {
		sc.report(sc.at(sc.Entry.Place.Field("base").Field("kind")), WrongScope,
			fmt.Sprintf("a namespaced XR cannot compose a %s, which is cluster-scoped, so Crossplane applies no resource", kind.Kind),
			"compose a namespaced kind, or give the XRD scope: Cluster")
	}
}
