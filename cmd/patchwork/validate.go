package main

import (
	"bufio"
	"cmp"
	"context"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
)

type validateCmd struct {
	Paths  []string `arg:"" name:"path" predictor:"file" help:"Files or folders of Compositions, XRs, XRDs and CRDs, or - for standard input."`
	XRD    []string `name:"crds" aliases:"xrd" sep:"none" placeholder:"PATH" predictor:"file" help:"A file, folder or .xpkg of CRDs or XRDs, which take precedence over those in the other paths. Repeatable."`
	Strict bool     `help:"Fail on warnings too."`
	Output string   `short:"o" enum:"text,json,github,sarif" default:"text" placeholder:"FORMAT" help:"One of text (the default), json, github for annotations in GitHub Actions, and sarif for code scanning."`
}

func (*validateCmd) Help() string {
	return `An error is something that the function, the API server or Crossplane would certainly reject. A warning is a likely mistake, such as a patch that does nothing. Each finding names its rule in brackets. A comment "# patchwork:ignore RULE" silences that rule for the next key or list item.

With XRDs and CRDs among the paths, it also checks field paths, expressions, types, XRs and claims against their schemas. Other documents are skipped. It exits with 1 if there is an error, or with --strict a warning.

  patchwork validate composition.yaml
  patchwork validate --strict apis/ crds/
  helm template chart/ | patchwork validate --output github -`
}

func (c *validateCmd) Run(ctx context.Context, con *console) error {
	report, err := c.check(ctx, con.files)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(con.stdout)
	if c.Output != "text" {
		out.Reset(con.stdout.Verbatim)
	}
	summary := summarizeReport(report) + con.skippedFiles()
	switch c.Output {
	case "json":
		err = writeReportJSON(out, report, len(con.files.Skipped()))
	case "github":
		writeAnnotations(out, report, summary)
	case "sarif":
		err = writeSARIF(out, report)
	default: // The findings are redacted already, and their files are gone.
		writeReport(out, terminal.For(con.stdout.Verbatim), report, summary)
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if report.Findings.Count(diagnostic.Error) > 0 || c.Strict && len(report.Findings) > 0 {
		return errFailed
	}
	return nil
}

// check returns the findings for the paths, with the CRDs and the levels of the repository's settings.
func (c *validateCmd) check(ctx context.Context, files *manifest.Reader) (*validate.Report, error) {
	configured, err := files.ConfiguredCRDs()
	if err != nil {
		return nil, err
	}
	var lacking diagnostic.List
	for _, path := range c.XRD {
		if _, err := files.Read(path); err != nil {
			continue // It will be a finding.
		}
		if _, err := repository.ReadDefinitions(files, "--crds or --xrd", path); err != nil {
			d := diagnostic.Of(err)[0]
			d.Code, lacking = validate.Unreadable, append(lacking, d)
		}
	}
	streaming.Set()
	report, err := validate.Check(ctx, files, slices.Concat(configured, c.XRD), c.Paths...)
	if err != nil {
		return nil, err
	}
	report.Findings = slices.DeleteFunc(report.Findings, func(f *diagnostic.Diagnostic) bool {
		level := files.Level(f.Code, f.Position.File)
		switch level {
		case manifest.LevelWarning:
			f.Severity = diagnostic.Warning
		case manifest.LevelError:
			f.Severity = diagnostic.Error
		}
		return level == manifest.LevelOff
	})
	report.Findings = append(report.Findings, lacking...)
	return report, nil
}
