package apiserver

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// BenchmarkWrite validates and applies a managed resource that Crossplane and a provider have written to.
func BenchmarkWrite(b *testing.B) {
	const (
		labels = "labels: {crossplane.io/composite: shop, team: a, env: prod}, generateName: shop-, " +
			"ownerReferences: [{apiVersion: example.org/v1, kind: Database, name: shop, uid: 5c1d, controller: true, blockOwnerDeletion: true}]"
		ours   = "region: eu-west-1, class: large, engine: postgres, engineVersion: '16', username: admin, encrypted: true, logs: [audit, slow], "
		theirs = "size: 20, public: false, storageType: gp3, window: 'sun:03:00', retention: 7, groups: [a, b], tags: {team: a, env: prod, crossplane-kind: instance, crossplane-name: o}"
		status = "status: {atProvider: {arn: x, " + ours + theirs + "}, conditions: [" +
			"{type: Ready, status: 'True', reason: Available, lastTransitionTime: '2026-01-01T00:00:00Z'}, {type: Synced, status: 'True', reason: ReconcileSuccess, lastTransitionTime: '2026-01-01T00:00:00Z'}]}"
	)
	desired := func(fields string) *unstructured.Unstructured {
		return object(b, instance, "metadata: {annotations: {crossplane.io/composition-resource-name: db}, "+labels+"}, "+
			"spec: {providerConfigRef: {name: default}, forProvider: {"+ours+"groups: [a], tags: {team: a, env: prod}, "+fields+"}}")
	}
	with, bare := servers(b)
	live, err := with.Apply(&unstructured.Unstructured{}, desired("size: 20"), "crossplane")
	if err == nil {
		live, err = with.Update(live, object(b, instance, "metadata: {annotations: {crossplane.io/composition-resource-name: db, crossplane.io/external-name: x}, finalizers: [provider], "+labels+"}, "+
			"spec: {deletionPolicy: Delete, managementPolicies: ['*'], providerConfigRef: {name: default}, forProvider: {"+ours+theirs+"}}, "+status), "provider")
	}
	if err != nil {
		b.Fatal(err)
	}
	for _, change := range [][2]string{{"Same", "size: 20"}, {"Changed", "size: 30"}, {"Dropped", ""}} {
		for name, s := range map[string]*Server{"CRD": with, "NoCRD": bare} {
			applied := desired(change[1])
			b.Run(change[0]+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if h, _ := s.Handler(applied.GroupVersionKind()); h != nil {
						if problems, err := h.Validate(b.Context(), Write{Applied: applied, Live: live, Manager: "crossplane"}); err != nil || len(problems) > 0 {
							b.Fatal(problems, err)
						}
					}
					if _, err := s.Apply(live, applied, "crossplane"); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
