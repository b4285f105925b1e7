//go:build e2e

package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	ociv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	ocitypes "github.com/google/go-containerregistry/pkg/v1/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A guide follows docs/switching.md with Crossplane's package manager, and a
// registry of its own in place of registry.example.com.
type guide struct {
	*scope

	// text is the page, and dir is where its commands run.
	text, dir string

	registry string
	other    ociv1.Image
	binaries *imageCache

	// configuration is the installed Configuration, or nil.
	configuration *object

	// pod is the one process that serves the Function. Revisions share the address of its service.
	pod     *server
	service string
}

func newGuide(t *testing.T, p *plane, other ociv1.Image, binaries *imageCache) *guide {
	g := &guide{scope: p.scope(t), dir: t.TempDir(), registry: startRegistry(t), other: other, binaries: binaries, service: newAddress()}
	digest, err := other.Digest()
	must(t, err)
	g.text = strings.NewReplacer("registry.example.com", g.registry, "sha256:DIGEST", digest.String()).Replace(readFile(t, root+"/docs/switching.md"))
	must(t, os.Symlink(filepath.Join(scratch, "dist"), filepath.Join(g.dir, "dist")))
	g.push(g.registry+oldRepository+oldTag, other)
	return g
}

// section returns the text between the heading and the next one.
func (g *guide) section(heading string) string {
	g.Helper()
	_, rest, found := strings.Cut(g.text, "# "+heading+"\n")
	if !found {
		g.Fatalf("the guide has no section %q", heading)
	}
	section, _, _ := strings.Cut(rest, "\n#")
	return section
}

// save writes a section's manifests, and returns the files' names.
func (g *guide) save(heading string) (names []string) {
	g.Helper()
	for _, m := range regexp.MustCompile("(?s)```yaml title=\"(.*?)\"\n(.*?)```").FindAllStringSubmatch(g.section(heading), -1) {
		must(g, os.WriteFile(filepath.Join(g.dir, m[1]), []byte(m[2]), 0o600))
		names = append(names, m[1])
	}
	return names
}

// follow saves a section's manifests, runs its commands, and returns their output.
func (g *guide) follow(heading string) string {
	g.Helper()
	g.save(heading)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(g.section(heading), -1)
	if len(blocks) != 1 {
		g.Fatalf("want one block of commands under %q, got %d", heading, len(blocks))
	}
	return g.shell(blocks[0][1])
}

func (g *guide) shell(script string) string {
	g.Helper()
	// Crossplane's environment has the kubeconfig.
	cmd := command(g.Context(), append([]string{"PATH=" + tool("")}, g.core.Env...), "bash", "-ec", script)
	cmd.Dir = g.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		g.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

// otherPackage returns a package of the function to switch from.
func otherPackage(t testing.TB) ociv1.Image {
	const meta = `{apiVersion: meta.pkg.crossplane.io/v1, kind: Function, metadata: {name: ` + ownName + `}, spec: {capabilities: [composition]}}`
	image, err := mutate.Append(packageImage(t, meta), mutate.Addendum{Layer: fileLayer(t, "function", readFile(t, otherFunction(t)))})
	must(t, err)
	return image
}

// packageImage returns a package that has the metadata and no runtime.
func packageImage(t testing.TB, meta string) ociv1.Image {
	image, err := mutate.Append(empty.Image, mutate.Addendum{
		Layer:       fileLayer(t, "package.yaml", "---\n"+meta),
		Annotations: map[string]string{"io.crossplane.xpkg": "base"},
	})
	must(t, err)
	return image
}

// fileLayer returns a layer of one file, uncompressed to save time.
func fileLayer(t testing.TB, name, content string) ociv1.Layer {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, w.AddFS(fstest.MapFS{name: {Data: []byte(content), Mode: 0o755}}))
	must(t, w.Close())
	return static.NewLayer(archive.Bytes(), ocitypes.DockerUncompressedLayer)
}

func (g *guide) reference(s string) name.Reference {
	ref, err := name.ParseReference(s, name.StrictValidation)
	must(g, err)
	return ref
}

func (g *guide) push(ref string, image ociv1.Image) {
	must(g, remote.Write(g.reference(ref), image))
}

// installConfiguration installs a Configuration that depends on a Function.
func (g *guide) installConfiguration(repository, version string) {
	ref := g.registry + "/platform/configuration:v1.0." + newToken()
	g.push(ref, packageImage(g, fmt.Sprintf(`
apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata: {name: platform}
spec:
  dependsOn: [{function: %q, version: %q}]
`, g.registry+repository, version)))
	g.configuration = g.createPackage("Configuration", "platform", ref)
}

