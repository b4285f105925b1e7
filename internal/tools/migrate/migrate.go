// Package migrate turns native Compositions, those of mode Resources, into pipelines.
//
// It migrates twice: the YAML tree, which says what the result must mean, and the text, by moving lines, which keeps the
// layout that a YAML printer would lose. The text is used if it parses to the same values. Otherwise the tree is printed.
package migrate

import (
	"context"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// Options say how to migrate.
type Options struct {
	// Function and EnvironmentFunction name the Functions that the pipeline calls.
	Function, EnvironmentFunction string
	// Definitions are more paths of XRDs and CRDs, which win over those that are found. The Reader has read them.
	Definitions []string
	// VouchedFor tells on which lines of a file its author says that the cluster has the field.
	VouchedFor func(*manifest.File) func(line int) bool
	// NamesOnly leaves Compositions native, and only names their entries.
	NamesOnly bool
	// InPlace says that the text is to replace the file's, so it keeps its line endings, and JSON stays JSON.
	InPlace bool
}

// A Report is the migration of some files.
type Report struct {
	// Results are those of the files that have a Composition, in order.
	Results []*Result
	// Unreadable has the errors of files and folders. If there is one, the Report has nothing else.
	Unreadable diagnostic.List
	// Diagnostics are those of all Results, and then of kustomizations. None here or above quotes a Secret's data.
	Diagnostics diagnostic.List
	// Missing has the kinds that Compositions need, and that nothing defines.
	Missing []string
}

// Run migrates the native Compositions in some files and folders, and changes no file. It goes through the files twice, on
// all cores: to learn where each kind is defined, and to migrate them. Of each it keeps only text.
func Run(ctx context.Context, files *manifest.Reader, opts Options, paths ...string) (*Report, error) {
	sources, errs := files.Sources(paths...)
	given, _ := files.Sources(opts.Definitions...)
	isFound, k := files.Among(paths...), manifest.FindKustomizations(sources)
	given = slices.DeleteFunc(given, func(s *manifest.Source) bool { return isFound(s.Name()) })
	s := &schemas{Catalog: manifest.NewCatalog[typeCache](ctx, slices.Concat(sources, given), k, files.Among(opts.Definitions...))}

	results := make([]*Result, len(sources))
	unreadable, unrelated := make(diagnostic.List, len(sources)), make(diagnostic.List, len(sources))
	manifest.InParallel(ctx, len(sources), func(i int) {
		switch c := s.Contents(sources[i]); {
		case c.Unrelated:
			unrelated[i] = c.Err
		case c.Err != nil:
			unreadable[i] = new(*c.Err)
			redact.NewSources(c).Detach(unreadable[i])
		case !k.IsPart(sources[i]) && slices.ContainsFunc(c.Documents, isComposition):
			results[i] = migrateFile(c.File, s, opts)
			redact.NewSources(c).Detach(results[i].Diagnostics...)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for _, d := range withoutNil(unrelated) {
		files.Skip(d)
	}
	if errs = append(errs, withoutNil(unreadable)...); len(errs) > 0 {
		return &Report{Unreadable: errs}, nil
	}

	report := &Report{Results: withoutNil(results)}
	if len(report.Results) == 0 {
		return nil, notFound(files, paths[0], sources, k)
	}
	for _, r := range report.Results {
		report.Diagnostics, report.Missing = append(report.Diagnostics, r.Diagnostics...), append(report.Missing, r.missing...)
	}
	slices.Sort(report.Missing)
	report.Missing = slices.Compact(report.Missing)
	if !opts.NamesOnly && slices.ContainsFunc(report.Results, func(r *Result) bool { return r.Changed > 0 }) {
		overlays := checkOverlays(k)
		for _, d := range overlays {
			if isFound(d.Position.File) {
				_, _ = files.ReadFile(d.Position.File) // A line is quoted only from a file that the Reader has.
			}
		}
		redact.NewSources(files).Detach(overlays...)
		report.Diagnostics = append(report.Diagnostics, overlays...)
	}
	return report, nil
}

func withoutNil[T any](all []*T) []*T {
	return slices.DeleteFunc(all, func(p *T) bool { return p == nil })
}

// notFound says what there is in place of a Composition.
func notFound(files *manifest.Reader, path string, sources []*manifest.Source, k *manifest.Kustomizations) error {
	var docs []*manifest.Document
	if !manifest.IsFolder(path) {
		_, _ = files.ReadFile(path) // For its line to be quoted.
		for _, s := range sources {
			if !k.IsPart(s) {
				docs = append(docs, s.Load().Documents...)
			}
		}
	}
	return manifest.NotFound(path, "a Composition", docs)
}

// checkOverlays warns of the patches and replacements of kustomizations that are for fields which a migration moves.
func checkOverlays(k *manifest.Kustomizations) (warnings diagnostic.List) {
	for _, o := range k.Overlays("Composition") {
		if i := slices.IndexFunc(o.Fields, func(name string) bool { return manifest.NativeShape[name] != nil }); i >= 0 {
			warnings = append(warnings, &diagnostic.Diagnostic{
				Position: o.At, Severity: diagnostic.Warning, Code: Changed,
				Message: fmt.Sprintf("this is for spec.%s of a Composition, which moves into a step's input, so it would fail or have no effect", o.Fields[i]),
				Notes:   []string{"Rewrite it for spec.pipeline before you apply the result. Overlays are left as they are."},
			})
		}
	}
	return warnings
}
