// Package validate finds the mistakes in Compositions and XRs without running them.
//
// Its errors are what the function, the API server or Crossplane would certainly reject. Its warnings claim only what the
// files show: it reports nothing that an open schema, a condition or another function could make right.
package validate

import (
	"context"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A Report is the result of checking some files.
type Report struct {
	// Findings are in the order of their files and lines. A Label suggests a fix. None quotes a Secret's data.
	Findings diagnostic.List
	// Checked counts the Compositions that are native or have a step for this function, and Typed those of them that had
	// their XRD. XRs counts the XRs and claims that had theirs.
	Checked, Typed, XRs int
}

// A result is all that is kept of a file or a document once it is checked.
type result struct {
	Report

	compositions []candidate
	// pending are the findings that depend on the Compositions of all files.
	pending []pending
	skipped *diagnostic.Diagnostic
}

func (r *result) merge(more *result) {
	r.Checked, r.Typed, r.XRs = r.Checked+more.Checked, r.Typed+more.Typed, r.XRs+more.XRs
	r.Findings = append(r.Findings, more.Findings...)
	r.compositions = append(r.compositions, more.compositions...)
	r.pending = append(r.pending, more.pending...)
}

// Check checks each Composition, XR and claim in some files and folders, against the XRDs and CRDs that are there too.
// The given paths are checked as well, and their definitions win.
// It goes through the files twice, on all cores: to learn where each kind is defined, and to check them.
func Check(ctx context.Context, files *manifest.Reader, given []string, paths ...string) (*Report, error) {
	sources, errs := files.Sources(slices.Concat(paths, given)...)
	defs := newDefinitions(ctx, sources, files.Among(given...))
	results := make([]*result, len(sources))
	manifest.InParallel(ctx, len(sources), func(i int) { results[i] = checkFile(ctx, defs, sources[i]) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	all := newChecker(defs)
	if len(errs) > 0 {
		all.reportError(Unreadable, errs)
	}
	for _, r := range results {
		if all.merge(r); r.skipped != nil {
			files.Skip(r.skipped)
		}
	}
	all.resolvePending()
	if len(all.Findings) == 0 && len(all.compositions) == 0 && all.XRs == 0 {
		var docs []*manifest.Document
		if !manifest.IsFolder(paths[0]) {
			docs, _ = files.Read(paths[0]) // An error would be a finding.
		}
		missing := redact.NewSources(files).Diagnostic(*manifest.NotFound(paths[0], "a Composition", docs))
		all.reportError(NoComposition, &missing)
	}
	all.Findings.Sort()
	return new(all.Report), nil
}

func checkFile(ctx context.Context, defs *definitions, source *manifest.Source) *result {
	if defs.kustomizations.IsAssertion(source) {
		return &result{}
	}
	contents, c := defs.Contents(source), newChecker(defs)
	switch {
	case contents.Unrelated:
		at := contents.Err.Position
		at.Source = ""
		return &result{skipped: &diagnostic.Diagnostic{Position: at}}
	case contents.Err != nil:
		c.reportError(Unreadable, contents.Err)
	}
	docs := slices.DeleteFunc(slices.Clone(contents.Documents), func(d *manifest.Document) bool { return d.Definition() != nil && !d.Definition().IsXRD() })
	results := make([]result, len(docs))
	manifest.InParallel(ctx, len(docs), func(i int) {
		c := newChecker(defs)
		c.isPatch, c.mayChange = defs.kustomizations.IsPatch(source), defs.kustomizations.MayChange(source)
		c.checkDocument(ctx, docs[i])
		results[i] = c.result
	})
	for i := range results {
		c.merge(&results[i])
	}
	if len(docs) > 0 && (len(c.Findings) > 0 || len(c.pending) > 0 || strings.Contains(contents.File.Text, ignoreMarker)) {
		for _, d := range contents.Documents {
			_ = d.Complete() // Or another file's check could do so while its nodes are read. That check reports an error.
		}
		c.applyComments(contents.File)
		c.hideSecretFields(docs)
	}

	secrets := redact.NewSources(contents)
	secrets.Detach(c.Findings...)
	for _, p := range c.pending {
		secrets.Detach(p.finding)
	}
	return new(c.result)
}

func (c *checker) checkDocument(ctx context.Context, d *manifest.Document) {
	switch {
	case d.IsComposition():
		c.checkComposition(d)
	case d.IsXRD():
		c.checkXRD(ctx, d.Definition())
	default:
		c.checkOtherDocument(d)
		c.checkXR(ctx, d)
	}
}
