# Origin labels, lifecycles and CRDs, in combination.

- name: labels-are-cleaned-and-outlast-patches
  desired: {theirs: {}}
  input:
    originLabels: true
    resources:
    - {name: r, base: &thing {apiVersion: example.org/v1, kind: Thing}, forEach: {in: "['10.0.0.0/8/']"}, patches: [{value: {own: x}, toFieldPath: metadata.labels}]}
    - {name: theirs}
  want:
    "resources[r-10.0.0.0/8/].metadata.labels": {own: x, pt.fn.crossplane.io/kind: XR, pt.fn.crossplane.io/name: x, pt.fn.crossplane.io/resource: r-10.0.0.0-8}
    "resources.theirs.metadata.labels[pt.fn.crossplane.io/resource]": theirs

- name: what-is-kept-as-it-is-gets-its-marks-and-nothing-else
  observed: {r: {metadata: {uid: u1, generation: 3, ownerReferences: [&xr {kind: XR, uid: u0, controller: true}]}, spec: {a: live}, status: {a: 1}}}
  input:
    originLabels: true
    resources: [{name: r, base: *thing, lifecycle: {update: Skip, delete: Skip}}, {name: s, select: {}, patches: [{value: new, toFieldPath: spec.a}]}]
  want:
    resources.r:
      <<: *thing
      metadata: {name: x-r, annotations: &keep {pt.fn.crossplane.io/keep: "true"}, ownerReferences: [*xr, &self {<<: *thing, name: x-r, uid: u1}]}
      spec: {a: live}

- {name: a-new-resource-has-no-owner-yet, resource: {lifecycle: {delete: Skip}}, want: {resources.r.metadata: {annotations: *keep}}}

- name: marks-are-not-repeated
  observed: {r: &marked {metadata: {uid: u1, annotations: *keep, ownerReferences: [*xr, *self]}}}
  resource: {condition: "false"}
  want: {resources.r.metadata.ownerReferences: [*xr, *self], ready.r: true}

- name: explicit-delete-takes-off-both-marks
  observed: {r: *marked}
  resource: {condition: "false", lifecycle: {delete: Delete}}
  want: {resources.r.metadata: {name: x-r, annotations: {}, ownerReferences: [*xr]}}

- name: even-from-what-an-earlier-step-kept
  observed: {r: *marked}
  desired: {r: *marked}
  resource: {condition: "false", lifecycle: {delete: Delete}}
  want: {resources.r.metadata.ownerReferences: [*xr], resources.r.metadata.annotations: {}}

- name: and-from-what-is-not-updated
  observed: {r: *marked}
  resource: {lifecycle: {update: Skip, delete: Delete}}
  want: {resources.r.metadata.ownerReferences: [*xr], resources.r.metadata.annotations: {}}

- name: and-from-an-item-that-is-gone
  observed: {r-a: {metadata: {annotations: {<<: *keep, pt.fn.crossplane.io/for-each: r}}}}
  resource: {forEach: {in: "[]"}, lifecycle: {delete: Delete}}
  want: {resources.r-a.metadata.annotations: {pt.fn.crossplane.io/for-each: r}}

- name: a-selector-protects-another-steps-resource
  desired: {theirs: {}}
  input: {resources: [{name: s, select: {}, lifecycle: {delete: Skip}}]}
  want: {resources.theirs.metadata.annotations: *keep}

- name: what-is-left-out-tells-the-xr-nothing
  observed: {r: {status: {id: a}}}
  resource: {condition: "false", patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id}], connectionDetails: [{name: k, value: v}]}
  want: {connection: {}}
  missing: [xr.status, resources.r]

- name: what-a-person-has-deleted-is-not-kept
  observed: {a: &leaving {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {a: live}}, b: *leaving}
  input: {resources: [{name: a, base: *thing, condition: "false", lifecycle: {delete: Skip}}, {name: b, base: *thing, lifecycle: {update: Skip}}]}
  want: {resources.b.kind: Thing}
  missing: [resources.a, resources.b.spec]

- name: a-new-key-for-a-kept-object-is-a-rename
  xr: {metadata: {namespace: team}}
  observed: {r-old: {metadata: {name: one, namespace: team, annotations: *keep}}}
  resource: {forEach: {in: "['new']"}, base: {apiVersion: example.org/v2}, patches: [{value: one, toFieldPath: metadata.name}]}
  fatal: ['"r-old"', '"r-new"']

- name: another-kind-or-namespace-is-another-object
  observed: {old: {metadata: {name: one, namespace: a, annotations: *keep}}}
  input:
    resources:
    - {name: kind, base: {apiVersion: example.org/v1, kind: Other, metadata: {name: one, namespace: a}}}
    - {name: namespace, base: {<<: *thing, metadata: {name: one, namespace: b}}}
  want: {resources.old.kind: Thing, resources.kind.kind: Other, resources.namespace.kind: Thing}

