# yaml-language-server: $schema=../../schema/test.schema.json
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: the bucket waits for the key's id
composition: composition.yaml
xr: xr.yaml
steps:
- name: the key has no id yet
  expect:
    resourceNames: [key]
    environment:
      fields: {region: eu-north-1}
      absent: [keyId]
    results:
    - {severity: Warning, contains: keyId is not set}
    noOtherWarnings: true
    xr: {ready: false}
- name: the id reaches the bucket within one reconcile
  given:
    resources:
      key:
        ready: true
        status:
          atProvider: {id: key-0a1b2c}
  expect:
    created: [bucket]
    resources:
      bucket:
        fields:
          spec.forProvider: {region: eu-north-1, keyId: key-0a1b2c}
    noOtherWarnings: true
- name: the bucket keeps the id when the key loses it
  given:
    resources:
      key:
        status: {atProvider: null}
  expect:
    updated: []
    deleted: []
    results:
    - {severity: Warning, contains: keeps its live value}
