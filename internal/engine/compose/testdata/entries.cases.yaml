# Conditions, loops, dependencies and selectors.

- {name: unknown-step-condition, input: {condition: xr.spec.typo}, resource: {}, fatal: [condition, xr.spec, orValue]}
- {name: null-is-no-boolean, xr: {spec: {a: null}}, resource: {condition: xr.spec.a}, fatal: [must give a boolean]}

- name: false-step-changes-nothing
  environment: {a: 1}
  observed: {r: {}}
  input: {condition: "false", environment: {patches: [{value: 2, toFieldPath: a}]}, statusConditions: [{type: Up, expression: "true"}]}
  resource: {}
  want: {environment: {a: 1}, xr: {}, resources: {}, conditions: {}}

- name: an-empty-optional-is-not-false
  observed: {r: {}}
  resource: {condition: "xr.?absent", patches: [{value: 1, toFieldPath: spec.a}]}
  want: {resources.r.kind: Thing, xrReady: false}
  missing: [resources.r.spec]
  warning: [kept as it is]

- name: false-condition-leaves-others-work-alone
  desired: {a: {spec: {theirs: 1}}, b: {spec: {theirs: 1}}}
  input:
    resources:
    - {name: a, condition: "false", patches: [&hit {value: 1, toFieldPath: spec.hit}]}
    - {name: b, condition: "false", base: &thing {apiVersion: example.org/v1, kind: Thing}}
    - {name: nowhere, condition: "false"}
  want: {resources.a.spec: {theirs: 1}, resources.b.spec: {theirs: 1}}

- name: entries-with-one-name-are-alternatives
  observed: {a: {}, b: {}}
  input:
    resources:
    - {name: a, condition: "true", base: {kind: First}}
    - {name: a, condition: "false", base: {kind: Second}}
    - {name: b, condition: "false", base: {kind: First}}
    - {name: b, condition: "true", base: {kind: Second}}
  want: {resources.a.kind: First, resources.b.kind: Second}

- name: conditions-see-the-environment-and-the-requests-desired-state
  desired: {theirs: {}}
  input:
    environment: {patches: [{value: true, toFieldPath: wanted}]}
    resources:
    - {name: a, base: *thing, condition: environment.wanted}
    - {name: b, base: *thing, condition: "'a' in desired.resources"}
  want: {resources.a.kind: Thing}
  missing: [resources.b]

- name: keys-of-scalars
  xr: {spec: {l: [80, true, 1.5, {name: 7}]}}
  resource: {forEach: {in: xr.spec.l}, patches: [{expression: "[each.key, each.index]", toFieldPath: at}]}
  want: {resources.r-80.at: ["80", 0], resources.r-true.at: ["true", 1], "resources[r-1.5].at": ["1.5", 2], resources.r-7.at: ["7", 3]}

- {name: maps-are-walked-in-key-order, xr: {spec: {c: 1, a: 1, b: 1}}, resource: {forEach: {in: xr.spec}, patches: [{expression: each.index, toFieldPath: i}]}, want: {resources.r-a.i: 0, resources.r-b.i: 1, resources.r-c.i: 2}}
- {name: unknown-key, resource: {forEach: {in: "[{}]", key: each.value.id}}, want: {xrReady: false}, warning: [each.value.id]}
- {name: empty-key, resource: {forEach: {in: "['']"}}, fatal: [no key]}
- {name: loop-over-a-scalar, resource: {forEach: {in: xr.kind}}, fatal: [forEach.in, a list or a map]}
- {name: empty-list-deletes, observed: {r-a: &item {metadata: {annotations: {pt.fn.crossplane.io/for-each: r}}, spec: {a: live}, status: {id: A, conditions: [&ready {type: Ready, status: "True"}]}}}, resource: {forEach: {in: "[]"}}, missing: [resources.r-a, xrReady]}
- {name: null-list-does-not, xr: {spec: {l: null}}, observed: {r-a: *item}, resource: {forEach: {in: xr.spec.l}}, want: {resources.r-a.spec.a: live, xrReady: false}, warning: [give an empty list]}

- name: two-loops-clash
  input: {resources: [{name: a, base: *thing, forEach: {in: "['b-c']"}}, {name: a-b, base: *thing, forEach: {in: "['c']"}}]}
  fatal: [a-b-c, 'resources[0] ("a")', "resources[1].forEach"]

- name: a-loop-clashes-with-a-later-entry
  input: {resources: [{name: a, base: *thing, forEach: {in: "['b']"}}, {name: a-b, base: *thing}]}
  fatal: ['resources[1] ("a-b")']

