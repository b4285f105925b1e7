//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A simulatedSide runs a scenario on the tools' cluster, as `patchwork test` does.
type simulatedSide struct {
	testing.TB

	cluster      *cluster.Cluster
	compositions map[string]*manifest.Composition
	xr           *cluster.XR
}

func newSimulatedSide(t testing.TB) *simulatedSide {
	definitions, err := manifest.NewReader(nil).Read(append(commonDefinitions(), strictXRD, strictCRDs, parityDefinitions)...)
	must(t, err)
	c := cluster.New(manifest.NewDefinitions(definitions...))
	c.Nested = true
	return &simulatedSide{TB: t, cluster: c, compositions: map[string]*manifest.Composition{}}
}

func (s *simulatedSide) compose(composition *object) {
	b, err := json.Marshal(composition.Object)
	must(s, err)
	file, err := manifest.Parse("composition.json", bytes.NewReader(b))
	must(s, err)
	source, err := file.Documents[0].Composition()
	must(s, err)
	s.compositions[composition.GetName()] = source
	s.cluster.Compositions = slices.Collect(maps.Values(s.compositions))
}

func (s *simulatedSide) create(xr *object)           { s.xr = &cluster.XR{Object: xr} }
func (s *simulatedSide) editXR(patch *object)        { s.xr.Object = patched(s.xr.Object, patch) }
func (s *simulatedSide) editStatus(o, patch *object) { s.edit(o, patch) }
func (s *simulatedSide) remove(o *object)            { s.cluster.Delete(o) }

func (s *simulatedSide) edit(o, patch *object) {
	_, err := s.cluster.Update(patched(o, patch), nil)
	must(s, err)
}

func (s *simulatedSide) read() (objects []*object, secret *object) {
	for o := range s.cluster.Objects() {
		if o.GetKind() == "Secret" && secret == nil {
			secret = o
		} else {
			objects = append(objects, o)
		}
	}
	return objects, secret
}

// settle reconciles until nothing changes. A failure is an outcome like any other, which the XR's conditions must show.
func (s *simulatedSide) settle() {
	s.xr.Composition = cluster.NewComposition(s.compositions[text(s.xr.Object, machinery(s.xr.Object)+".compositionRef.name")])
	last, err := s.cluster.Settle(s.Context(), s.xr, 10, func(*cluster.Result) error { return nil })
	if err != nil {
		s.Logf("the simulated reconcile fails: %v", err)
	}
	if !last.None() {
		s.Errorf("the simulated cluster still changes: %+v", last)
	}
}

// patched returns the outcome of a JSON merge patch, and changes neither argument.
func patched(o, patch *object) *object {
	out := fields{}
	maps.Copy(out, o.Object)
	for key, v := range patch.Object {
		switch v := v.(type) {
		case nil:
			delete(out, key)
		case fields:
			old, _ := out[key].(fields)
			out[key] = patched(&object{Object: old}, &object{Object: v}).Object
		default:
			out[key] = v
		}
	}
	return &object{Object: out}
}
