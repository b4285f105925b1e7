package main

import (
	"os"
	"testing"

	"sigs.k8s.io/yaml"
)

// Holding a resource back is safe only if Crossplane honours the XR's not-ready
// flag. v1.18.0-rc.1 is the first that does.
func TestThePackageNeedsACrossplaneThatHonoursNotReady(t *testing.T) {
	text, err := os.ReadFile("package/crossplane.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var meta struct {
		Spec struct{ Crossplane struct{ Version string } }
	}
	if err := yaml.Unmarshal(text, &meta); err != nil {
		t.Fatal(err)
	}
	if got, want := meta.Spec.Crossplane.Version, ">=v1.18.0-rc.1"; got != want {
		t.Errorf("want the constraint %q, got %q", want, got)
	}
}
