package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// A console is what a command reads from and writes to.
type console struct {
	files          *manifest.Reader
	stdout, stderr io.Writer
}

// report writes a diagnostic to standard error.
func (c *console) report(d diagnostic.Diagnostic) {
	fmt.Fprint(c.stderr, terminal.For(c.stderr).Diagnostic(d))
}

// fail reports the error that a command returned, at its place if it has one.
func (c *console) fail(err error) {
	if errors.Is(err, errFailed) {
		return
	}
	if e, ok := errors.AsType[*cluster.FatalError](err); ok {
		err = &diagnostic.Diagnostic{Position: e.Position, Message: fmt.Sprintf("step %q failed: %s", e.Step, e.Message)}
	}
	for _, e := range diagnostic.Of(err) {
		c.report(diagnostic.Diagnostic{Position: e.Position, Severity: diagnostic.Error, Message: e.Message})
	}
}

func (c *console) usageError(err error) {
	command := "patchwork"
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		command = e.Context.Selected().FullPath()
	}
	c.report(diagnostic.Diagnostic{Severity: diagnostic.Error, Message: fmt.Sprintf("%v; see \"%s --help\"", err, command)})
}
