package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/function-patchwork/function-patchwork/internal/manifest"
	"github.com/function-patchwork/function-patchwork/internal/render"
	"github.com/function-patchwork/function-patchwork/internal/style"
)

// A console is what a command reads from and writes to.
type console struct {
	files          *manifest.Reader
	stdout, stderr io.Writer
}

// report writes a diagnostic to standard error.
func (c *console) report(d style.Diagnostic) {
	fmt.Fprint(c.stderr, style.For(c.stderr).Diagnostic(d))
}

// fail reports the error that a command returned, at its place if it has one.
func (c *console) fail(err error) {
	if errors.Is(err, errFailed) {
		return
	}
	if e, ok := errors.AsType[*render.FatalError](err); ok {
		err = &manifest.Error{Position: e.Position, Message: fmt.Sprintf("step %q failed: %s", e.Step, e.Message)}
	}
	for _, e := range manifest.ErrorsOf(err) {
		c.report(style.Diagnostic{Position: e.Position, Severity: style.Error, Message: e.Message})
	}
}

func (c *console) usageError(err error) {
	command := "patchwork"
	if e, ok := errors.AsType[*kong.ParseError](err); ok && e.Context != nil && e.Context.Selected() != nil {
		command = e.Context.Selected().FullPath()
	}
	c.report(style.Diagnostic{Severity: style.Error, Message: fmt.Sprintf("%v; see \"%s --help\"", err, command)})
}
