apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.org
spec:
  group: example.org
  names: {kind: Widget, plural: widgets}
  scope: Cluster
  versions:
  - name: split # Has a status subresource.
    served: true
    storage: true
    subresources: {status: {}}
    schema: &schema
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - rule: '!has(self.status) || !has(self.status.used) || self.status.used <= self.spec.size'
          message: used exceeds size
        properties:
          spec:
            type: object
            required: [size]
            properties:
              size: {type: integer}
              tier: {type: string, default: basic, enum: [basic, gold]}
              note: {type: string}
              region:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf, message: region is immutable}]
              tags: {type: object, additionalProperties: {type: string, maxLength: 3}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              manifest: &embedded {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              manifests: {type: array, items: {type: object, additionalProperties: *embedded}}
              port: {x-kubernetes-int-or-string: true}
            x-kubernetes-validations:
            - rule: '!has(oldSelf.region) || has(self.region)'
              message: region cannot be removed
          status:
            type: object
            properties:
              id: {type: string}
              phase: {type: string, enum: [Up, Down]}
              used: {type: integer}
              serial:
                type: integer
                x-kubernetes-validations: [{rule: self >= oldSelf, message: serial cannot fall}]
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    port: {type: integer}
              numbers:
                type: array
                maxItems: 1000
                items: {type: integer}
                x-kubernetes-validations: [{rule: 'self.all(a, self.all(b, a + b >= 0))'}]
  - name: whole # Has none.
    served: true
    storage: false
    schema: *schema
