# A tour of status writes, origin labels and lifecycles.

- name: write-outside-the-xrs-status-is-reported
  observed: {r: {status: {id: a}}}
  resource: &outside {patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: "metadata.labels[id]"}, {type: ToCompositeFieldPath, fromFieldPath: status.id}]}
  want: {xr.status.id: a, xr.metadata.labels.id: a}
  warning: ["resources[0].patches[0]", status]

- name: but-not-on-every-call-for-ever
  xr: {status: {conditions: [{type: Ready, status: "True"}]}}
  observed: {r: {status: {id: a}}}
  resource: *outside
  want: {xr.status.id: a}

- name: status-of-a-composed-resource-is-still-sent
  xr: {spec: {phase: Active}}
  resource: {patches: [{fromFieldPath: spec.phase, toFieldPath: status.phase}]}
  want: {resources.r.status.phase: Active}

- name: origin-labels
  xr: {metadata: {name: shop, namespace: team}}
  desired: {theirs: {}}
  input:
    originLabels: true
    resources:
    - {name: plain, base: {apiVersion: example.org/v1, kind: Thing, metadata: {labels: {own: kept}}}}
    - {name: crd, base: &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.org}, spec: {group: wanted}}}
    - {name: wrapped, base: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: *crd}}}}
  want:
    resources.plain.metadata.labels: {own: kept, pt.fn.crossplane.io/kind: XR, pt.fn.crossplane.io/name: shop, pt.fn.crossplane.io/namespace: team, pt.fn.crossplane.io/resource: plain}
    "resources.crd.metadata.labels[pt.fn.crossplane.io/name]": shop
    "resources.wrapped.metadata.labels[pt.fn.crossplane.io/resource]": wrapped
    "resources.wrapped.spec.forProvider.manifest.metadata.labels[pt.fn.crossplane.io/name]": shop
  missing: [resources.theirs.metadata]

- name: origin-labels-are-valid-label-values
  xr: {metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  input: {originLabels: true}
  resource: {}
  want: {"resources.r.metadata.labels[pt.fn.crossplane.io/name]": aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa-6bd5e503}
  missing: ["resources.r.metadata.labels[pt.fn.crossplane.io/namespace]"]

- name: update-skip-declares-again-what-crossplane-applied
  xr: {spec: {size: 9}}
  observed:
    r:
      metadata:
        resourceVersion: "7"
        managedFields:
        - {manager: apiextensions.crossplane.io/composed/abc, operation: Apply, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:size": {}, "f:ports": {'k:{"port":80}': {".": {}, "f:port": {}}}}}}
        - {manager: provider, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:late": {}, "f:ports": {'k:{"port":90}': {".": {}, "f:port": {}}}}}}
      spec: {size: 1, late: filled, ports: [{port: 80, protocol: TCP}, {port: 90}]}
      status: {id: a, conditions: [{type: Ready, status: "True"}]}
  resource: {lifecycle: {update: Skip}, patches: [{fromFieldPath: spec.size}, {type: ToCompositeFieldPath, fromFieldPath: status.id}]}
  want: {resources.r.spec: {size: 1, ports: [{port: 80}]}, resources.r.kind: Thing, resources.r.metadata.name: x-r, xr.status.id: a, ready.r: true}
  missing: [resources.r.status, resources.r.metadata.managedFields, resources.r.metadata.resourceVersion]

- name: update-skip-still-creates
  xr: {spec: {size: 9}}
  resource: {lifecycle: {update: Skip}, patches: [{fromFieldPath: spec.size}]}
  want: {resources.r.spec.size: 9}

- name: one-field-set-once
  xr: {spec: {zone: b, size: 9}}
  observed: {r: {spec: {zone: a, size: 1}}}
  resource: {patches: [{fromFieldPath: spec.zone, policy: {update: Skip}}, {fromFieldPath: spec.size}]}
  want: {resources.r.spec: {zone: a, size: 9}}

- name: delete-skip-outlives-its-condition
  observed: {old: {spec: {size: 1}}}
  input:
    resources:
    - {name: old, base: &thing {apiVersion: example.org/v1, kind: Thing}, condition: "false", lifecycle: {delete: Skip}}
    - {name: new, base: *thing, condition: "false", lifecycle: {delete: Skip}}
  want: {resources.old.spec.size: 1}
  missing: [resources.new]

- name: delete-skip-outlives-its-item
  xr: {spec: {l: []}}
  observed: {r-a: {metadata: {annotations: {pt.fn.crossplane.io/for-each: r}}, spec: {size: 1}}}
  resource: {forEach: {in: xr.spec.l}, lifecycle: {delete: Skip}}
  want: {resources.r-a.spec.size: 1}

- name: delete-skip-outlives-the-steps-condition
  observed: {r: {spec: {size: 1}}}
  input: {condition: "false"}
  resource: {lifecycle: {delete: Skip}}
  want: {resources.r.spec.size: 1}

- name: kept-resource-is-marked-and-owns-itself
  observed: {r: {metadata: {uid: u1}}}
  resource: {lifecycle: {delete: Skip}}
  want:
    "resources.r.metadata.annotations[pt.fn.crossplane.io/keep]": "true"
    resources.r.metadata.ownerReferences: [{apiVersion: example.org/v1, kind: Thing, name: x-r, uid: u1}]

- name: marked-resource-outlives-its-entry
  observed: {gone: &marked {metadata: {name: one, annotations: {pt.fn.crossplane.io/keep: "true"}}, spec: {size: 1}}, unmarked: {}}
  resource: {}
  want: {resources.gone.spec.size: 1, ready.gone: true}
  missing: [resources.unmarked]

- name: keeping-yields-to-other-steps-and-to-people
  observed: {theirs: *marked, leaving: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", annotations: {pt.fn.crossplane.io/keep: "true"}}}}
  desired: {theirs: {spec: {size: 2}}}
  resource: {}
  want: {resources.theirs.spec.size: 2}
  missing: [resources.leaving]

- name: renaming-a-kept-resources-entry-is-refused
  observed: {before: *marked}
  input: {resources: [{name: after, lifecycle: {delete: Skip}, base: {apiVersion: example.org/v1, kind: Thing, metadata: {name: one}}}]}
  fatal: [before, after]

- name: explicit-delete-first-takes-the-marks-off
  observed: {r: *marked}
  resource: {condition: "false", lifecycle: {delete: Delete}}
  want: {resources.r.kind: Thing}
  missing: ["resources.r.metadata.annotations[pt.fn.crossplane.io/keep]"]

- name: crds-are-updated-but-never-dropped-by-default
  observed: &crds {kept: &live {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: live}}, updated: *live}
  input:
    resources: &entries
    - {name: kept, base: *crd, condition: "false"}
    - {name: updated, base: *crd}
    - {name: new, base: *crd}
  want: {resources.kept.spec.group: live, resources.updated.spec.group: wanted, resources.new.spec.group: wanted}

- name: crds-create
  observed: *crds
  input: {crds: Create, resources: *entries}
  want: {resources.kept.spec.group: live, resources.updated.spec.group: live, resources.new.spec.group: wanted}

- name: crds-skip
  observed: *crds
  input: {crds: Skip, resources: *entries}
  want: {resources.kept.spec.group: live, resources.updated.spec.group: live}
  missing: [resources.new, xrReady]

- name: a-crd-can-opt-out
  observed: {r: *live}
  resource: {base: *crd, condition: "false", lifecycle: {delete: Delete}}
  missing: [resources.r]
