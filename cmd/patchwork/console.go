package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// A console is what a command reads from and writes to.
type console struct {
	files          *manifest.Reader
	stdin          io.Reader
	stdout, stderr terminal.Stream
	// writeErr is why the first write failed, if one has.
	writeErr error
	// summarized says that a summary has told of the files that were skipped.
	summarized bool
	// changes says that a command that has not failed exits with exitChanges.
	changes bool
}

// newConsole returns a console on which no diagnostic quotes a line with a Secret's data.
func newConsole(stdin io.Reader, stdout, stderr io.Writer) *console {
	c := &console{files: manifest.NewReader(stdin), stdin: stdin}
	filter := redact.NewSources(c.files).Diagnostic
	c.stdout, c.stderr = terminal.NewStream(c.watch(stdout), filter), terminal.NewStream(c.watch(stderr), filter)
	return c
}

// watch has a failed write recorded, so that no command need check its own. A terminal stays one, for colours and width.
func (c *console) watch(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return w
	}
	return watchedWriter{w, &c.writeErr}
}

type watchedWriter struct {
	io.Writer

	err *error
}

func (w watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	*w.err = cmp.Or(*w.err, err)
	return n, err
}

// skippedFiles returns the end of a summary, which counts the files in folders that could not be parsed.
func (c *console) skippedFiles() string {
	c.summarized = true
	if n := len(c.files.Skipped()); n > 0 {
		return fmt.Sprintf("; skipped %s that cannot be parsed", spelling.Count(n, "file"))
	}
	return ""
}

// finish reports how a command ended, and returns whether it succeeded.
func (c *console) finish(err error) bool {
	if files := c.files.Skipped(); len(files) > 0 && !c.summarized {
		c.report(diagnostic.Diagnostic{Severity: diagnostic.Warning, Message: fmt.Sprintf("%s, such as %s", strings.TrimPrefix(c.skippedFiles(), "; "), files[0].Position)})
	}
	if c.writeErr != nil && (err == nil || errors.Is(err, errFailed) || errors.Is(err, c.writeErr)) {
		err = fmt.Errorf("cannot write the output: %w", c.writeErr)
	}
	if err != nil {
		c.fail(err)
	}
	return err == nil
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
