# An XR with a claim, whose XRD lets only some connection details through.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xguardeddatabases.e2e.example.org}
spec:
  group: e2e.example.org
  names: {kind: XGuardedDatabase, plural: xguardeddatabases}
  claimNames: {kind: GuardedDatabase, plural: guardeddatabases}
  connectionSecretKeys: [host, port]
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {size: {type: integer}, engine: {type: string, default: postgres}}
          status:
            type: object
            properties: {host: {type: string}}
---
# A composed kind with a list of each type.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: balancers.e2e.example.org}
spec:
  group: e2e.example.org
  names: {kind: Balancer, plural: balancers}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              hosts: {type: array, items: {type: string}}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, port: {type: integer}, protocol: {type: string, default: TCP}}
