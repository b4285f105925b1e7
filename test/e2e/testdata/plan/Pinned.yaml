reason: A pinned XR stays with its revision, for its own edits too, until its file lets it go.
start:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: eu}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: free}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: pinned}, spec: {size: 1, crossplane: {compositionUpdatePolicy: Manual}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: edited}, spec: {size: 1, crossplane: {compositionUpdatePolicy: Manual}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: released}, spec: {size: 1, crossplane: {compositionUpdatePolicy: Manual}}}
change:
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: us}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: edited}, spec: {size: 2, crossplane: {compositionUpdatePolicy: Manual}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: released}, spec: {size: 1}}
want: [update Store free/db, update Store edited/db, update Store released/db]
blind:
- {without: compositionrevisions, says: CompositionRevision, unknown: [pinned/db, edited/db]}
