//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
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

// testSwitch swaps the program behind a Function under live XRs.
func testSwitch(t *testing.T, p *plane) {
	t.Parallel()
	for xrKind, composedKind := range map[string]string{"App": "Thing", "XDatabase": "ClusterThing"} {
		t.Run(xrKind, func(t *testing.T) {
			s := p.parallel(t)
			old, revision := s.ownFunction(otherFunction(t))
			s.compose(xrKind, switchInput(t, composedKind))
			xr := s.createXR(xrKind, switchSpec)
			s.converge(xr)
			s.reconcile(xr)
			before := s.resources(xr)
			status := fields{"status.networkID": "network-1", "status.url": "postgres://db-1"}
			s.expect(xr, status)

			fn := s.serve(function(t), newAddress())
			s.route(revision, fn)
			old.kill()
			s.reconcile(xr)
			fn.awaitCalls(t, 1)
			s.awaitCondition(xr, "Synced", "True")

			s.expectUntouched(before)
			after := s.awaitResources(xr, before.names()...)
			t.Logf("resourceVersions: %v before, %v after", before.each("metadata.resourceVersion"), after.each("metadata.resourceVersion"))
			s.expect(xr, status)
			s.awaitCondition(xr, "Ready", "True")

			// The new function is in charge, not merely harmless.
			s.patch(xr, `spec: {size: large}`)
			s.await(before["db"], fields{"spec.storageMB": int64(100000)})
		})
	}
}
