reason: A loop's resources come and go with its items, and those that stay get their new places.
start:
  compositions:
    Site:
      resources:
      - name: zone
        forEach: {in: xr.spec.zones}
        base: {apiVersion: plan.example.org/v1, kind: Store}
        patches: [{expression: each.key, toFieldPath: spec.region}, {expression: each.index, toFieldPath: spec.size}]
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {zones: [a, b, c]}}
change:
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {zones: [b, d, c]}}
want: [delete Store shop/zone-a, update Store shop/zone-b, create Store shop/zone-d]
