//go:build e2e

package e2e

import (
	"archive/tar"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	ociv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	packageVersion = "v1.2.3"
	packageSource  = "https://git.example.com/platform/function-patchwork"
)

// builtPackages builds the packages once, in the folder dist of scratch.
var builtPackages = sync.OnceValues(func() ([]string, error) {
	return buildPackages(root, filepath.Join(scratch, "dist"))
})

// testPackage follows the package from the source to a ready XR. It is not
// parallel, as compiling takes every core.
func testPackage(t *testing.T, p *plane) {
	s := p.scope(t)
	files, err := builtPackages()
	must(t, err)

	elsewhere := t.TempDir()
	must(t, os.CopyFS(elsewhere, os.DirFS(root)))
	again, err := buildPackages(elsewhere, t.TempDir(), "--arch=amd64")
	must(t, err)
	if readFile(t, files[0]) != readFile(t, again[0]) {
		t.Error("a second build, in another folder, gave other bytes")
	}

	repository := startRegistry(t) + "/e2e/function-patchwork"
	tag := repository + ":" + packageVersion
	run(t, tool("crossplane"), "xpkg", "push", "--package-files="+strings.Join(files, ","), tag)

	images, binaries := map[string]ociv1.Image{}, map[string]string{}
	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		ref, err := name.NewTag(tag)
		must(t, err)
		images[arch], err = remote.Image(ref, remote.WithPlatform(ociv1.Platform{OS: "linux", Architecture: arch}))
		must(t, err)
		binaries[arch] = checkImage(t, images[arch], machine)
	}
	s.expect(s.install("built", tag), fields{
		"metadata.annotations[meta.crossplane.io/source]":  packageSource,
		"metadata.annotations[meta.crossplane.io/license]": "Apache-2.0",
	})

	// The usual way: an image with only the runtime, and the CLI to add package/.
	usual := filepath.Join(t.TempDir(), "usual.xpkg")
	run(t, tool("crossplane"), "xpkg", "build", "--package-root="+root+"/package", "--package-file="+usual,
		"--embed-runtime-image-tarball="+runtimeTarball(t, images["amd64"]))
	run(t, tool("crossplane"), "xpkg", "push", "--package-files="+usual, repository+"-usual:"+packageVersion)
	s.install("usual", repository+"-usual:"+packageVersion)

	binary := binaries[runtime.GOARCH]
	if got := run(t, binary, "--version"); got != packageVersion+"\n" {
		t.Errorf("--version printed %q", got)
	}
	s.ownFunction(binary)
	s.compose("App", switchInput(t, "Thing"))
	s.converge(s.createXR("App", switchSpec))
}

// buildPackages runs the package builder in a clone, and returns the files that it wrote.
func buildPackages(clone, output string, args ...string) ([]string, error) {
	args = append([]string{"-C", clone, "run", "./tools/xpkg", "--version=" + packageVersion, "--source=" + packageSource, "--output=" + output}, args...)
	cmd := exec.CommandContext(context.Background(), "go", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	return strings.Split(strings.TrimSpace(string(out)), "\n"), err
}

// startRegistry starts an empty registry on loopback, and returns its host.
func startRegistry(t testing.TB) string {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// packageObject returns an object of the package manager's API that has only a name.
func (s *scope) packageObject(kind, name string) *object {
	return parse(s, fmt.Sprintf(`{apiVersion: pkg.crossplane.io/v1, kind: %s, metadata: {name: %q}}`, kind, name))
}

// createPackage creates a Function or a Configuration.
func (s *scope) createPackage(kind, name, ref string) *object {
	o := s.packageObject(kind, name)
	set(s, o, "spec.package", ref)
	return s.submit(o)
}

// install has Crossplane's package manager fetch, parse and lint the package, and returns its revision.
func (s *scope) install(name, tag string) *object {
	fn := s.awaitCondition(s.createPackage("Function", name, tag), "Installed", "True")
	revision := s.packageObject("FunctionRevision", text(fn, "status.currentRevision"))
	s.establish(revision)
	s.expect(revision, fields{"status.capabilities": []any{"composition"}})
	return revision
}

// establish gives a FunctionRevision a TLS Secret, as the controller that makes
// its Deployment would, and returns it once it is healthy.
func (s *scope) establish(revision *object) *object {
	name := "tls-" + newToken()
	must(s, s.client.Create(s.Context(), parse(s, `{apiVersion: v1, kind: Secret, metadata: {name: `+name+`, namespace: crossplane-system}, stringData: {tls.crt: unused}}`)))
	s.setStatus(revision, `{tlsServerSecretName: `+name+`}`)
	return s.awaitCondition(revision, "RevisionHealthy", "True")
}

// checkImage checks an image from the registry, and returns the path of its entrypoint.
func checkImage(t *testing.T, image ociv1.Image, machine elf.Machine) string {
	config, err := image.ConfigFile()
	must(t, err)
	if config.Config.User != "65532:65532" {
		t.Errorf("the image runs as %q", config.Config.User)
	}
	manifest, err := image.Manifest()
	must(t, err)
	var roles []string
	for _, l := range manifest.Layers {
		roles = append(roles, l.Annotations["io.crossplane.xpkg"])
	}
	if diff := cmp.Diff([]string{"", "base"}, roles); diff != "" {
		t.Errorf("Crossplane must find its layer without the binary's: -want, +got:\n%s", diff)
	}

	dir := unpack(t, image)
	var kinds []string
	for _, o := range parseAll(t, readFile(t, filepath.Join(dir, "package.yaml"))) {
		kinds = append(kinds, o.GetKind())
	}
	if diff := cmp.Diff([]string{"Function", "CustomResourceDefinition"}, kinds); diff != "" {
		t.Errorf("package.yaml: -want, +got:\n%s", diff)
	}

	path := filepath.Join(dir, config.Config.Entrypoint[0])
	binary, err := elf.NewFile(strings.NewReader(readFile(t, path)))
	must(t, err)
	if binary.Machine != machine {
		t.Errorf("want a binary for %s, got one for %s", machine, binary.Machine)
	}
	for _, section := range []string{".interp", ".dynamic", ".symtab", ".debug_info"} {
		if binary.Section(section) != nil {
			t.Errorf("a static, stripped binary has no section %s", section)
		}
	}
	return path
}

// unpack writes the image's files, which any user must be able to read, in a new folder.
func unpack(t testing.TB, image ociv1.Image) string {
	dir, flat := t.TempDir(), mutate.Extract(image)
	defer flat.Close()
	for archive := tar.NewReader(flat); ; {
		h, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(t, err)
		content, err := io.ReadAll(archive)
		must(t, err)
		others := os.FileMode(h.Mode & 0o7)
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(h.Name)), content, others<<6))
	}
}

// runtimeTarball returns what `docker save` would of an image with only the package's runtime.
func runtimeTarball(t *testing.T, pkg ociv1.Image) string {
	layers, err := pkg.Layers()
	must(t, err)
	image, err := mutate.AppendLayers(empty.Image, layers[0])
	must(t, err)
	path := filepath.Join(t.TempDir(), "runtime.tar")
	must(t, tarball.WriteToFile(path, nil, image))
	return path
}
