reason: A paused XR changes nothing, until its file resumes it.
start:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: eu}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: running}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: paused}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: resumed}, spec: {size: 1}}
edits:
  paused: &pause [{op: add, path: /metadata/annotations/crossplane.io~1paused, value: "true"}]
  resumed: *pause
change:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: us}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: paused}, spec: {size: 2}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: resumed, annotations: {crossplane.io/paused: "false"}}, spec: {size: 1}}
want: [update Store running/db, update Store resumed/db]
