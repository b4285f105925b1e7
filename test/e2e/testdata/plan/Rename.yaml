reason: A renamed entry's resource is deleted and made again, unless resourceName keeps its name. What reads the new one changes too.
start:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
      - {name: cache, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2}}}
      - {name: client, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{expression: resources.db.metadata.uid, toFieldPath: spec.peer}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Site:
      resources:
      - {name: database, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, rules: [{port: 80}]}}}
      - {name: memory, resourceName: cache, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2}}}
      - {name: client, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{expression: resources.database.metadata.uid, toFieldPath: spec.peer}]}
want: [delete Store shop/db, create Store shop/database, update Store shop/client]
