//go:build e2e

package e2e

import (
	"maps"
	"strings"
	"testing"
	"time"
)

const networkExample = root + "/example/network/"

// A network is example/network on a control plane. Its methods are the chapters
// of one life, and each leaves it settled.
type network struct {
	*scope
	xr          *object
	composition string

	// made is what existed at the end of the last chapter.
	made composed
}

func testNetwork(t *testing.T, p *plane) {
	n := &network{scope: p.parallel(t), composition: readFile(t, networkExample+"composition.yaml")}
	n.publish(parse(t, n.composition))
	n.xr = n.create(readFile(t, networkExample+"xr.yaml"))

	n.convergeInOrder()
	n.staySettled()
	n.reorderZones()
	n.addZone()
	n.removeZone()
	n.mistypeCondition()
	n.dropGateways()
}

// provide makes resources ready, each with its own name for an id.
func (n *network) provide(names ...string) {
	for _, name := range names {
		n.makeReady(n.resources(n.xr)[name], `{id: `+name+`}`)
	}
}

// expectChange waits until the XR has gained and lost exactly these resources.
func (n *network) expectChange(gained []string, lost ...string) {
	n.Helper()
	for _, name := range lost {
		n.awaitGone(n.made[name])
		delete(n.made, name)
	}
	n.made = n.settle(n.xr, append(n.made.names(), gained...)...)
}

// except returns the resources, less the named ones.
func (c composed) except(names ...string) composed {
	rest := maps.Clone(c)
	for _, name := range names {
		delete(rest, name)
	}
	return rest
}

func (n *network) convergeInOrder() {
	n.expectChange([]string{"vpc"})
	n.provide("vpc")
	n.expectChange([]string{"subnet-a", "subnet-b"})
	n.expect(n.made["subnet-b"], fields{
		"spec.forProvider": fields{"region": "eu-north-1", "availabilityZone": "eu-north-1b", "cidrBlock": "10.0.1.0/24", "vpcId": "vpc"},
	})

	// One subnet is not enough.
	n.provide("subnet-a")
	n.expectChange(nil)
	n.provide("subnet-b")
	n.expectChange([]string{"nat-a", "nat-b", "db-subnets"})
	n.expect(n.made["nat-b"], fields{"spec.forProvider.subnetId": "subnet-b"})
	n.expect(n.made["db-subnets"], fields{"spec.forProvider.subnetIds": []any{"subnet-a", "subnet-b"}})

	n.provide("nat-a", "nat-b", "db-subnets")
	n.expectChange([]string{"database"})
	n.expect(n.made["database"], fields{"spec.forProvider.subnetGroupName": n.made["db-subnets"].GetName()})
	n.awaitCondition(n.xr, "Ready", "False")

	n.create(`{apiVersion: v1, kind: Secret, metadata: {name: main-database}, stringData: {username: shop, password: hunter2}}`)
	n.makeReady(n.made["database"], `{id: database, address: db.example.org, port: 5432}`)
	n.expectChange([]string{"main-connection-secret"})
	n.expect(n.made["main-connection-secret"], fields{"data.url": encodeSecret("postgres://shop:hunter2@db.example.org:5432")})
	n.awaitCondition(n.xr, "Ready", "True")
	n.expect(n.xr, fields{
		"status.vpcId": "vpc", "status.databaseId": "database",
		"status.subnetIds": []any{"subnet-a", "subnet-b"}, "status.natGatewayIds": []any{"nat-a", "nat-b"},
	})
}

func (n *network) staySettled() {
	n.reconcile(n.xr)
	// Asking for a reconcile writes the XR, so that is watched once it is left alone.
	n.awaitThat(n.xr, func(before *object) error {
		time.Sleep(2 * time.Second)
		return compareFields(n.get(n.xr), fields{"metadata.resourceVersion": before.GetResourceVersion()})
	})
	n.expectUntouched(n.made)
}

func (n *network) reorderZones() {
	n.patch(n.xr, `spec: {zones: [{name: b, block: 1}, {name: a, block: 0}]}`)
	before := n.made
	n.expectChange(nil)
	n.expectUntouched(before)
	n.expect(n.xr, fields{"status.subnetIds": []any{"subnet-a", "subnet-b"}})
}

func (n *network) addZone() {
	n.patch(n.xr, `spec: {zones: [{name: c, block: 2}, {name: b, block: 1}, {name: a, block: 0}]}`)
	before := n.made
	n.expectChange([]string{"subnet-c"})
	// The list of all ids is unknown for now, and must not vanish.
	n.expectUntouched(before)
	n.expect(n.xr, fields{"status.subnetIds": []any{"subnet-a", "subnet-b"}, "status.natGatewayIds": []any{"nat-a", "nat-b"}})

	n.provide("subnet-c")
	n.expectChange([]string{"nat-c"})
	n.provide("nat-c")
	n.expectChange(nil)
	n.expect(n.made["db-subnets"], fields{"spec.forProvider.subnetIds": []any{"subnet-a", "subnet-b", "subnet-c"}})
	n.expect(n.xr, fields{"status.natGatewayIds": []any{"nat-a", "nat-b", "nat-c"}})
	n.expectUntouched(before.except("db-subnets"))
}

func (n *network) removeZone() {
	n.patch(n.xr, `spec: {zones: [{name: c, block: 2}, {name: b, block: 1}]}`)
	others := n.made.except("subnet-a", "nat-a", "db-subnets")
	n.expectChange(nil, "subnet-a", "nat-a")
	n.expect(n.made["db-subnets"], fields{"spec.forProvider.subnetIds": []any{"subnet-b", "subnet-c"}})
	n.expectUntouched(others)
}

func (n *network) mistypeCondition() {
	const condition = "xr.spec.?nat.orValue(false)"
	if !strings.Contains(n.composition, condition) {
		n.Fatalf("the example has no condition %s", condition)
	}
	for _, typo := range []struct{ condition, synced string }{
		{"xr.spec.nta", "True"},     // Unknown.
		{"rx.spec.nat", "False"},    // Does not compile.
		{"xr.spec.region", "False"}, // Not a boolean.
		{condition, "True"},
	} {
		n.republish(n.xr, parse(n, strings.Replace(n.composition, condition, typo.condition, 1)))
		n.awaitCondition(n.xr, "Synced", typo.synced)
		n.expectUntouched(n.made)
	}
}

func (n *network) dropGateways() {
	n.patch(n.xr, `spec: {nat: false}`)
	others := n.made.except("nat-b", "nat-c")
	n.expectChange(nil, "nat-b", "nat-c")
	n.expectUntouched(others)
	n.awaitCondition(n.xr, "Ready", "True")
}
