reason: A field is set, changed or removed, or falls back to its default, and what the provider has set stays.
start:
  compositions:
    Site:
      resources:
      - {name: set, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
      - {name: removed, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, region: eu, tags: {team: shop, cost.example.org/centre: "7"}}}}
      - {name: defaulted, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, tier: gold}}}
      - &same {name: same, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, rules: [{port: 80}], listeners: [{name: web, port: 80}], zones: [a]}}}
      - {name: shared, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, keyId: from-provider}}}
      - {name: skipped, lifecycle: {update: Skip}, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Site:
      resources:
      - {name: set, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2, region: eu, keyId: ours}}}
      - {name: removed, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, tags: {team: shop}}}}
      - {name: defaulted, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
      - *same
      - {name: shared, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
      - {name: skipped, lifecycle: {update: Skip}, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2}}}
want: [update Store shop/set, update Store shop/removed, update Store shop/defaulted]
blind:
- without: managedFields
  says: --show-managed-fields
  unknown: [shop/removed, shop/defaulted, shop/shared]
