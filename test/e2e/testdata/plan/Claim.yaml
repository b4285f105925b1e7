reason: A claim's edit reaches its XR, which it keeps, and a new claim gets one.
start:
  compositions:
    XSiteDatabase:
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: ClusterStore}
        patches:
        - {fromFieldPath: spec.size}
        - {fromFieldPath: spec.region}
        - {fromFieldPath: spec.tier}
        - {fromFieldPath: "metadata.labels[team]"}
        - {fromFieldPath: "metadata.labels[stage]"}
  files:
  - {apiVersion: plan.example.org/v1, kind: SiteDatabase, metadata: {name: shop, labels: {team: shop, stage: test}}, spec: {size: 1, region: eu, tier: gold}}
  - {apiVersion: plan.example.org/v1, kind: SiteDatabase, metadata: {name: blog}, spec: {size: 1}}
change:
  files:
  - {apiVersion: plan.example.org/v1, kind: SiteDatabase, metadata: {name: shop, labels: {team: sales}}, spec: {size: 2}}
  - {apiVersion: plan.example.org/v1, kind: SiteDatabase, metadata: {name: blog}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: SiteDatabase, metadata: {name: wiki}, spec: {size: 3}}
want: [update ClusterStore shop/db, create ClusterStore wiki/db]
