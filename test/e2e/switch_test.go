//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	ociv1 "github.com/google/go-containerregistry/pkg/v1"
)

const switchSpec = `{region: eu-west-1, size: small, memory: 2Gi, cidr: 192.0.2.0/24, zones: [a, b], tags: {team: web, tier: gold}}`

func switchInput(t testing.TB, composedKind string) string {
	return strings.ReplaceAll(readFile(t, "testdata/switch.yaml"), "$KIND", composedKind)
}

// converge plays the provider for XRs of the switch input, until they are ready.
func (s *scope) converge(xrs ...*object) {
	for _, name := range []string{"network", "db"} {
		for _, xr := range xrs {
			var o *object
			s.awaitThat(xr, func(*object) error {
				if o = s.resources(xr)[name]; o == nil {
					return fmt.Errorf("there is no %s yet", name)
				}
				return nil
			})
			s.makeReady(o, `{id: `+name+`-1}`)
		}
	}
	for _, xr := range xrs {
		s.awaitCondition(xr, "Ready", "True")
	}
}

// The names that docs/switching.md uses.
const (
	oldRepository  = "/crossplane-contrib/function-patch-and-transform"
	oldTag         = ":v0.10.8"
	ownName        = "function-patch-and-transform"
	dependencyName = "crossplane-contrib-function-patch-and-transform"
)

// testSwitch follows docs/switching.md. Its tests take turns, because a cluster has
// one Lock, and each starts with none of their packages installed.
func testSwitch(t *testing.T, p *plane) {
	t.Parallel()
	_, err := builtPackages()
	must(t, err)
	other, binaries := otherPackage(t), &imageCache{TB: t, paths: map[ociv1.Hash]string{}}
	digest, err := other.Digest()
	must(t, err)

	for name, tc := range map[string]switchCase{
		"ByHand": {
			reason: "A Function that nothing depends on takes another package.",
			byHand: true, xrKind: "XDatabase", composedKind: "ClusterThing",
			forth: "A Function that you installed", back: "Restore the package",
		},
		"DependsOn": {
			reason:    "An ImageConfig replaces a dependency, whose name and place in the Lock stay.",
			dependsOn: ">=v0.10.0", xrKind: "App", composedKind: "Thing",
			forth: "A dependency", back: "Delete the ImageConfig",
		},
		"Digest": {
			reason:    "An ImageConfig for the whole reference replaces a dependency that is pinned.",
			dependsOn: digest.String(), xrKind: "App", composedKind: "Thing",
			forth: "A dependency with a digest", back: "Delete the ImageConfig",
		},
		"ByHandAndDependsOn": {
			reason: "A Function with a name of its own still satisfies a Configuration.",
			byHand: true, dependsOn: ">=v0.10.0", xrKind: "App", composedKind: "Thing",
			forth: "A dependency", back: "Delete the ImageConfig",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Log(tc.reason)
			g := newGuide(t, p, other, binaries)
			defer g.uninstall()
			tc.run(g)
		})
	}
	t.Run("Troubleshooting", func(t *testing.T) {
		g := newGuide(t, p, other, binaries)
		defer g.uninstall()
		testSwitchMistakes(g)
	})
}

type switchCase struct {
	reason string

	// byHand is whether the user creates the Function. dependsOn is a
	// Configuration's constraint on it, if there is a Configuration.
	byHand    bool
	dependsOn string

	xrKind, composedKind string

	// forth and back are headings of the guide.
	forth, back string
}

