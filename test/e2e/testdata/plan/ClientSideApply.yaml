reason: A field that a file drops goes, or gets its default, and one that was set by hand stays.
start:
  compositions:
    Site:
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: Store}
        patches:
        - {fromFieldPath: spec.size}
        - {fromFieldPath: spec.region}
        - {fromFieldPath: spec.tags}
        - {fromFieldPath: spec.tier, toFieldPath: spec.peer}
      - name: labelled
        base: {apiVersion: plan.example.org/v1, kind: Store}
        patches: [{fromFieldPath: metadata.labels}, {fromFieldPath: metadata.annotations}]
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop, labels: {team: shop, stage: test}}, spec: {size: 1, region: eu, tier: gold, tags: {team: shop, stage: test}}}
  - &same {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: blog, labels: {team: blog}}, spec: {size: 1}}
edits:
  shop: [{op: add, path: /spec/tags/by, value: hand}]
change:
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop, labels: {team: shop}}, spec: {size: 1, tags: {team: shop}}}
  - *same
want: [update Store shop/db, update Store shop/labelled]
