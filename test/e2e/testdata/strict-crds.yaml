# Composed kinds with rules: a Split has a status subresource, and a Whole has none.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: splits.e2e.example.org}
spec:
  group: e2e.example.org
  names: {kind: Split, plural: splits}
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
              canary: {type: string}
              count: {type: integer, maximum: 10}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              region:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf}]
              owner:
                type: object
                required: [team]
                properties: {team: {type: string}, room: {type: string}}
          status:
            type: object
            properties: {count: {type: integer, maximum: 10}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: wholes.e2e.example.org}
spec:
  group: e2e.example.org
  names: {kind: Whole, plural: wholes}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {canary: {type: string}}
          status:
            type: object
            properties: {count: {type: integer, maximum: 10}}
