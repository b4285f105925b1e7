package main

import (
	"bufio"
	"cmp"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
)

type validateCmd struct {
	Paths  []string `arg:"" name:"path" predictor:"file" help:"Files or folders of Compositions, XRDs and CRDs, or - for standard input."`
	XRD    []string `name:"xrd" aliases:"crds" sep:"none" placeholder:"PATH" predictor:"file" help:"One more path, named as for render. Repeatable."`
	Strict bool     `help:"Fail on warnings too."`
	Output string   `short:"o" enum:"text,json,github" default:"text" placeholder:"FORMAT" help:"One of text (the default), json, and github for annotations in GitHub Actions."`
}

func (*validateCmd) Help() string {
	return `An error is what the function would refuse outright. A warning is what it would accept and you cannot have meant, such as a patch that does nothing.

With XRDs and CRDs among the paths, it also checks field paths, expressions and types against their schemas. Other documents are passed over. It exits with 1 if there is an error, or with --strict a warning.

  patchwork validate composition.yaml
  patchwork validate --strict apis/ crds/
  helm template chart/ | patchwork validate --output github -`
}

func (c *validateCmd) Run(con *console) error {
	report := validate.Check(con.files, append(c.Paths, c.XRD...)...)
	for _, f := range report.Findings {
		*f = con.stdout.Filter(*f)
	}
	out := bufio.NewWriter(con.stdout)
	if c.Output != "text" {
		out.Reset(con.stdout.Verbatim)
	}
	var err error
	switch c.Output {
	case "json":
		err = writeReportJSON(out, report)
	case "github":
		writeAnnotations(out, report)
	default:
		writeReport(out, terminal.For(con.stdout), report)
	}
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	if report.Findings.Count(diagnostic.Error) > 0 || c.Strict && len(report.Findings) > 0 {
		return errFailed
	}
	return nil
}
