# yaml-language-server: $schema=../schema/test.schema.json
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: a bucket is made, and its URL comes back
composition: composition.yaml
xr: xr.yaml
definitions: [xrd.yaml]
steps:
- name: the XR is new
  expect:
    created: [bucket]
    resources:
      bucket:
        fields:
          spec.forProvider.region: eu-north-1
          spec.forProvider.retention: 30d
          spec.forProvider.tags: {managed-by: crossplane, team: checkout}
    xr:
      ready: false
      absent: [status.url]
- name: the provider has created the bucket
  given:
    resources:
      bucket:
        ready: true
        status:
          atProvider: {url: "https://photos.storage.example.com"}
  expect:
    xr:
      ready: true
      fields:
        status.url: https://photos.storage.example.com
- name: the XRD's default replaces a retention that is removed
  given:
    xr:
      spec: {retentionDays: null}
  expect:
    updated: [bucket]
    resources:
      bucket:
        fields:
          spec.forProvider.retention: 7d
---
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: an unknown location makes nothing
composition: composition.yaml
xr:
  apiVersion: example.org/v1
  kind: Storage
  metadata: {name: photos, namespace: shop}
  spec: {location: Mars}
steps:
- expect:
    fatal: Mars
    resourceNames: []