- name: an-item-may-be-patched-by-name
  input: {resources: [{name: a, base: *thing, forEach: {in: "['b']"}}, {name: a-b, patches: [*hit]}]}
  want: {resources.a-b.spec.hit: 1, resources.a-b.metadata.annotations: {pt.fn.crossplane.io/for-each: a}}

- name: no-patch-undoes-the-annotation
  resource: {forEach: {in: "['a']"}, patches: [{value: {own: x}, toFieldPath: metadata.annotations}]}
  want: {resources.r-a.metadata.annotations: {own: x, pt.fn.crossplane.io/for-each: r}}

- name: each-reaches-patch-sets-checks-and-details
  observed: {r-a: *item}
  input: {patchSets: [{name: s, patches: [{expression: each.value, toFieldPath: spec.v}]}]}
  resource:
    forEach: {in: "{'a': 'A'}"}
    patches: [{type: PatchSet, patchSetName: s}]
    readinessChecks: [{type: Expression, expression: self.status.id == each.value}]
    connectionDetails: [{name: k, expression: each.key}]
  want: {resources.r-a.spec.v: A, ready.r-a: true, connection.k: a}

- name: one-item-is-held-back-alone
  resource: {forEach: {in: "[{'name': 'a', 'up': true}, {'name': 'b'}]"}, condition: each.value.up}
  want: {resources.r-a.kind: Thing, xrReady: false}
  missing: [resources.r-b]
  warning: ['"r-b"']

