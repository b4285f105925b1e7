apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: apps.example.org}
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
            properties:
              size: {type: integer, maximum: 100}
              cache: {type: boolean}
              queues: {type: array, items: {type: string}}
          status:
            type: object
            properties:
              vpc: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: App}
  mode: Pipeline
  pipeline:
  - step: environment
    functionRef: {name: function-environment-configs}
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      spec:
        environmentConfigs: [{ref: {name: site}}]
  - step: compose
    functionRef: {name: function-patchwork}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      requiredResources:
      - {name: admin, apiVersion: v1, kind: Secret, nameExpression: "'admin'", namespaceExpression: "'system'"}
      resources:
      - name: net
        base: {apiVersion: example.org/v1, kind: Net, spec: {cidr: 10.0.0.0/16}}
        patches:
        - {type: ToCompositeFieldPath, fromFieldPath: status.vpc}
      - name: bucket
        base:
          apiVersion: cloud.example.org/v1
          kind: Bucket
          spec: {versioning: false, acl: private, rules: [{days: 7, prefix: logs}]}
        patches:
        - {type: FromEnvironmentFieldPath, fromFieldPath: region, toFieldPath: spec.region}
        - {fromFieldPath: metadata.labels, toFieldPath: spec.tags}
      - name: db
        base: {apiVersion: cloud.example.org/v1, kind: Instance, spec: {writeConnectionSecretToRef: {name: db}}}
        patches:
        - {fromFieldPath: spec.size}
        - {fromFieldPath: status.vpc, toFieldPath: spec.vpc}
      - name: user
        template: {apiVersion: cloud.example.org/v1, kind: User}
        patches:
        - {expression: "required.admin[0].data.password.lowerAscii()", toFieldPath: spec.login}
      - name: url
        template: {apiVersion: v1, kind: Secret, stringData: {url: "db://${secrets.db.password}"}}
      - name: cache
        condition: xr.spec.?cache.orValue(false)
        base: {apiVersion: cloud.example.org/v1, kind: Cache}
      - name: queue
        forEach: {in: "xr.spec.?queues.orValue([])"}
        base: {apiVersion: cloud.example.org/v1, kind: Queue}
      - name: backups
        lifecycle: {delete: Skip}
        base: {apiVersion: cloud.example.org/v1, kind: Vault}
---
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: nets.example.org}
spec:
  group: example.org
  names: {kind: Net, plural: nets}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {cidr: {type: string}}}
          status: {type: object, properties: {vpc: {type: string}}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: net}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: Net}
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef: {name: function-patchwork}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: vpc
        base: {apiVersion: cloud.example.org/v1, kind: VPC}
        patches:
        - {fromFieldPath: spec.cidr}
        - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.vpc}
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: site}
data: {region: north}
---
apiVersion: v1
kind: Secret
metadata: {name: admin, namespace: system}
data: {password: YmF0dGVyeS1zdGFwbGU=}
---
apiVersion: example.org/v1
kind: App
metadata: {name: checkout, namespace: shop, labels: {team: pay}}
spec: {size: 10, cache: true, queues: [in, out]}
---
apiVersion: example.org/v1
kind: App
metadata: {name: search, namespace: web}
spec: {size: 20}
