package validate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// checkDetailName warns of a connection detail that the XRD filters out. Only a legacy XR's details are filtered.
func (sc *scope) checkDetailName() {
	xrd, d := sc.xr.definition, sc.Detail
	if xrd == nil || xrd.Scope != manifest.ScopeLegacyCluster {
		return
	}
	keys, _, _ := unstructured.NestedStringSlice(xrd.Object(), "spec", "connectionSecretKeys")
	if len(keys) == 0 || !sc.spend(len(keys)*valueCost) || slices.Contains(keys, d.Name) {
		return
	}
	place := d.Place.Field("name")
	if !sc.isSet(place) {
		place = d.Place.Field("fromConnectionSecretKey")
	}
	suggestion := "add it to connectionSecretKeys"
	if meant := spelling.Nearest(d.Name, keys); meant != "" {
		suggestion += fmt.Sprintf(", or name it %q", meant)
	}
	sc.report(sc.at(place), DroppedDetail,
		fmt.Sprintf("the XRD's connectionSecretKeys do not include %.253q, so Crossplane leaves it out of the connection Secret", d.Name), suggestion)
}

func (sc *scope) checkDetail() {
	d, values := sc.Detail, anyString
	switch {
	case sc.hasProblem(d.Place):
		return
	case d.Path != nil:
		values = sc.checkRead(program.Resource, d.Path, d.Place.Field("fromFieldPath"))
	case d.Expression != nil:
		values = sc.checkExpression(d.Expression)
	default:
		if _, n, ok := sc.doc.Find(sc.source.InputPlace(), d.Place.Field("value")); ok {
			sc.checkLiteralText(n.Value, d.Place.Field("value"), useExpression)
		}
	}
	sc.checkTransforms(values, d.Transforms, d.Place)
	sc.checkDetailName()
}
