//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// database composes one resource of the kind, with patches in both directions
// and a connection detail of each type.
func database(kind string) string {
	return `
resources:
- name: db
  base:
    apiVersion: e2e.example.org/v1
    kind: ` + kind + `
    spec:
      engine: postgres
      writeConnectionSecretToRef: {name: from-provider, namespace: $NAME}
  patches:
  - fromFieldPath: spec.size
    toFieldPath: spec.storageGB
    transforms: [{type: map, map: {small: 20, large: 500}}]
  - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.host}
  connectionDetails:
  - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
  - {name: host, type: FromFieldPath, fromFieldPath: status.atProvider.host}
  - {name: port, type: FromValue, value: "5432"}
`
}

func encodeSecret(v string) string { return base64.StdEncoding.EncodeToString([]byte(v)) }

// provision plays the provider of the XR's database. It checks what a user sees
// on owner, which is the XR or its claim.
func (s *scope) provision(xr, owner *object, secret string, resources ...string) {
	db := s.awaitResources(xr, resources...)["db"]
	s.expect(db, fields{"spec.engine": "postgres", "spec.storageGB": int64(20)})
	s.awaitCondition(owner, "Ready", "False")

	s.create(`{apiVersion: v1, kind: Secret, metadata: {name: from-provider}, stringData: {password: hunter2}}`)
	s.makeReady(db, `{host: db.example.org}`)
	s.awaitCondition(owner, "Ready", "True")
	s.await(owner, fields{"status.host": "db.example.org"})

	s.await(parse(s, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}}`, secret, s.name)), fields{
		"type": "connection.crossplane.io/v1alpha1",
		"data": fields{"password": encodeSecret("hunter2"), "host": encodeSecret("db.example.org"), "port": encodeSecret("5432")},
	})

	s.patch(owner, `spec: {size: large}`)
	s.await(db, fields{"spec.storageGB": int64(500)})
}

func testNamespacedXR(t *testing.T, p *plane) {
	s := p.parallel(t)
	s.compose("App", database("Thing"))
	xr := s.createXR("App", `{size: small}`)
	s.provision(xr, xr, s.name+"-connection", "db", s.name+"-connection-secret")
}

func testClaim(t *testing.T, p *plane) {
	s := p.parallel(t)
	c := s.composition("XDatabase", database("ClusterThing"))
	set(t, c, "spec.writeConnectionSecretsToNamespace", "crossplane-system")
	s.publish(c)
	claim := s.createXR("Database", `{size: small, writeConnectionSecretToRef: {name: for-claim}}`)

	xr := parse(t, `{apiVersion: e2e.example.org/v1, kind: XDatabase}`)
	xr.SetName(text(s.awaitCondition(claim, "Synced", "True"), "spec.resourceRef.name"))
	s.provision(xr, claim, "for-claim", "db")
}

func testLostSource(t *testing.T, p *plane) {
	s := p.parallel(t)
	s.compose("App", `
resources:
- name: thing
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {fromFieldPath: spec.required, policy: {fromFieldPath: Required}}
  - {fromFieldPath: spec.optional}
  - {fromFieldPath: spec.other}
`)
	xr := s.createXR("App", `{required: a, optional: b, other: c}`)
	thing := s.settle(xr, "thing")["thing"]

	s.patch(xr, `spec: {required: null, optional: null, other: d}`)
	s.reconcile(xr)
	s.expect(thing, fields{"spec": fields{"required": "a", "other": "d"}})
}

// pair composes two resources, the second once the first exists.
const pair = `
resources:
- name: first
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {fromFieldPath: spec.size}
  - {type: ToEnvironmentFieldPath, fromFieldPath: metadata.uid, toFieldPath: first}
- name: second
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {type: FromEnvironmentFieldPath, fromFieldPath: first, toFieldPath: spec.first, policy: {fromFieldPath: Required}}
`

func testBrokenComposition(t *testing.T, p *plane) {
	s := p.parallel(t)
	s.compose("App", pair)
	xr := s.createXR("App", `{size: small}`)
	before := s.settle(xr, "first", "second")

	// Each edit also leaves the second resource out, which would delete it if the edit worked.
	const first = `resources: [{name: first, base: {apiVersion: e2e.example.org/v1, kind: Thing}, patches: [%s]}]`
	for _, broken := range []struct{ input, says string }{
		{`resorces: []`, "resorces"},
		{fmt.Sprintf(first, `{type: FromCompositeFieldPth, fromFieldPath: spec.size}`), "FromCompositeFieldPth"},
		{fmt.Sprintf(first, `{fromFieldPath: spec.size, transforms: [{type: map, map: {huge: 1}}]}`), "huge"},
		{fmt.Sprintf(first, `{fromFieldPath: spec.size.nested}`), "spec.size"},
	} {
		s.edit(xr, broken.input)
		s.awaitCondition(xr, "Synced", "False", broken.says)
		s.expectUntouched(before)
	}

	s.edit(xr, pair)
	s.awaitCondition(xr, "Synced", "True")
	s.expectUntouched(before)
}

func testKilledFunction(t *testing.T, p *plane) {
	s := p.parallel(t)
	fn := s.ownFunction(function(t))
	s.compose("App", pair)
	settled := s.createXR("App", `{size: small}`)
	before := s.settle(settled, "first", "second")

	// The function dies while some XRs are half composed and others not begun.
	var xrs []*object
	calls := int(fn.metric(t, "grpc_server_started_total"))
	for i := range 10 {
		xrs = append(xrs, s.submit(s.newXR("App", fmt.Sprint(s.name, "-", i), `{size: small}`)))
		if i == 5 {
			fn.awaitCalls(t, calls+3)
			fn.kill()
		}
	}
	var half []*object
	for _, xr := range xrs {
		half = slices.AppendSeq(half, maps.Values(s.resources(xr)))
		s.patch(xr, `spec: {size: large}`)
	}
	s.patch(settled, `metadata: {labels: {changed: meanwhile}}`)

	s.serve(function(t), fn.address)
	for _, xr := range xrs {
		made := s.awaitResources(xr, "first", "second")
		s.await(made["first"], fields{"spec.size": "large"})
		s.expect(made["second"], fields{"spec.first": string(made["first"].GetUID())})
		owned := s.selected(apiVersion, "Thing", client.MatchingLabels{"crossplane.io/composite": xr.GetName()})
		if len(owned) != len(made) {
			t.Errorf("%s has %d resources, and refers to %d", xr.GetName(), len(owned), len(made))
		}
	}
	for _, o := range half {
		s.get(o)
	}
	s.reconcile(settled)
	s.expectUntouched(before)
}
