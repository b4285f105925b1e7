package repository

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

func TestDevelopmentTargets(t *testing.T) {
	const function = "{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: %s, annotations: {%s}}}\n---\n"
	text := fmt.Sprintf(function, "docker", annotationTarget+": unused") +
		fmt.Sprintf(function, "default", annotationRuntime+": Development") +
		fmt.Sprintf(function, "own", annotationRuntime+": Development, "+annotationTarget+": unix:own.sock")
	got, err := Options{Functions: manifest.Stdin}.functions(manifest.NewReader(strings.NewReader(text)))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(map[string]string{"default": "localhost:9443", "own": "unix:own.sock"}, got.Targets); diff != "" {
		t.Errorf("functions(...): -want, +got:\n%s", diff)
	}
}
