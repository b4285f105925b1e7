package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// A console is what a command reads from and writes to.
type console struct {
	files          *manifest.Reader
	stdout, stderr terminal.Stream
}

// newConsole returns a console on which no diagnostic quotes a line with a Secret's data.
func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	files := manifest.NewReader(stdin)
	filter := redact.NewSources(files).Diagnostic
	return &console{files, terminal.NewStream(stdout, filter), terminal.NewStream(stderr, filter)}
}

// report writes a diagnostic to standard error.
func (c *console) report(d diagnostic.Diagnostic) {
	fmt.Fprint(c.stderr, terminal.For(c.stderr).Diagnostic(d))
}

func (c *console) reportAll(list diagnostic.List) {
	for _, d := range list {
		c.report(*d)
	}
}

// fail reports the error that a command returned, at its place if it has one.
func (c *console) fail(err error) {
	if !errors.Is(err, errFailed) {
		c.reportAll(diagnostic.Of(err))
	}
}

func (c *console) usageError(err error) {
	command := "patchwork"
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		command = e.Context.Selected().FullPath()
	}
	c.report(diagnostic.Diagnostic{Severity: diagnostic.Error, Message: fmt.Sprintf("%v; see \"%s --help\"", err, command)})
}
