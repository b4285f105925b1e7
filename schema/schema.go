// Package schema holds the JSON Schemas that the project ships for editors.
package schema

import _ "embed" // For the schemas.

// This package sorts after input, so "go generate ./..." has made the CRD by now.
//go:generate go run ./generate input ../package/input/pt.fn.crossplane.io_resources.yaml input.schema.json
//go:generate go run ./generate test ../internal/tools/testrunner/format.go test.schema.json

// Input is the schema of a Composition that calls the function, and of a bare input.
//
//go:embed input.schema.json
var Input string

// Test is the schema of a document that "patchwork test" runs.
//
//go:embed test.schema.json
var Test string
