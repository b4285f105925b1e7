# An XR whose status has a rule of each sort.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: stricts.e2e.example.org}
spec:
  group: e2e.example.org
  names: {kind: Strict, plural: stricts}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            properties:
              canary: {type: string}
              count: {type: integer, maximum: 10}
              phase: {type: string, enum: [Up, Down]}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, port: {type: integer}}
              range:
                type: object
                properties: {min: {type: integer}, max: {type: integer}}
                x-kubernetes-validations: [{rule: self.min <= self.max}]
              epoch:
                type: integer
                x-kubernetes-validations: [{rule: self >= oldSelf}]
