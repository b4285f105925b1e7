reason: Keyed lists and sets keep the provider's items and fields, and an atomic list is replaced and gets its defaults again.
start:
  compositions:
    Site:
      resources:
      - {name: keyed, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {listeners: [{name: web, port: 80}, {name: old, port: 81}]}}}
      - {name: grown, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {listeners: [{name: web, port: 80}], zones: [a]}}}
      - {name: set, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {zones: [a, b]}}}
      - {name: atomic, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {rules: [{port: 80}, {port: 53, protocol: UDP}, {port: 443}]}}}
      - {name: inserted, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {rules: [{port: 80}]}}}
      - {name: emptied, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, zones: [a], listeners: [{name: web}], rules: [{port: 80}]}}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
edits:
  shop/keyed: [{op: add, path: /spec/listeners/0/id, value: listener-1}]
change:
  compositions:
    Site:
      resources:
      - {name: keyed, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {listeners: [{name: web, port: 8080}]}}}
      - {name: grown, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {listeners: [{name: first, port: 1}, {name: web, port: 80}, {name: last, port: 2}], zones: [a, b]}}}
      - {name: set, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {zones: [b, c]}}}
      - {name: atomic, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {rules: [{port: 8080}, {port: 53}, {port: 443}]}}}
      - {name: inserted, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {rules: [{port: 22}, {port: 80}]}}}
      - {name: emptied, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
want:
- update Store shop/keyed
- update Store shop/grown
- update Store shop/set
- update Store shop/atomic
- update Store shop/inserted
- update Store shop/emptied
