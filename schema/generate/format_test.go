package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/schema"
)

func TestShippedTestSchemaIsCurrent(t *testing.T) {
	got, err := generateTest("../../internal/tools/testrunner/format.go")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(schema.Test, string(got)); diff != "" {
		t.Errorf("run go generate ./...: -shipped, +generated:\n%s", diff)
	}
	if strings.Contains(string(got), `"description": ""`) {
		t.Error("a field of the test format has no doc comment")
	}
}
