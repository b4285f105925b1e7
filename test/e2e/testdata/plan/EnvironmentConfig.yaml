reason: An EnvironmentConfig changes the XRs that require it, and no others.
start:
  compositions:
    Site:
      requiredResources:
      - name: config
        apiVersion: apiextensions.crossplane.io/v1beta1
        kind: EnvironmentConfig
        nameExpression: "'$NAME-' + xr.spec.region"
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: Store}
        patches:
        - {expression: "required.config[0].data.size", toFieldPath: spec.size}
        - {expression: "required.config[0].data.tags", toFieldPath: spec.tags}
  files:
  - {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: $NAME-eu}, data: {size: 1, tags: {team: shop, stage: test}}}
  - {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: $NAME-us}, data: {size: 1, tags: {team: shop}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {region: eu}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: blog}, spec: {region: us}}
change:
  files:
  - {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: $NAME-eu}, data: {size: 2, tags: {team: shop}}}
want: [update Store shop/db]
