# Patches run in the order in which they are written, so the environment can
# carry a value from one resource to a later one within a single reconcile.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: vault
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: Vault
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      environment:
        patches:
        # First: from the XR to the environment.
        - fromFieldPath: spec.region
          toFieldPath: region
      patchSets:
      - name: region
        patches:
        - type: FromEnvironmentFieldPath
          fromFieldPath: region
          toFieldPath: spec.forProvider.region
      resources:
      - name: key
        base:
          apiVersion: cloud.example.org/v1
          kind: Key
        patches:
        - type: PatchSet
          patchSetName: region
        # Second: from the key to the environment, once the key has an id.
        - type: ToEnvironmentFieldPath
          fromFieldPath: status.atProvider.id
          toFieldPath: keyId
      - name: bucket
        base:
          apiVersion: cloud.example.org/v1
          kind: Bucket
        patches:
        - type: PatchSet
          patchSetName: region
        # Third: from the environment to the bucket, which waits until then.
        - type: FromEnvironmentFieldPath
          fromFieldPath: keyId
          toFieldPath: spec.forProvider.keyId
          policy:
            fromFieldPath: Required
