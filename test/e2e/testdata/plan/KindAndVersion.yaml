reason: A new kind leaves the old object behind, and a new version is an update of the same one.
start:
  compositions:
    Site:
      resources:
      - {name: jobs, base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1}}}
      - {name: mail, base: {apiVersion: plan.example.org/v1beta1, kind: Queue, spec: {size: 1, region: eu}}}
      - &same {name: same, base: {apiVersion: plan.example.org/v1beta1, kind: Queue, spec: {size: 1}}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Site:
      resources:
      - {name: jobs, base: {apiVersion: plan.example.org/v1, kind: Queue, spec: {size: 1}}}
      - {name: mail, base: {apiVersion: plan.example.org/v1, kind: Queue, spec: {size: 2}}}
      - *same
want: [orphan Store shop/jobs, create Queue shop/jobs, update Queue shop/mail]
