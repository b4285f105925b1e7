reason: The Composition of a nested XR changes its resources, and by its status those of its parent.
start:
  compositions:
    Site:
      resources:
      - name: east
        base: {apiVersion: plan.example.org/v1, kind: Wing, metadata: {name: east}, spec: {crossplane: {compositionRef: {name: $NAME-wing}}}}
      - {name: meter, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{expression: resources.east.status.size, toFieldPath: spec.size}]}
    Wing:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}, patches: &up [{type: ToCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: status.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Wing:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2}}, patches: *up}
      - {name: cache, base: {apiVersion: plan.example.org/v1, kind: Store}}
want: [update Store east/db, create Store east/cache, update Store shop/meter]
