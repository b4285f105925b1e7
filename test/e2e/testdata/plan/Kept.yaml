reason: A protected resource outlasts its condition and its entry, and to protect one is an update.
start:
  compositions:
    Site:
      resources:
      - &backup {name: backup, condition: xr.spec.backups, lifecycle: {delete: Skip}, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {rules: [{port: 80}], listeners: [{name: web}]}}}
      - {name: archive, lifecycle: {delete: Skip}, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, zones: [a]}}}
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store}}
      - {name: cache, base: {apiVersion: plan.example.org/v1, kind: Store}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {backups: true}}
change:
  compositions:
    Site:
      resources:
      - *backup
      - {name: db, lifecycle: {delete: Skip}, base: {apiVersion: plan.example.org/v1, kind: Store}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {backups: false}}
want: [update Store shop/db, delete Store shop/cache]
kept: [shop/archive, shop/backup]
