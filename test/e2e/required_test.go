//go:build e2e

package e2e

import "testing"

func testRequiredResource(t *testing.T, p *plane) {
	s := p.parallel(t)
	for _, tier := range []string{"gold", "silver"} {
		s.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ` + tier + `, labels: {tier: ` + tier + `}}, data: {size: for-` + tier + `}}`)
	}
	s.compose("App", `
requiredResources:
- {name: byName, apiVersion: v1, kind: ConfigMap, nameExpression: xr.spec.tier, namespaceExpression: xr.metadata.namespace}
- {name: byLabels, apiVersion: v1, kind: ConfigMap, labelsExpression: '{"tier": xr.spec.tier}', namespaceExpression: xr.metadata.namespace}
resources:
- name: thing
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {expression: "required.byName[0].data.size", toFieldPath: spec.size}
  - {expression: "required.byLabels.map(c, c.metadata.name)", toFieldPath: spec.found}
`)
	xr := s.createXR("App", `{tier: gold}`)
	thing := s.awaitResources(xr, "thing")["thing"]
	s.expect(thing, fields{"spec.size": "for-gold", "spec.found": []any{"gold"}})

	// Crossplane replays the last answers, which are to the old selectors.
	s.patch(xr, `spec: {tier: silver}`)
	s.await(thing, fields{"spec.size": "for-silver", "spec.found": []any{"silver"}})
	settled := s.settle(xr, "thing")
	s.reconcile(xr)
	s.expectUntouched(settled)

	// With nothing found the size is unknown, and the live one stays.
	s.patch(xr, `spec: {tier: bronze}`)
	s.await(thing, fields{"spec.size": "for-silver", "spec.found": []any{}})
}
