reason: A change goes down into a nested XR and comes up in its status, and one that is deleted takes its resources along.
start:
  compositions:
    Site:
      resources:
      - name: east
        base: {apiVersion: plan.example.org/v1, kind: Wing, metadata: {name: east}, spec: {crossplane: {compositionRef: {name: $NAME-wing}}}}
        patches: [{fromFieldPath: spec.size}]
      - name: west
        condition: xr.spec.backups
        base: {apiVersion: plan.example.org/v1, kind: Wing, metadata: {name: west}, spec: {crossplane: {compositionRef: {name: $NAME-wing}}}}
        patches: [{fromFieldPath: spec.size}]
      - {name: meter, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{expression: resources.east.status.size, toFieldPath: spec.size}]}
    Wing:
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: Store}
        patches: [{fromFieldPath: spec.size}, {type: ToCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: status.size}]
      - {name: cache, base: {apiVersion: plan.example.org/v1, kind: Store}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {size: 1, backups: true}}
change:
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {size: 2, backups: false}}
want:
- update Wing shop/east
- update Store east/db
- update Store shop/meter
- delete Wing shop/west
- delete Store west/db
- delete Store west/cache
blind:
- without: stores
  says: Store
  unknown: [east/db, east/cache, shop/meter, west/db, west/cache]
