package main

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/migrate"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
)

type migrateCmd struct {
	Paths []string `arg:"" name:"path" predictor:"file" help:"Files or folders of native Compositions, XRDs and CRDs, or - for standard input."`

	Write                   bool     `short:"w" help:"Change the files in place: all of them, or none."`
	CRDs                    []string `name:"crds" aliases:"xrd" sep:"none" placeholder:"PATH" predictor:"file" help:"A file, folder or .xpkg of the cluster's CRDs and XRDs, to find the fields that native mode pruned. Repeatable."`
	NamesOnly               bool     `help:"Only name the entries that have no name, and stay in native mode. Apply that first if XRs exist."`
	FunctionName            string   `default:"function-patch-and-transform" placeholder:"NAME" help:"The name of the Function that runs the input. Default: ${default}."`
	EnvironmentFunctionName string   `default:"function-environment-configs" placeholder:"NAME" help:"The name of the Function that loads EnvironmentConfigs. Default: ${default}."`
	Strict                  bool     `help:"Exit with 1 on a warning too. With --write, no file is changed then."`
}

func (*migrateCmd) Help() string {
	return `Converts each native Composition (mode: Resources) to a pipeline that runs on this function and on function-patch-and-transform. Comments, order, anchors and other documents stay as they are. Without --write it prints the result, and changes no file.

Anything that cannot be converted is reported on standard error. Read the report before you apply the result. In particular, entries with no name need --names-only first. If the function would reject a result, nothing is printed or written, and the exit code is 1.

  patchwork migrate --write . --crds crds/
  patchwork migrate composition.yaml > pipeline.yaml
  kubectl get compositions -o yaml | patchwork migrate -`
}

// Validate is called by kong.
func (c *migrateCmd) Validate() error {
	if c.Write && slices.Contains(c.Paths, manifest.Stdin) {
		return errors.New("--write cannot change standard input")
	}
	for _, name := range []string{c.FunctionName, c.EnvironmentFunctionName} {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("%q cannot be the name of a Function, which has lower-case letters, digits, - and . only", name)
		}
	}
	return nil
}

// opensDocument matches a file that needs no --- to part it from the one before.
var opensDocument = regexp.MustCompile(`^(\s*#.*\n|\s*\n)*---\s`)

func (c *migrateCmd) Run(ctx context.Context, con *console) error {
	report, err := c.migrate(ctx, con.files)
	if err != nil {
		return err
	}
	// The diagnostics are redacted already, and their files are gone.
	all, palette := slices.Concat(report.Unreadable, report.Diagnostics), terminal.For(con.stderr.Verbatim)
	for _, d := range all {
		fmt.Fprint(con.stderr, palette.Diagnostic(*d))
	}
	if len(report.Unreadable) > 0 {
		return errFailed
	}
	if missing := report.Missing; len(missing) > 0 && (c.Write || len(c.CRDs) > 0) {
		con.report(diagnostic.Diagnostic{
			Severity: diagnostic.Note,
			Message:  fmt.Sprintf("%s with no CRD or XRD could not be checked for undeclared fields, which a pipeline cannot write: %s", spelling.Count(len(missing), "kind"), spelling.List(missing)),
			Notes:    []string{"Give their definitions with --crds."},
		})
	}

	refused := all.Count(diagnostic.Error) > 0
	failed := refused || c.Strict && all.Count(diagnostic.Warning) > 0
	switch {
	case c.Write && failed:
		return fmt.Errorf("no file is changed: %s, %s", spelling.Count(all.Count(diagnostic.Error), "error"), spelling.Count(all.Count(diagnostic.Warning), "warning"))
	case c.Write:
		return c.write(ctx, con, report.Results, all)
	case !refused:
		printResults(con, report.Results)
	}
	if failed {
		return errFailed
	}
	return nil
}

// migrate adds the CRDs of the repository's settings to the command's, and migrates the paths.
func (c *migrateCmd) migrate(ctx context.Context, files *manifest.Reader) (*migrate.Report, error) {
	configured, err := files.ConfiguredCRDs()
	if err != nil {
		return nil, err
	}
	c.CRDs = slices.Concat(configured, c.CRDs)
	if _, err := repository.ReadDefinitions(files, "--crds", c.CRDs...); err != nil {
		return nil, err
	}
	streaming.Set()
	return migrate.Run(ctx, files, migrate.Options{
		Function: c.FunctionName, EnvironmentFunction: c.EnvironmentFunctionName, Definitions: c.CRDs, NamesOnly: c.NamesOnly, InPlace: c.Write,
		VouchedFor: func(f *manifest.File) func(int) bool { return validate.Silenced(f, validate.UnknownField) },
	}, c.Paths...)
}

func printResults(con *console, results []*migrate.Result) {
	for i, r := range results {
		if i > 0 && !opensDocument.MatchString(r.Text) {
			fmt.Fprintln(con.stdout.Verbatim, "---")
		}
		fmt.Fprint(con.stdout.Verbatim, r.Text)
	}
}

// write changes the files, and says what it has changed.
func (c *migrateCmd) write(ctx context.Context, con *console, results []*migrate.Result, all diagnostic.List) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP) // So that no temporary file stays.
	defer stop()
	if err := migrate.Write(ctx, results); err != nil {
		return err
	}
	total := &migrate.Result{Diagnostics: all}
	files := 0
	for _, r := range results {
		if r.Changed > 0 {
			fmt.Fprintf(con.stdout, "changed %s: %s\n", terminal.Line(r.Name), describeChanges(r))
			files, total.Changed, total.Named = files+1, total.Changed+r.Changed, total.Named+r.Named
		}
	}
	summary := fmt.Sprintf("Changed %s: %s", spelling.Count(files, "file"), describeChanges(total))
	if files == 0 {
		summary = "Nothing to change"
	}
	fmt.Fprintf(con.stdout, "%s; %s%s\n", summary, spelling.Count(all.Count(diagnostic.Warning), "warning"), con.skippedFiles())
	switch {
	case files == 0:
	case c.NamesOnly:
		fmt.Fprintln(con.stdout, "Apply this with no other change, and let every XR reconcile. Then migrate without --names-only.")
	default:
		fmt.Fprintf(con.stdout, "The pipelines call the Function %s.\n", c.FunctionName)
	}
	return nil
}

func describeChanges(r *migrate.Result) string {
	text := spelling.Count(r.Changed, "Composition")
	if r.Named > 0 {
		text += ", " + spelling.Count(r.Named, "resource") + " named"
	}
	if n := len(slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d *diagnostic.Diagnostic) bool { return d.Code != migrate.Undeclared })); n > 0 {
		text += ", " + spelling.Count(n, "undeclared field") + " left out"
	}
	return text
}
