package validate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
