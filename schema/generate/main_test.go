package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/schema"
)

func TestShippedSchemaIsCurrent(t *testing.T) {
	got, err := generate("../../package/input/pt.fn.crossplane.io_resources.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(schema.Input, string(got)); diff != "" {
		t.Errorf("run go generate ./...: -shipped, +generated:\n%s", diff)
	}
}
