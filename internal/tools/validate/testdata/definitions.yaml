apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: apps.example.org
spec:
  group: example.org
  names: {kind: App, plural: apps}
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
            required: [region]
            properties:
              region: {type: string}
              note: {type: string}
              size: {type: string, enum: [small, medium, large]}
              tier: {type: string, default: basic}
              count: {type: integer}
              public: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              tags: {type: object, additionalProperties: {type: string}}
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
              ports: {type: array, items: {type: integer}}
              network:
                type: object
                properties:
                  cidr: {type: string}
              zones:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    block: {type: integer}
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              id: {type: string}
              ids: {type: array, items: {type: string}}
              phase: {type: string, default: New}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xolds.example.org
spec:
  group: example.org
  names: {kind: XOld, plural: xolds}
  claimNames: {kind: Old, plural: olds}
  connectionSecretKeys: [user, password]
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: backups.example.org
spec:
  group: example.org
  names: {kind: Backup, plural: backups}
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
            required: [mode, rules]
            x-kubernetes-validations:
            - rule: self.mode != 'remote' || has(self.remote) && has(self.remote.url)
            - rule: has(self.owner)
            oneOf: [{required: [daily]}, {required: [hourly]}]
            properties:
              mode: {type: string}
              owner: {type: string}
              note: {type: string}
              daily: {type: string}
              hourly: {type: string}
              remote: {type: object, properties: {url: {type: string}, user: {type: string}}}
              rules: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, days: {type: integer}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: servers.example.org
spec:
  group: example.org
  names: {kind: Server, plural: servers}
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
            properties:
              region: {type: string}
              cpus: {type: integer}
              class: {type: string, enum: [small, medium]}
              port: {x-kubernetes-int-or-string: true}
              names: {type: array, items: {type: string}}
              tags: {type: object, additionalProperties: {type: string}}
              extras:
                type: array
                x-kubernetes-preserve-unknown-fields: true
                items: {type: object}
              manifest:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  data: {type: string}
          status:
            type: object
            properties:
              id: {type: string}
              up: {type: boolean}
              conditions: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumes.example.org
spec:
  group: example.org
  names: {kind: Volume, plural: volumes}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [forProvider]
            x-kubernetes-validations:
            - {message: spec.forProvider.size is a required parameter, rule: has(self.forProvider.size)}
            properties:
              managementPolicies: {type: array, items: {type: string}}
              initProvider: {type: object, properties: {size: {type: integer}}}
              forProvider:
                type: object
                required: [zone, class]
                properties:
                  zone: {type: string}
                  class: {type: string, default: fast}
                  size: {type: integer}
                  key: {type: object, required: [id], properties: {id: {type: string}, note: {type: string}}}
                  mounts: {type: array, items: {type: object, required: [path], properties: {path: {type: string}, mode: {type: string}}}}
                  serverId: {type: string}
                  serverIdSelector: {type: object, description: Selector for a Server in compute to populate serverId., x-kubernetes-preserve-unknown-fields: true}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: notes.example.org
spec:
  group: example.org
  names: {kind: Note, plural: notes}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {text: {type: string}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: planets.example.org
spec:
  group: example.org
  names: {kind: Planet, plural: planets}
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema: {type: object, properties: {lifecycle: {type: string}}}