// An imageCache unpacks each image once, as a node does, for as long as its test runs.
type imageCache struct {
	testing.TB
	paths map[ociv1.Hash]string
}

// get returns the path of the image's binary.
func (c *imageCache) get(image ociv1.Image) string {
	digest, err := image.Digest()
	must(c, err)
	if c.paths[digest] == "" {
		c.paths[digest] = filepath.Join(unpack(c, image), "function")
	}
	return c.paths[digest]
}

// runPod does the work of Crossplane's Deployment and the kubelet: it pulls the image
// that the current revision resolved, and runs the binary, whose path it returns.
func (g *guide) runPod() string {
	g.Helper()
	fn := g.awaitCondition(g.packageObject("Function", g.functionName), "Installed", "True")
	revision := g.establish(g.packageObject("FunctionRevision", text(fn, "status.currentRevision")))
	revision = g.await(revision, fields{"status.resolvedImage": text(fn, "status.resolvedPackage")})
	image, err := remote.Image(g.reference(text(revision, "status.resolvedImage")), remote.WithPlatform(ociv1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(g, err)
	binary := g.binaries.get(image)
	if g.pod != nil {
		g.pod.kill()
	}
	g.pod = g.serve(binary, g.service)

	status := fmt.Sprintf(`
apiVersion: pkg.crossplane.io/v1
kind: FunctionRevision
status:
  endpoint: %q
  conditions: [{type: RuntimeHealthy, status: "True", reason: HealthyPackageRevision, lastTransitionTime: "2026-01-01T00:00:00Z"}]
`, g.service)
	force := &client.SubResourcePatchOptions{PatchOptions: client.PatchOptions{Force: new(true)}}
	must(g, g.client.Status().Patch(g.Context(), revision, client.RawPatch(types.ApplyPatchType, []byte(status)), force))
	return binary
}

func (g *guide) lock() *object {
	return parse(g, `{apiVersion: pkg.crossplane.io/v1beta1, kind: Lock, metadata: {name: lock}}`)
}

// locked returns the names of the Lock's revisions that come from the guide's registry.
func (g *guide) locked() (names []string) {
	for _, p := range list(g.get(g.lock()), "packages") {
		if strings.HasPrefix(text(p, "source"), g.registry+"/") {
			names = append(names, text(p, "name"))
		}
	}
	slices.Sort(names)
	return names
}

// awaitNewRevision waits until another revision of the Function has taken the place of the old one in the Lock.
func (g *guide) awaitNewRevision(fn *object, old string) {
	g.Helper()
	g.awaitThat(fn, func(now *object) error {
		if locked := g.locked(); slices.Contains(locked, old) || !slices.Contains(locked, text(now, "status.currentRevision")) {
			return fmt.Errorf("want a revision in place of %s, but the Lock has %q", old, locked)
		}
		return nil
	})
}

// awaitHealthy waits until the Function and the Configuration are healthy, and
// the Lock is resolved and has no other package of the guide's. It returns the Function.
func (g *guide) awaitHealthy() *object {
	g.Helper()
	fn := g.awaitCondition(g.packageObject("Function", g.functionName), "Healthy", "True")
	want := []string{text(fn, "status.currentRevision")}
	if g.configuration != nil {
		want = append(want, text(g.awaitCondition(g.configuration, "Healthy", "True"), "status.currentRevision"))
	}
	g.awaitCondition(g.lock(), "Resolved", "True")
	if diff := cmp.Diff(want, g.locked()); diff != "" {
		g.Fatalf("the Lock's revisions: -want, +got:\n%s", diff)
	}
	return fn
}

// uninstall removes the guide's packages, their revisions and its ImageConfig.
func (g *guide) uninstall() {
	// The Configuration goes first, or Crossplane would install its dependency again.
	for _, kind := range []string{"Configuration", "Function"} {
		for _, o := range g.selected("pkg.crossplane.io/v1", kind, client.MatchingLabels{}) {
			if strings.HasPrefix(text(&o, "spec.package"), g.registry+"/") {
				g.delete(&o, client.PropagationPolicy(metav1.DeletePropagationForeground))
				g.awaitGone(&o)
			}
		}
	}
	config := parse(g, `{apiVersion: pkg.crossplane.io/v1beta1, kind: ImageConfig, metadata: {name: function-patchwork}}`)
	must(g, client.IgnoreNotFound(g.client.Delete(g.Context(), config)))
	g.configuration = nil
}
