reason: A new XR gets its XRD's defaults and all its resources, those of a nested XR too.
start:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {zones: [a], rules: [{port: 80}]}}, patches: [{fromFieldPath: spec.size}, {fromFieldPath: spec.tier, toFieldPath: spec.tags.tier}]}
      - name: east
        condition: xr.spec.size > 1
        base: {apiVersion: plan.example.org/v1, kind: Wing, metadata: {name: east}, spec: {crossplane: {compositionRef: {name: $NAME-wing}}}}
        patches: [{fromFieldPath: spec.size}]
    Wing:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {size: 1}}
change:
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: blog}, spec: {size: 2}}
want: [create Store blog/db, create Wing blog/east, create Store east/db]
