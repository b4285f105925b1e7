// Command patchwork is for authors of Compositions that use function-patchwork.
// It runs the function's own engine, and needs no Docker and no cluster.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"github.com/alecthomas/kong"
	"google.golang.org/grpc/grpclog"

	"github.com/function-patchwork/function-patchwork/internal/pace"
	"github.com/function-patchwork/function-patchwork/internal/tools/validate"
	"github.com/function-patchwork/function-patchwork/internal/version"
)

// The exit codes.
const (
	exitOK = iota
	// exitFailed says that the command ran, and found fault with its input.
	exitFailed
	// exitUsage says that the command line was wrong.
	exitUsage
	// exitChanges says that a plan has an action of --fail-on.
	exitChanges
)

// errFailed ends a command that has already reported why it failed.
var errFailed = errors.New("failed")

// CLI is the command line. Each command is in a file of its name, and has a
// method Run(context.Context, *console) error.
type CLI struct {
	Render     renderCmd     `cmd:"" help:"Print the resources that Crossplane would compose for an XR."`
	Validate   validateCmd   `cmd:"" help:"Report every problem in Compositions, without running them."`
	Explain    explainCmd    `cmd:"" help:"Show what each patch did, and why."`
	Test       testCmd       `cmd:"" help:"Run test files, which reconcile an XR in a simulated cluster."`
	Plan       planCmd       `cmd:"" help:"Show what applying files will do to every XR of a cluster."`
	Migrate    migrateCmd    `cmd:"" help:"Convert native Compositions to pipelines."`
	Compare    compareCmd    `cmd:"" help:"Compare this function's responses with another running function's."`
	Schema     schemaCmd     `cmd:"" help:"Print a JSON Schema for editors."`
	Completion completionCmd `cmd:"" help:"Print a shell completion script."`

	Version kong.VersionFlag `help:"Print the version."`
}

// streaming is the pace of a command that keeps little of what it allocates, so that its memory stays flat.
var streaming = pace.Pace{Garbage: 48 << 20, MinPercent: 50, MaxPercent: 1200}

func main() {
	// A run is short and keeps most of what it allocates, so collecting less often saves a fifth of its CPU time.
	pace.Pace{Garbage: 512 << 20, MinPercent: 100, MaxPercent: 400}.Set()
	// A call that fails says why in its error, which gRPC would log as well.
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, io.Discard))
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // A second interrupt ends what the first did not.

	con := newConsole(stdin, stdout, stderr)
	parser := kong.Must(&CLI{},
		kong.Name("patchwork"),
		kong.Description("Tools for Compositions that use function-patchwork. They need no Docker and no cluster."),
		kong.Vars{"version": version.String()},
		kong.Writers(con.stdout.Writer, con.stderr.Writer),
		kong.Exit(func(code int) {
			if !con.finish(nil) {
				code = exitFailed
			}
			os.Exit(code)
		}),
		kong.NamedMapper("pairs", kong.MapperFunc(decodePairs)),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	answerCompletion(parser)

	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil && con.writeErr == nil {
		con.usageError(err)
		return exitUsage
	}
	if err == nil {
		err = con.files.Configure(pathArguments(command), validate.Rules)
	}
	if err == nil {
		err = command.Run(con)
	}
	switch {
	case !con.finish(err):
		return exitFailed
	case con.changes:
		return exitChanges
	}
	return exitOK
}
