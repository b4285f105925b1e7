package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/migrate"
)

type migrateCmd struct {
	Composition string `arg:"" predictor:"file" help:"A file or folder with native Compositions. - is standard input."`

	FunctionName            string `default:"function-patchwork" placeholder:"NAME" help:"The name under which this function is installed. Default: ${default}."`
	EnvironmentFunctionName string `default:"function-environment-configs" placeholder:"NAME" help:"The name of the Function that loads EnvironmentConfigs. Default: ${default}."`
	Strict                  bool   `help:"Exit with 1 on a warning too."`
}

func (*migrateCmd) Help() string {
	return `Prints the file with each native Composition (mode: Resources) turned into a pipeline. Comments, order, anchors and other documents stay as they are. The file itself is not changed.

What does not carry over is reported on standard error. Read that before you apply the result: an entry with no name, above all, needs a step first. If the function would refuse the result, nothing is printed and the exit code is 1.

  patchwork migrate composition.yaml > pipeline.yaml
  kubectl get compositions -o yaml | patchwork migrate -`
}

// Validate is called by kong.
func (c *migrateCmd) Validate() error {
	for _, name := range []string{c.FunctionName, c.EnvironmentFunctionName} {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("%q cannot be the name of a Function, which has lower-case letters, digits, - and . only", name)
		}
	}
	return nil
}

// opensDocument matches a file that needs no --- to part it from the one before.
var opensDocument = regexp.MustCompile(`^(\s*#.*\n|\s*\n)*---\s`)

func (c *migrateCmd) Run(con *console) error {
	files, err := c.files(con.files)
	if err != nil {
		return err
	}
	var out strings.Builder
	refused, warned := false, false
	for i, f := range files {
		text, diagnostics := migrate.File(f, migrate.Options{Function: c.FunctionName, EnvironmentFunction: c.EnvironmentFunctionName})
		for _, d := range diagnostics {
			con.report(*d)
		}
		refused, warned = refused || diagnostics.Count(diagnostic.Error) > 0, warned || diagnostics.Count(diagnostic.Warning) > 0
		if i > 0 && !opensDocument.MatchString(text) {
			out.WriteString("---\n")
		}
		out.WriteString(text)
	}
	if refused {
		return errFailed
	}
	if _, err := io.WriteString(con.stdout.Verbatim, out.String()); err != nil {
		return err
	}
	if warned && c.Strict {
		return errFailed
	}
	return nil
}

// files returns those that hold a Composition.
func (c *migrateCmd) files(r *manifest.Reader) ([]*manifest.File, error) {
	docs, err := r.Read(c.Composition)
	if err != nil {
		return nil, err
	}
	var files []*manifest.File
	for _, d := range docs {
		if migrate.IsComposition(d) {
			files = append(files, d.File)
		}
	}
	if len(files) == 0 {
		_, err = r.One(c.Composition, "a Composition", migrate.IsComposition)
	}
	return slices.Compact(files), err
}
