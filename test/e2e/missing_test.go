//go:build e2e

package e2e

import (
	"errors"
	"testing"
)

// statusReaders has a condition, a loop and a Secret that depend on the status of db. The first two read it through
// the environment, over defaults that would delete their resources. The witness shows what the function last saw.
const statusReaders = `
environment:
  patches:
  - {value: {replicated: false, zones: [a]}, toFieldPath: db}
resources:
- name: db
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {type: ToEnvironmentFieldPath, expression: self.status.atProvider.replicated, toFieldPath: db.replicated}
  - {type: ToEnvironmentFieldPath, expression: self.status.atProvider.zones, toFieldPath: db.zones}
- name: replica
  condition: environment.db.replicated
  base: {apiVersion: e2e.example.org/v1, kind: Thing, spec: {role: replica}}
- name: subnet
  forEach: {in: environment.db.zones}
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {expression: each.value, toFieldPath: spec.zone}
- name: password
  base: {apiVersion: v1, kind: Secret, stringData: {password: changeme}}
  patches:
  - {expression: resources.db.status.atProvider.password, toFieldPath: stringData.password}
- name: token
  condition: resources.db.status.atProvider.replicated
  base: {apiVersion: v1, kind: Secret, stringData: {token: fixed}}
- name: witness
  base: {apiVersion: e2e.example.org/v1, kind: Thing}
  patches:
  - {expression: "resources.?db.?status.?atProvider.hasValue()", toFieldPath: spec.sawStatus}
`

func testVanishedStatus(t *testing.T, p *plane) {
	const atProvider = `{replicated: true, zones: [a, b], password: hunter2}`
	s := p.parallel(t)
	s.compose("App", statusReaders)
	xr := s.createXR("App", `{}`)
	var db *object
	s.awaitThat(xr, func(*object) error {
		if db = s.resources(xr)["db"]; db == nil {
			return errors.New("it has no db")
		}
		return nil
	})
	s.makeReady(db, atProvider)

	readers := s.settle(xr, "db", "witness", "replica", "subnet-a", "subnet-b", "password", "token")
	witness := readers["witness"]
	delete(readers, "db")
	delete(readers, "witness")
	s.expect(witness, fields{"spec.sawStatus": true})
	s.expect(readers["password"], fields{"data.password": encodeSecret("hunter2")})

	s.setStatus(db, `{atProvider: null}`)
	s.await(witness, fields{"spec.sawStatus": false})
	s.reconcile(xr)
	s.awaitCondition(xr, "Synced", "True")
	s.expectUntouched(readers)

	s.makeReady(db, atProvider)
	s.await(witness, fields{"spec.sawStatus": true})
	s.reconcile(xr)
	s.expectUntouched(readers)
}
