// Command xpkg builds the function's Crossplane packages without Docker. Run it
// from the root of the repository. The same source and Go version give the same bytes.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/alecthomas/kong"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

type cli struct {
	Version string   `help:"What the function's --version prints."`
	Source  string   `placeholder:"URL" help:"Where the source is published, for the annotation meta.crossplane.io/source."`
	Arch    []string `default:"amd64,arm64" help:"Architectures to build for."`
	Output  string   `short:"o" default:"dist" type:"path" help:"Folder for the packages."`
}

func main() {
	ctx := kong.Parse(&cli{}, kong.Name("xpkg"), kong.Description("Builds the function's Crossplane packages."))
	ctx.FatalIfErrorf(ctx.Run())
}

// Validate rejects a source that is no web address, or that would publish a password.
func (c *cli) Validate() error {
	if c.Source == "" {
		return nil
	}
	if u, err := url.Parse(c.Source); err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Host == "" || u.User != nil {
		return errors.New("--source must be an http or https URL with no user or password")
	}
	return nil
}

// Run writes a package for each architecture, and prints its path.
func (c *cli) Run() error {
	manifests, err := packageStream(os.DirFS("package"), c.Source)
	if err != nil {
		return fmt.Errorf("cannot read the folder package: %w", err)
	}
	if err := os.MkdirAll(c.Output, 0o755); err != nil {
		return err
	}
	for _, arch := range c.Arch {
		binary, err := compile(arch, c.Version)
		if err != nil {
			return fmt.Errorf("cannot compile the function for %s: %w", arch, err)
		}
		image, err := newImage(arch, binary, manifests)
		if err != nil {
			return fmt.Errorf("cannot make the image for %s: %w", arch, err)
		}
		path := filepath.Join(c.Output, "function-patchwork-"+arch+".xpkg")
		if err := tarball.WriteToFile(path, nil, image); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		fmt.Println(path)
	}
	return nil
}

// buildCommand returns the variables and the arguments of go that make a static,
// stripped and reproducible binary.
func buildCommand(arch, version string) (env, args []string) {
	return []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch},
		[]string{
			"build", "-trimpath", "-buildvcs=false",
			"-ldflags=-s -w -X github.com/function-patchwork/function-patchwork/internal/version.release=" + version,
		}
}

func compile(arch, version string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "xpkg")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, binaryName)

	env, args := buildCommand(arch, version)
	cmd := exec.CommandContext(context.Background(), "go", append(args, "-o", binary, ".")...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
