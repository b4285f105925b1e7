# yaml-language-server: $schema=../../schema/test.schema.json
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: the app becomes ready, and its Ingress follows its host
composition: composition.yaml
xr: xr.yaml
definitions: [xrd.yaml]
steps:
- name: everything is created, with the XRD's defaults
  expect:
    created: [deployment, service, ingress]
    resources:
      deployment:
        fields: {spec.replicas: 2}
      service:
        fields: {spec.ports: [{port: 80, targetPort: 80}]}
    xr: {ready: false}
    noOtherWarnings: true

- name: it is ready once the pods run and the Ingress has an address
  given:
    resources:
      deployment:
        status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2}
      ingress:
        status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
  expect:
    xr:
      ready: true
      fields: {status.availableReplicas: 2, status.url: "http://shop.example.com"}

- name: with no host there is no Ingress
  given:
    xr: {spec: {host: null}}
  expect:
    deleted: [ingress]
    xr: {ready: true, absent: [status.url]}

- name: one replica is not enough in prod
  given:
    xr: {spec: {replicas: 1}}
  expect:
    fatal: web needs at least two replicas in prod
