reason: A new default in an XRD reaches the XRs that lack the field.
start:
  compositions:
    Tuned:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{fromFieldPath: spec.size}, {fromFieldPath: spec.region}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Tuned, metadata: {name: shop}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: Tuned, metadata: {name: blog}, spec: {size: 1, region: us}}
change:
  files:
  - apiVersion: apiextensions.crossplane.io/v2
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
                  region: {type: string, default: eu}
want: [update Store shop/db]
