package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The checks in this file are of the types that a document names: that they exist, and can be used as it uses them.

// A kindIndex finds the kinds that share a group or a name with another.
type kindIndex struct {
	inGroup, named map[string][]kschema.GroupKind
}

func (x *kindIndex) add(gk kschema.GroupKind) {
	if x.named == nil {
		x.inGroup, x.named = map[string][]kschema.GroupKind{}, map[string][]kschema.GroupKind{}
	}
	x.inGroup[gk.Group], x.named[gk.Kind] = append(x.inGroup[gk.Group], gk), append(x.named[gk.Kind], gk)
}

// similar returns a kind of which another is a likely typo, or the zero one.
func (x *kindIndex) similar(gk kschema.GroupKind) kschema.GroupKind {
	for _, other := range x.inGroup[gk.Group] {
		// Many a Network is the successor of an XNetwork.
		isPair := gk.Kind == "X"+other.Kind || other.Kind == "X"+gk.Kind
		isLong := len(other.Kind) > 3 || len(other.Kind) > len(gk.Kind) // An EIP is not a typo of an IP.
		if isLong && isTypo(gk.Kind, other.Kind) && !isPair && !areBothReal(gk.Kind, other.Kind) || strings.EqualFold(gk.Kind, other.Kind) {
			return other
		}
	}
	for _, other := range x.named[gk.Kind] {
		if isSimilarGroup(gk.Group, other.Group) {
			return other
		}
	}
	return kschema.GroupKind{}
}

// similarKind returns a defined kind of which an undefined one is a likely typo, or the zero one.
func (defs *definitions) similarKind(gk kschema.GroupKind) kschema.GroupKind {
	near, _ := defs.similarKinds.Get(gk, func() (kschema.GroupKind, error) { return defs.kinds.similar(gk), nil })
	return near
}

type builtInIndex struct {
	kindIndex

	// versions has the newest version of each kind that is neither alpha nor beta.
	versions map[kschema.GroupKind]string
}

var builtInKinds = sync.OnceValue(func() *builtInIndex {
	x := &builtInIndex{versions: map[kschema.GroupKind]string{}}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if len(gvk.Version) == len("v1") && apiserver.NewBuiltIn(gvk) != nil {
			x.versions[gvk.GroupKind()] = max(x.versions[gvk.GroupKind()], gvk.Version)
		}
	}
	for _, gk := range slices.SortedFunc(maps.Keys(x.versions), func(a, b kschema.GroupKind) int { return cmp.Compare(a.String(), b.String()) }) {
		x.add(gk)
	}
	return x
})

// undefined returns a finding if a type that nothing defines comes close to one that is defined or built in, and the
// field that differs.
func (defs *definitions) undefined(gvk kschema.GroupVersionKind) (*diagnostic.Diagnostic, program.Place) {
	gk := gvk.GroupKind()
	if near := defs.similarKind(gk); !near.Empty() {
		return likelyTypo("none of the XRDs and CRDs defines", gk, near)
	}
	builtIn := builtInKinds()
	// The group of a CRD has a dot, so with none this is Kubernetes' own kind or nobody's.
	if same := builtIn.named[gk.Kind]; len(same) > 0 && (!strings.Contains(gk.Group, ".") || builtIn.versions[gk] != "") {
		meant := same[max(slices.Index(same, gk), 0)]
		return certainIf(!strings.Contains(gk.Group, "."), finding(UnusableType, fmt.Sprintf("Kubernetes has no %s in %.253q", gk.Kind, gvk.GroupVersion()),
			didYouMean(meant.WithVersion(builtIn.versions[meant]).GroupVersion().String()))), "apiVersion"
	}
	if near := builtIn.similar(gk); !near.Empty() {
		return likelyTypo("Kubernetes has no", gk, near)
	}
	return nil, ""
}

func likelyTypo(lacks string, gk, near kschema.GroupKind) (*diagnostic.Diagnostic, program.Place) {
	f := finding(UnknownName, fmt.Sprintf("%s %.253s", lacks, gk), didYouMean(near.String()))
	if gk.Kind == near.Kind {
		return f, "apiVersion"
	}
	return f, "kind"
}

