apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: storage
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: Storage
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
      - name: bucket
        base:
          apiVersion: cloud.example.org/v1
          kind: Bucket
          spec:
            forProvider:
              tags:
                managed-by: crossplane
        patches:
        - fromFieldPath: spec.location
          toFieldPath: spec.forProvider.region
          transforms:
          - type: map
            map:
              EU: eu-north-1
              US: us-east-2
        - fromFieldPath: spec.retentionDays
          toFieldPath: spec.forProvider.retention
          transforms:
          - type: string
            string:
              type: Format
              fmt: "%dd"
        - fromFieldPath: spec.tags
          toFieldPath: spec.forProvider.tags
          policy:
            toFieldPath: MergeObjects
        - type: ToCompositeFieldPath
          fromFieldPath: status.atProvider.url
          toFieldPath: status.url