func (tc switchCase) run(g *guide) {
	g.functionName = dependencyName
	if tc.byHand {
		g.functionName = ownName
		g.install(ownName, g.registry+oldRepository+oldTag)
	}
	if tc.dependsOn != "" {
		g.installConfiguration(oldRepository, tc.dependsOn)
	}
	g.runPod()
	fn := g.awaitHealthy()
	g.compose(tc.xrKind, switchInput(g, tc.composedKind))
	xr := g.createXR(tc.xrKind, switchSpec)
	defer g.delete(xr)
	g.converge(xr)
	g.reconcile(xr)
	before := g.resources(xr)

	// expectServed checks that the pod has the wanted function, that Crossplane
	// calls it, and that its answers change nothing.
	expectServed := func(wantOther bool) {
		g.Helper()
		if isOther := readFile(g, g.runPod()) == readFile(g, otherFunction(g)); isOther != wantOther {
			g.Fatalf("the pod runs the other function: want %t, got %t", wantOther, isOther)
		}
		g.awaitHealthy()
		g.reconcile(xr)
		// Only the pod can have answered. Another function need not have our metrics.
		g.awaitCondition(xr, "Synced", "True")
		if !wantOther {
			g.pod.awaitCalls(g, 1)
		}
		g.awaitCondition(xr, "Ready", "True")
		g.expect(xr, fields{"status.networkID": "network-1", "status.url": "postgres://db-1"})
		g.awaitResources(xr, before.names()...)
		g.expectUntouched(before)
	}
	named := tc.byHand && tc.dependsOn != ""
	change := func(heading string, wantOther bool) {
		g.Helper()
		if named {
			g.follow("If you named a dependency yourself")
		}
		revision := text(g.get(fn), "status.currentRevision")
		g.follow(heading)
		g.awaitNewRevision(fn, revision)
		expectServed(wantOther)
		if named {
			g.shell("kubectl delete -f placeholder.yaml")
			g.awaitHealthy()
		}
		g.get(fn) // It is the same object still.
	}

	listed := g.follow("3. Find out how the Function is installed")
	if got := strings.Contains(listed, "\n"+g.registry+oldRepository+" "+tc.dependsOn); got != (tc.dependsOn != "") {
		g.Errorf("step 3 must list the package if it is a dependency, and only then:\n%s", listed)
	}
	change(tc.forth, false)
	g.follow("5. Check the result")
	change(tc.back, true)
	if named {
		return // A new cluster has no change of revision to guard.
	}

	// A new cluster has the guide's manifest before it has any package.
	// It must not ask for a later release of the other function.
	g.uninstall()
	g.push(g.registry+oldRepository+":v0.11.0", g.other)
	if tc.byHand {
		g.shell("kubectl apply -f function.yaml")
	} else {
		g.shell("kubectl apply -f imageconfig.yaml")
		g.installConfiguration(oldRepository, tc.dependsOn)
	}
	expectServed(false)
	fn = g.awaitHealthy()
	change(tc.back, true)
}

// testSwitchMistakes makes each mistake of the guide's table, and undoes it.
func testSwitchMistakes(g *guide) {
	const newRepository = "/platform/function-patchwork"
	old, ours := g.registry+oldRepository+oldTag, g.registry+newRepository+":v0.1.0"
	g.push(ours, g.other) // No pod runs it, so only its name matters.
	g.functionName = dependencyName
	g.installConfiguration(oldRepository, ">=v0.10.0")
	g.runPod()
	fn := g.awaitHealthy()

	g.Log("An ImageConfig whose repository lacks the tag")
	g.shell("kubectl apply -f " + g.save("A dependency")[0])
	revision := text(g.awaitCondition(fn, "Healthy", "False", "cannot resolve", "to digest"), "status.currentRevision")
	g.expect(g.packageObject("FunctionRevision", revision), fields{"spec.desiredState": "Active", "status.endpoint": g.service})
	g.follow("Delete the ImageConfig")
	g.awaitHealthy()

	g.Log("Two Functions with one package")
	second := g.createPackage("Function", ownName, old)
	g.awaitCondition(g.lock(), "Resolved", "False", "already exists")
	g.awaitCondition(g.configuration, "Healthy", "False", "already exists")
	g.delete(second)
	g.awaitGone(second)
	g.awaitHealthy()

	g.Log("Another package for a dependency")
	g.patch(fn, `spec: {package: "`+ours+`"}`)
	g.awaitCondition(g.configuration, "Healthy", "False", "missing dependencies")
	g.patch(g.configuration, `spec: {skipDependencyResolution: true}`)
	g.awaitCondition(g.configuration, "Healthy", "True")

	g.Log("Another package in dependsOn")
	g.uninstall()
	g.installConfiguration(newRepository, ">=v0.1.0")
	g.awaitCondition(g.packageObject("Function", "platform-function-patchwork"), "Installed", "True")
	g.submit(g.composition("App", switchInput(g, "Thing")))
	xr := g.createXR("App", switchSpec)
	defer g.delete(xr)
	g.awaitCondition(xr, "Synced", "False", dependencyName, "cannot find an active FunctionRevision")
}
