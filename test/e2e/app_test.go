//go:build e2e

package e2e

import "testing"

const appExample = root + "/example/app/"

// testApp runs example/app. The plane has no controller for Deployments or Ingresses, so the test writes their status.
func testApp(t *testing.T, p *plane) {
	s := p.parallel(t)
	s.name = s.create(`{apiVersion: v1, kind: Namespace, metadata: {name: prod}}`).GetName() // The validation is for this one.
	s.publish(parse(t, readFile(t, appExample+"composition.yaml")))
	xr := s.create(readFile(t, appExample+"xr.yaml"))

	made := s.settle(xr, "deployment", "service", "ingress")
	s.expect(made["deployment"], fields{"spec.replicas": int64(2), "spec.template.spec.containers[0].image": "nginx:1.29"})
	s.expect(made["service"], fields{"spec.ports[0].targetPort": int64(80)})
	s.expect(xr, fields{"status.availableReplicas": int64(0), "status.url": "http://shop.example.com"})
	s.awaitCondition(xr, "Ready", "False", "deployment", "ingress")

	const address = `{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}`
	s.setStatus(made["ingress"], address)
	s.reconcile(xr)
	s.awaitCondition(xr, "Ready", "False", "deployment")
	s.setStatus(made["deployment"], `{observedGeneration: 1, replicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}`)
	s.awaitCondition(xr, "Ready", "True")
	s.expect(xr, fields{"status.availableReplicas": int64(2)})
	others := s.resources(xr).except("ingress")

	// The Ingress goes with the host, and comes with another.
	s.patch(xr, `spec: {host: null}`)
	s.awaitGone(made["ingress"])
	s.settle(xr, "deployment", "service")
	s.expect(xr, fields{"status.url": nil})
	s.awaitCondition(xr, "Ready", "True")

	s.patch(xr, `spec: {host: www.example.com}`)
	ingress := s.settle(xr, "deployment", "service", "ingress")["ingress"]
	s.expect(ingress, fields{"spec.rules[0].host": "www.example.com"})
	s.awaitCondition(xr, "Ready", "False", "ingress")
	s.setStatus(ingress, address)
	s.awaitCondition(xr, "Ready", "True")

	s.patch(xr, `spec: {replicas: 1}`)
	s.awaitCondition(xr, "Synced", "False", "web needs at least two replicas in prod")
	s.expectUntouched(others)
}