- name: wrapped-crds-are-crds
  observed: {old: &wrapped {apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: Object, spec: {forProvider: {manifest: &crd {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}}}}}
  input:
    resources:
    - {name: old, base: *wrapped, condition: "false"}
    - {name: patched, base: &object {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object}, patches: &wraps [{value: *crd, toFieldPath: spec.forProvider.manifest}]}
    - {name: namesake, base: {apiVersion: s3.example.org/v1, kind: Object}, patches: *wraps}
  want: {resources.old.metadata.annotations: *keep, resources.patched.metadata.annotations: *keep}
  missing: [resources.namesake.metadata]

- name: an-entry-overrides-the-crd-policy
  observed: {r: {<<: *crd, spec: {group: live}}}
  input: {crds: Create}
  resource: {base: {<<: *crd, spec: {group: wanted}}, lifecycle: {update: Apply, delete: Delete}}
  want: {resources.r.spec.group: wanted}
  missing: [resources.r.metadata.annotations]

- name: skipped-crds-are-not-waited-for
  observed: {old: *crd}
  input:
    crds: Skip
    resources:
    - {name: old, base: *crd}
    - {name: new, base: *crd, condition: xr.absent}
    - {name: patched, base: *object, patches: *wraps}
    - {name: r, base: *thing, dependsOn: [old, new, patched]}
  want: {resources.r.kind: Thing, ready: {old: true}}
  missing: [resources.new, resources.patched, xrReady]

- name: another-steps-crd-is-its-own-affair
  desired: {theirs: *crd}
  input: {crds: Skip, resources: [{name: theirs}]}
  want: {resources.theirs: *crd}

- name: an-environment-patch-outside-the-status-warns-too
  input: {environment: {patches: [{type: ToCompositeFieldPath, value: 1, toFieldPath: spec.a}]}}
  want: {xr.spec.a: 1}
  warning: ["environment.patches[0]", spec.a]

# Crossplane would copy it to the XR's resourceRefs, whose schema refuses it.
- name: a-kept-resource-declares-no-uid
  observed:
    old:
      metadata:
        uid: u1
        annotations: *keep
        managedFields: [{manager: apiextensions.crossplane.io/composed/abc, operation: Apply, fieldsV1: {"f:spec": {"f:a": {}}}}]
      spec: {a: live, b: theirs}
  resource: {}
  want: {resources.old.spec: {a: live}}
  missing: [resources.old.metadata.uid]

- name: an-annotation-that-would-cost-the-keep-mark
  resource: {lifecycle: {delete: Skip}, base: {metadata: {annotations: {replicas: 3}}}}
  fatal: ["resources[0]", replicas, not a string]

- name: an-annotation-that-would-cost-the-loops-mark
  resource: {forEach: {in: "[1]"}, patches: [{expression: each.index, toFieldPath: metadata.annotations.index}]}
  fatal: ["resources[0]", index, not a string]

- name: a-retired-resource-is-still-read
  xr: {spec: {size: 9}}
  observed: {r: {spec: {size: 1}, status: {id: A}}}
  secrets: {r: {k: v}}
  resource:
    condition: "false"
    lifecycle: {delete: Skip}
    patches:
    - {fromFieldPath: spec.size}
    - {type: ToCompositeFieldPath, fromFieldPath: status.id}
    - {type: ToCompositeFieldPath, value: true, toFieldPath: status.wanted}
    - {type: ToCompositeFieldPath, fromFieldPath: status.absent, policy: {fromFieldPath: Required}}
    connectionDetails: [{fromConnectionSecretKey: k}]
  want: {xr.status: {id: A}, connection: {k: v}, resources.r.spec: {size: 1}, ready.r: true}

- name: a-retired-resource-yields-to-its-replacement
  observed: {new: {status: {id: fresh}}, old: {status: {id: stale}}}
  secrets: {new: {k: new}, old: {k: old}}
  input:
    resources:
    - name: new
      base: {apiVersion: example.org/v1, kind: Thing}
      patches: &reads [{type: ToCompositeFieldPath, fromFieldPath: status.id}]
      connectionDetails: &gives [{fromConnectionSecretKey: k}]
    - {name: old, base: {apiVersion: example.org/v1, kind: Thing}, condition: "false", lifecycle: {delete: Skip}, patches: *reads, connectionDetails: *gives}
  want: {xr.status.id: fresh, connection.k: new, ready.old: true}

- name: a-retired-item-is-still-read-but-is-not-among-the-items
  observed:
    r-a: {status: {id: A}}
    r-b: {metadata: {annotations: {pt.fn.crossplane.io/for-each: r}}, status: {id: B}}
  input: {statusConditions: [{type: One, expression: size(items.r) == 1}]}
  resource:
    forEach: {in: "['a']"}
    lifecycle: {delete: Skip}
    patches: [{type: ToCompositeFieldPath, expression: "{each.key: self.status.id}", toFieldPath: status.ids, policy: {toFieldPath: ForceMergeObjects}}]
  want: {xr.status.ids: {a: A, b: B}, conditions.One.reason: Available, ready.r-b: true}
