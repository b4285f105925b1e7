apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: sites.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: Site, plural: sites}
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
            properties:
              size: {type: integer}
              region: {type: string}
              tier: {type: string, default: standard}
              backups: {type: boolean}
              zones: {type: array, items: {type: string}}
              tags: {type: object, additionalProperties: {type: string}}
          status:
            type: object
            properties: {size: {type: integer}}
---
# An XR to nest in a Site.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: wings.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: Wing, plural: wings}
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
            properties:
              size: {type: integer}
          status:
            type: object
            properties: {size: {type: integer}}
---
# An XR for the one scenario that edits an XRD.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: tuneds.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: Tuned, plural: tuneds}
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
            properties:
              size: {type: integer}
              region: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xsitedatabases.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: XSiteDatabase, plural: xsitedatabases}
  claimNames: {kind: SiteDatabase, plural: sitedatabases}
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
            properties: {size: {type: integer}, region: {type: string}, tier: {type: string, default: standard}}
---
# A managed resource with a list of each type, and defaults in and out of them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: stores.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: Store, plural: stores}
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
              size: {type: integer}
              region: {type: string}
              keyId: {type: string}
              peer: {type: string}
              tier: {type: string, default: standard}
              tags: {type: object, additionalProperties: {type: string}}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              rules:
                type: array
                items:
                  type: object
                  properties: {port: {type: integer}, protocol: {type: string, default: TCP}}
              listeners:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, port: {type: integer}, id: {type: string}, protocol: {type: string, default: TCP}}
              writeConnectionSecretToRef: {type: object, properties: {name: {type: string}}}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clusterstores.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: ClusterStore, plural: clusterstores}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.plan.example.org}
spec:
  group: plan.example.org
  names: {kind: Queue, plural: queues}
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer}, region: {type: string}}}
  - name: v1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {size: {type: integer}, region: {type: string}}}
