reason: A new condition deletes a resource of one XR and not of another, and an edit of a third makes one.
start:
  compositions:
    Site:
      resources:
      - &db {name: db, base: {apiVersion: plan.example.org/v1, kind: Store}}
      - {name: backup, base: {apiVersion: plan.example.org/v1, kind: Store}}
      - &replica {name: replica, condition: xr.spec.size > 1, base: {apiVersion: plan.example.org/v1, kind: Store}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {size: 1, backups: true}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: blog}, spec: {size: 1, backups: false}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: wiki}, spec: {size: 1, backups: true}}
change:
  compositions:
    Site:
      resources:
      - *db
      - {name: backup, condition: xr.spec.backups, base: {apiVersion: plan.example.org/v1, kind: Store}}
      - *replica
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: wiki}, spec: {size: 2, backups: true}}
want: [delete Store blog/backup, create Store wiki/replica]
