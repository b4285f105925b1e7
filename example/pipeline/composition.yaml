# A later step patches what earlier steps have composed, whichever function they use.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: inbox
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: Inbox
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: queue
        base:
          apiVersion: cloud.example.org/v1
          kind: Queue
          spec:
            forProvider:
              replicas: 1
      - name: archive
        base:
          apiVersion: cloud.example.org/v1
          kind: Bucket
  - step: apply-policy
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      # With no base, an entry starts from the resource of the same name.
      - name: queue
        condition: xr.spec.stage == "prod"
        patches:
        - value: 3
          toFieldPath: spec.forProvider.replicas
      # With select, it runs for each resource that matches.
      - name: owner-tag
        select:
          apiVersion: cloud.example.org/v1
        patches:
        - fromFieldPath: spec.owner
          toFieldPath: spec.forProvider.tags.owner
