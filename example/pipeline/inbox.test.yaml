# yaml-language-server: $schema=../../schema/test.schema.json
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: the second step patches what the first has made
composition: composition.yaml
xr: xr.yaml
steps:
- name: prod has three replicas, and every resource has an owner
  expect:
    golden: prod.golden.yaml
- name: other stages keep the base's single replica
  given:
    xr:
      spec: {stage: dev}
  expect:
    updated: [queue]
    resources:
      queue:
        fields:
          spec.forProvider.replicas: 1
          spec.forProvider.tags.owner: checkout