- name: kept-items-are-still-read
  observed: {r-a: *item, r-leaving: {metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", annotations: {pt.fn.crossplane.io/for-each: r}}}}
  resource:
    forEach: {in: xr.absent}
    patches: [{value: new, toFieldPath: spec.a}, {type: ToCompositeFieldPath, fromFieldPath: status.id}]
    connectionDetails: [{name: id, fromFieldPath: status.id}]
  want: {resources.r-a.spec: {a: live}, xr.status.id: A, connection.id: A, ready.r-a: true, xrReady: false}
  missing: [resources.r-leaving]
  warning: [kept as they are]

- name: items-leave-out-what-a-condition-does
  observed: {r-a: *item, r-b: {}}
  input:
    resources:
    - {name: early, base: *thing, patches: [&ids {expression: "items.r.map(i, i.metadata.name)", toFieldPath: names}]}
    - {name: r, base: *thing, forEach: {in: "['c', 'b', 'a']"}, condition: "each.key == 'a'"}
    - {name: late, base: *thing, patches: [*ids]}
    statusConditions: [{type: One, expression: "items.r.size() == 1"}]
  want: {resources.late.names: [x-r-a], conditions.One.status: STATUS_CONDITION_TRUE}
  missing: [resources.early]
  warning: [no earlier entry has a forEach]

- name: loops-with-one-name-share-their-items
  observed: {r-a: *item, r-b: {}}
  input:
    resources:
    - {name: r, base: *thing, forEach: &two {in: "['a', 'b']"}}
    - {name: r, base: {kind: Other}, forEach: *two, condition: "false"}
    - {name: r, forEach: {in: "['b']"}, patches: [*hit]}
    - {name: late, base: *thing, patches: [*ids]}
  want: {resources.late.names: [x-r-a, x-r-b], resources.r-b.spec.hit: 1}

- name: an-unknown-loop-makes-the-next-one-unknown
  observed: {r-a: *item, next-a: {metadata: {annotations: {pt.fn.crossplane.io/for-each: next}}}}
  input: {resources: [{name: r, base: *thing, forEach: {in: xr.absent}}, {name: next, base: *thing, forEach: {in: items.r, key: each.value.status.id}}]}
  want: {resources.r-a.kind: Thing, resources.next-a.kind: Thing}
  warning: [items.r]

- name: a-loop-is-ready-when-all-its-items-are
  observed: {all-a: &up {status: {conditions: [*ready]}}, some-a: *up}
  input:
    resources:
    - {name: after-all, base: *thing, dependsOn: [all, none, some-a]}
    - {name: after-some, base: *thing, dependsOn: [some]}
    - {name: after-unknown, base: *thing, dependsOn: [unknown]}
    - {name: all, base: *thing, forEach: *two, condition: "each.key == 'a'"}
    - {name: some, base: *thing, forEach: *two}
    - {name: none, base: *thing, forEach: {in: "[]"}}
    - {name: unknown, base: *thing, forEach: {in: xr.absent}}
  want: {resources.after-all.kind: Thing}
  missing: [resources.after-some, resources.after-unknown]
  normal: [waits for some to be ready, waits for unknown to be ready]
  warning: [xr.absent]

- name: a-dependency-is-ready-by-its-own-checks
  observed: {strict: *up, lax: {}}
  input:
    resources:
    - {name: a, base: *thing, dependsOn: [strict]}
    - {name: b, base: *thing, dependsOn: [lax], patches: [{type: ToEnvironmentFieldPath, value: [1], toFieldPath: l, policy: {toFieldPath: AppendArray}}]}
    - {name: c, base: *thing, dependsOn: [b]}
    - {name: strict, base: *thing, readinessChecks: [{type: NonEmpty, fieldPath: status.id}]}
    - {name: lax, base: *thing, readinessChecks: [{type: None}]}
  want: {resources.b.kind: Thing, environment.l: [1]}
  missing: [resources.a, resources.c]
  normal: [waits for strict, waits for b]

- name: met-dependencies-leave-no-trace
  observed: {later: *up}
  input: {resources: [{name: r, base: *thing, dependsOn: [later]}, {name: r, patches: [*hit]}, {name: later, base: *thing}]}
  want: {resources.r.spec.hit: 1}
  missing: [xrReady]

- name: another-steps-resource-is-ready-by-its-flag-else-its-condition
  observed: {flagged: {}, vetoed: *up, silent: *up, later: *up}
  desired: {flagged: {}, vetoed: {}, silent: {}, unborn: {}}
  request: {desired: {resources: {flagged: {ready: READY_TRUE}, vetoed: {ready: READY_FALSE}}}}
  input:
    resources:
    - {name: a, base: *thing, dependsOn: [flagged, silent, later]}
    - {name: b, base: *thing, dependsOn: [flagged, vetoed, unborn]}
  want: {resources.a.kind: Thing}
  missing: [resources.b]
  normal: ["waits for vetoed, unborn to be ready"]

- name: an-idle-entry-does-not-make-another-steps-resource-ready
  desired: {theirs: {}}
  input: {resources: [{name: theirs, condition: "false"}, {name: r, base: *thing, dependsOn: [theirs]}]}
  missing: [resources.r]
  normal: [waits for theirs]

- name: what-is-left-out-holds-nothing-back-though-an-entry-would-patch-it
  input: {resources: [{name: out, base: *thing, condition: "false"}, {name: out, patches: [*hit]}, {name: r, base: *thing, dependsOn: [out]}]}
  want: {resources.r.kind: Thing}
  missing: [xrReady]

- name: what-is-held-back-holds-back
  input: {resources: [{name: held, base: *thing, condition: xr.absent}, {name: held}, {name: r, base: *thing, dependsOn: [held]}]}
  missing: [resources.r]
  warning: [xr.absent]
  normal: [waits for held]

- name: a-dependency-that-nothing-has
  observed: {old: {}}
  input: {resources: [{name: network, base: *thing}, {name: new, base: *thing, dependsOn: [netwrok]}, {name: old, base: *thing, dependsOn: [netwrok]}]}
  want: {resources.old.kind: Thing, xrReady: false}
  missing: [resources.new]
  warning: ["resources[1].dependsOn[0]", 'did you mean "network"']
  normal: [waits for netwrok]

- name: a-selector-needs-all-its-terms
  desired:
    db-match: &labelled {metadata: {labels: {a: b, c: d}}}
    db-kind: {<<: *labelled, kind: Other}
    db-version: {<<: *labelled, apiVersion: example.org/v2}
    db-label: {metadata: {labels: {a: b}}}
    other: *labelled
  input:
    resources:
    - {name: s, select: {apiVersion: example.org/v1, kind: Thing, matchLabels: {a: b, c: d}, nameRegexp: ^db-}, patches: [*hit]}
    - {name: db-later, base: {<<: [*thing, *labelled]}}
  want: {resources.db-match.spec.hit: 1}
  missing: [resources.db-kind.spec, resources.db-version.spec, resources.db-label.spec, resources.other.spec, resources.db-later.spec]

- name: a-selector-works-on-each-match-in-name-order
  observed: {b: {status: {id: B}}, a: {status: {id: A}}, c: {status: {id: C}}}
  desired: {a: {}, b: {}, c: {}}
  input:
    resources:
    - name: s
      select: {}
      condition: self.status.id != 'C'
      readinessChecks: [{type: None}]
      patches: [{type: ToCompositeFieldPath, expression: "[self.status.id]", toFieldPath: status.ids, policy: {toFieldPath: AppendArray}}]
  want: {xr.status.ids: [A, B], ready: {a: true, b: true}, resources.c.kind: Thing}
