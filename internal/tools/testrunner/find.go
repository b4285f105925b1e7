// Package testrunner runs test files, which take an XR through reconciles in a simulated cluster.
package testrunner

import (
	"errors"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Case is a document that is meant as a test, or a path that should have had one.
type Case struct {
	// File is the path that it came from.
	File string
	// Name is the test's, if it has one.
	Name string

	// doc is nil if there is an err.
	doc *manifest.Document
	err error
}

// Find returns the tests in files and folders, at any depth, each once. What cannot be read, and a path with no test,
// become a Case that fails.
func Find(r *manifest.Reader, paths []string) []Case {
	var cases []Case
	seen := map[*manifest.Document]bool{}
	for _, path := range paths {
		docs, err := r.Read(path)
		var found []Case
		errs, _ := errors.AsType[diagnostic.List](err)
		for _, e := range errs {
			found = append(found, Case{File: e.Position.File, err: e})
		}
		for _, d := range docs {
			if isTest(d) {
				found = append(found, Case{File: d.File.Name, Name: d.Text("name"), doc: d})
			}
		}
		if len(found) == 0 {
			found = []Case{{File: path, err: noTests(path, docs)}}
		}
		for _, c := range found {
			if c.doc == nil || !seen[c.doc] {
				seen[c.doc], cases = true, append(cases, c)
			}
		}
	}
	return cases
}

// isTest is generous, so that a typo in a test's type is reported and does not hide the test.
func isTest(d *manifest.Document) bool {
	group, _, _ := strings.Cut(APIVersion, "/")
	return d.Kind() == Kind || strings.HasPrefix(d.Text("apiVersion"), group) ||
		manifest.HasTestName(d.File.Name) && d.Object()["steps"] != nil && d.Object()["composition"] != nil
}

func noTests(path string, docs []*manifest.Document) error {
	if manifest.IsFolder(path) {
		return diagnostic.Errorf(diagnostic.Position{File: path}, "the folder has no document of kind %s", Kind)
	}
	return manifest.NotFound(path, "a "+Kind, docs)
}