// unserved returns a finding if a definition does not serve a version.
func unserved(def *manifest.Definition, version string) *diagnostic.Diagnostic {
	served := def.ServedVersions()
	if slices.Contains(served, version) || isPlaceholder(version) || def.Complete() != nil {
		return nil //nolint:nilerr // A definition that cannot be parsed is a finding of its own.
	}
	return finding(UnusableType, fmt.Sprintf("%s does not serve the version %.253q", def.Describe(), version), "it serves "+spelling.List(served))
}

// checkComposedType checks that a cluster can have the type of an entry's base or template.
func (sc *scope) checkComposedType() {
	e, gvk := sc.Entry, baseType(sc.Entry)
	if apiVersion := e.Base.Field("apiVersion").Str(); apiVersion == "" || gvk.Kind == "" || isPlaceholder(apiVersion) || sc.changesType(e.Patches) {
		return
	}
	if def := sc.definitionOf(gvk); def != nil {
		if f := unserved(def, gvk.Version); f != nil {
			sc.add(sc.at(e.BasePlace.Field("apiVersion")), certainIf(true, f))
		}
	} else if len(sc.definitions.ByKind[gvk.GroupKind()]) == 0 && sc.definitions.builtIn(gvk) == nil {
		if f, field := sc.definitions.undefined(gvk); f != nil {
			sc.add(sc.at(e.BasePlace.Field(string(field))), f)
		}
	}
}

// checkCompositeType checks that an XR can use the Composition: Crossplane takes one only for the very kind of an XRD,
// in its referenceable version.
func (p *pipeline) checkCompositeType() {
	const place program.Place = "spec.compositeTypeRef"
	gvk := p.doc.CompositeType
	def := p.definitionOf(gvk)
	if def == nil {
		p.checkUndefinedComposite(place)
		return
	}
	f, field := unserved(def, gvk.Version), "apiVersion"
	switch referenceable := def.ReferenceableVersion(); {
	case gvk.Kind == def.ClaimKind && gvk.Kind != def.Defines.Kind:
		f, field = finding(UnusableType, gvk.Kind+" is the kind of a claim, and a Composition is for the XR's", didYouMean(def.Defines.Kind)), "kind"
	case referenceable == "" || referenceable == gvk.Version || isPlaceholder(gvk.Version):
	case f != nil:
		f.Label = didYouMean(gvk.Group + "/" + referenceable)
	default:
		f = finding(UnusableType, fmt.Sprintf("the version %s of %s is not referenceable", gvk.Version, gvk.Kind), didYouMean(gvk.Group+"/"+referenceable))
	}
	if f != nil {
		f.Message += ", so no XR can use this Composition"
		p.add(p.doc.At(place.Field(field)), certainIf(p.doc.Kind() == "Composition", f)) // An old revision is for an old version.
	}
}

// checkUndefinedComposite warns of a compositeTypeRef that is a likely typo of an XRD's kind, or is similar to that
// of an XRD which no Composition is for.
func (p *pipeline) checkUndefinedComposite(place program.Place) {
	defs, own := p.definitions, p.doc.CompositeType.GroupKind()
	if apiVersion := p.doc.CompositeType.Version; own.Group == "" && apiVersion != "" && !substitution.MatchString(apiVersion) {
		p.reject(p.doc.At(place.Field("apiVersion")), UnusableType, "an XR's apiVersion has a group and a version, so no XR can use this Composition", "write GROUP/VERSION")
		return
	}
	if own.Kind == "" || len(defs.ByKind[own]) > 0 {
		return
	}
	f := finding(UnknownName, fmt.Sprintf("none of the XRDs defines %.253s", own), "")
	p.later(p.doc.KeyAt(place), f, func(all *compositionIndex) bool {
		near := defs.similarKind(own)
		if near.Empty() || !defs.ByKind[near][0].IsXRD {
			near = all.similarWithoutComposition(defs, own)
		}
		f.Label = didYouMean(near.String())
		return !near.Empty()
	})
}
