reason: An XR runs the last revision that its selector matches.
start:
  labels: {channel: stable}
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: eu}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: free}, spec: {size: 1}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: stable}, spec: {size: 1, crossplane: {compositionRevisionSelector: {matchLabels: {channel: stable}}}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: moved}, spec: {size: 1, crossplane: {compositionRevisionSelector: {matchLabels: {channel: stable}}}}}
change:
  labels: {channel: beta}
  compositions:
    Site:
      resources:
      - {name: db, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {region: us}}, patches: [{fromFieldPath: spec.size}]}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: moved}, spec: {size: 1, crossplane: {compositionRevisionSelector: {matchLabels: {channel: beta}}}}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: new}, spec: {size: 1, crossplane: {compositionRevisionSelector: {matchLabels: {channel: stable}}}}}
want: [update Store free/db, update Store moved/db, create Store new/db]
