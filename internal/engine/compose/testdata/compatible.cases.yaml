# What Compositions rely on function-patch-and-transform to do.

- name: last-written-patch-wins-whatever-its-type
  xr: {spec: {a: from-xr}}
  environment: {a: from-env}
  resource:
    patches:
    - {type: FromEnvironmentFieldPath, fromFieldPath: a, toFieldPath: spec.one}
    - {type: FromCompositeFieldPath, fromFieldPath: spec.a, toFieldPath: spec.one}
    - {type: FromCompositeFieldPath, fromFieldPath: spec.a, toFieldPath: spec.two}
    - {type: FromEnvironmentFieldPath, fromFieldPath: a, toFieldPath: spec.two}
  want: {resources.r.spec: {one: from-xr, two: from-env}}

- name: a-read-sees-only-the-environment-writes-before-it
  environment: {id: old}
  observed: {r: {status: {id: new}}}
  resource:
    patches:
    - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.before}
    - {type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: id}
    - {type: FromEnvironmentFieldPath, fromFieldPath: id, toFieldPath: spec.after}
  want: {resources.r.spec: {before: old, after: new}, environment.id: new}

- name: environment-carries-a-value-to-later-resources-only
  observed: {vpc: {status: {id: vpc-1}}}
  input:
    resources:
    - {name: early, base: &thing {apiVersion: example.org/v1, kind: Thing}, patches: [&read {type: FromEnvironmentFieldPath, fromFieldPath: vpc, toFieldPath: spec.vpc}]}
    - {name: vpc, base: *thing, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.id, toFieldPath: vpc}]}
    - {name: late, base: *thing, patches: [*read]}
  want: {resources.late.spec.vpc: vpc-1}
  missing: [resources.early.spec]

- name: environment-patches-run-in-order-and-first
  xr: {spec: {tier: gold}}
  input:
    environment:
      patches:
      - {type: ToCompositeFieldPath, fromFieldPath: tier, toFieldPath: status.before}
      - {fromFieldPath: spec.tier, toFieldPath: tier}
      - {type: FromEnvironmentFieldPath, fromFieldPath: tier, toFieldPath: status.after}
  resource: {patches: [{type: FromEnvironmentFieldPath, fromFieldPath: tier, toFieldPath: spec.tier}]}
  want: {xr.status: {after: gold}, resources.r.spec.tier: gold}

- name: reads-come-from-observed-state-not-desired
  xr: {status: {id: stored}}
  observed: {r: {status: {id: fresh}, spec: {size: live}}}
  resource:
    base: {spec: {size: wanted}}
    patches:
    - {type: ToCompositeFieldPath, fromFieldPath: status.id}
    - {fromFieldPath: status.id, toFieldPath: spec.id}
    - {type: ToCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: status.size}
  want: {xr.status: {id: fresh, size: live}, resources.r.spec.id: stored}

- name: patch-set-runs-in-place
  xr: {spec: {a: A, b: B}}
  input: {patchSets: [{name: s, patches: [{fromFieldPath: spec.a, toFieldPath: spec.x}, {fromFieldPath: spec.a, toFieldPath: spec.z}]}]}
  resource:
    patches:
    - {fromFieldPath: spec.b, toFieldPath: spec.x}
    - {type: PatchSet, patchSetName: s}
    - {fromFieldPath: spec.b, toFieldPath: spec.z}
  want: {resources.r.spec: {x: A, z: B}}

- name: a-copy-is-not-an-alias
  xr: {spec: {tags: {a: one}, b: two}}
  resource:
    patches:
    - {fromFieldPath: spec.tags, toFieldPath: spec.p}
    - {fromFieldPath: spec.b, toFieldPath: spec.p.b}
    - {fromFieldPath: spec.tags, toFieldPath: spec.q}
  want: {resources.r.spec: {p: {a: one, b: two}, q: {a: one}}}

- name: existing-resource-keeps-its-name-and-namespace
  observed: {r: {metadata: {name: live, namespace: here, labels: {a: b}}}}
  resource: {base: {metadata: {name: other}}}
  want: {resources.r.metadata: {name: live, namespace: here}}

- name: required-source-holds-back-a-new-resource-only
  xr: {status: {}}
  input:
    resources:
    - {name: a, base: *thing}
    - {name: b, base: *thing, patches: [{fromFieldPath: status.id, toFieldPath: spec.id, policy: {fromFieldPath: Required}}]}
  want: {resources.a.kind: Thing, xrReady: false}
  missing: [resources.b]
  warning: [status.id]

- name: required-source-of-an-unborn-resource-is-no-error
  resource: {patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, policy: {fromFieldPath: Required}}]}
  want: {resources.r.kind: Thing}

- name: required-environment-patch-is-fatal
  xr: {spec: {}}
  input: {environment: {patches: [{fromFieldPath: spec.nope, policy: {fromFieldPath: Required}}]}}
  fatal: [spec.nope]

- name: a-failing-patch-is-fatal-so-nothing-is-deleted
  xr: {spec: {in: huge}}
  observed: {r: {}}
  resource: {patches: [{fromFieldPath: spec.in, transforms: [{type: map, map: {small: s}}]}]}
  fatal: [huge]

- name: entry-without-base-patches-an-earlier-steps-resource
  xr: {spec: {a: A}}
  desired: {made: {spec: {kept: true}}, untouched: {spec: {deep: [1, {x: null}]}}}
  request: {context: {other: {key: 1}}}
  input: {resources: [{name: made, patches: [{fromFieldPath: spec.a}]}]}
  want: {resources.made.spec: {kept: true, a: A}, resources.untouched.spec: {deep: [1, {x: null}]}, context.other.key: 1}

- name: entry-with-base-replaces-an-earlier-steps-resource
  desired: {r: {spec: {old: true}}}
  resource: {base: {spec: {new: true}}}
  want: {resources.r.spec: {new: true}}

- name: entry-without-base-or-earlier-resource-is-fatal
  input: {resources: [{name: ghost}]}
  fatal: [ghost]

- name: environment-gets-a-kind-and-the-xr-its-own
  resource: {}
  want: {environment: {apiVersion: internal.crossplane.io/v1alpha1, kind: Environment}, xr: {apiVersion: example.org/v1, kind: XR}, ttl: 1m0s}

- name: input-api-version-is-not-checked
  input: {apiVersion: pt.crossplane.io/v1beta1}
  resource: {}
  want: {resources.r.kind: Thing}

- name: path-forms
  xr: {spec: {m: {"80": a, x.y/z: b}, l: [[c]]}}
  resource:
    patches:
    - {fromFieldPath: "spec.m['80']", toFieldPath: spec.a}
    - {fromFieldPath: "spec.m[x.y/z]", toFieldPath: 'metadata.labels["example.org/b"]'}
    - {fromFieldPath: "spec.l[0][0]", toFieldPath: "spec.rows[1].c"}
    - {fromFieldPath: "spec.l[9]", toFieldPath: spec.none}
  want: {resources.r.spec: {a: a, rows: [null, {c: c}]}, resources.r.metadata.labels: {example.org/b: b}}

- name: malformed-path-in-a-patch-that-never-writes
  resource: {patches: [{fromFieldPath: spec.absent, toFieldPath: "spec.forProvider."}]}
  want: {resources.r.kind: Thing}

- name: wildcard-writes-to-the-items-that-have-the-field
  xr: {spec: {v: new}}
  resource:
    base: {spec: {l: [{k: old}, {other: 1}], m: {p: {k: old}, q.r: {k: old}}}}
    patches: [{fromFieldPath: spec.v, toFieldPath: "spec.l[*].k"}, {fromFieldPath: spec.v, toFieldPath: "spec.m[*].k"}]
  want: {resources.r.spec: {l: [{k: new}, {other: 1}], m: {p: {k: new}, q.r: {k: new}}}}

- name: merge-keeps-the-target-but-fills-its-empty-values
  xr: {spec: {v: {keep: b, f: true, z: 7, e: full, el: [1], l: [2, 3], m: {b: 2}, new: false}}}
  resource:
    base: {spec: {v: {keep: a, f: false, z: 0, e: "", el: [], l: [1, 2], m: {a: 1}}}}
    patches: [{fromFieldPath: spec.v, policy: {toFieldPath: MergeObjects}}]
  want: {resources.r.spec.v: {keep: a, f: true, z: 7, e: full, el: [1], l: [1, 2], m: {a: 1, b: 2}, new: false}}

- name: append-skips-repeats-at-the-top-level-only
  xr: {spec: {top: [b, c, c], o: {l: [b, c]}}}
  resource:
    base: {spec: {top: [a, b], o: {l: [a, b]}}}
    patches:
    - {fromFieldPath: spec.top, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
    - {fromFieldPath: spec.o, policy: {toFieldPath: MergeObjectsAppendArrays}}
  want: {resources.r.spec: {top: [a, b, c, c], o: {l: [a, b, b, c]}}}

- {name: float-verb-on-whole-number, value: 20, transforms: [{type: string, string: {type: Format, fmt: "%.0fGi"}}], gives: 20Gi}
- {name: list-formats-as-in-go, value: [a, b], transforms: [{type: string, string: {type: Format, fmt: "%q"}}], gives: '["a" "b"]'}
- {name: json-is-byte-for-byte, value: {b: "<&>", a: [1, 12345678, 0.5]}, transforms: [{type: string, string: {type: Convert, convert: ToJson}}], gives: '{"a":[1,12345678,0.5],"b":"\u003c\u0026\u003e"}'}
- {name: hash-of-a-number-is-of-its-json, value: 12345678, transforms: [{type: string, string: {type: Convert, convert: ToSha1}}], gives: 7c222fb2927d828af22f592134e8932480637c0d}
- {name: bytes-survive-between-transforms, value: /w==, transforms: [{type: string, string: {type: Convert, convert: FromBase64}}, {type: string, string: {type: Convert, convert: ToBase64}}], gives: /w==}
- {name: int64-survives-between-transforms, value: "9007199254740993", transforms: [{type: convert, convert: {toType: int64}}, {type: convert, convert: {toType: string}}], gives: "9007199254740993"}
- {name: only-one-is-true, value: 2, transforms: [{type: convert, convert: {toType: bool}}], want: {resources.r.spec: {out: false}}}
- {name: fraction-is-cut-off, value: -1.9, transforms: [{type: convert, convert: {toType: int}}], gives: -1}
- {name: quantity, value: 1Gi, transforms: [{type: convert, convert: {toType: float64, format: quantity}}], gives: 1073741824}
- {name: json-text-to-array, value: '[1,"a"]', transforms: [{type: convert, convert: {toType: array, format: json}}], gives: [1, a]}
- {name: match-without-fallback-writes-null, value: z, transforms: [{type: match, match: {patterns: [{type: literal, literal: a, result: 1}]}}], want: {resources.r.spec: {out: null}}}

- name: readiness
  observed:
    default: {status: {conditions: [{type: Ready, status: "True"}]}}
    waiting: {status: {conditions: [{type: Ready, status: "False"}]}}
    none: {}
    all: {status: {s: up, t: true, f: false, id: x, conditions: [{type: Healthy, status: "True"}]}}
    some: {status: {s: up, t: false}}
  input:
    resources:
    - {name: default, base: *thing}
    - {name: waiting, base: *thing}
    - {name: none, base: *thing, readinessChecks: [{type: None}]}
    - {name: unborn, base: *thing, readinessChecks: [{type: None}]}
    - name: all
      base: *thing
      readinessChecks:
      - &up {type: MatchString, fieldPath: status.s, matchString: up}
      - &yes {type: MatchTrue, fieldPath: status.t}
      - {type: MatchFalse, fieldPath: status.f}
      - {type: NonEmpty, fieldPath: status.id}
      - {type: MatchCondition, matchCondition: {type: Healthy, status: "True"}}
      - {type: MatchCondition, matchCondition: {type: Absent, status: Unknown}}
    - {name: some, base: *thing, readinessChecks: [*up, *yes]}
  want: {ready: {default: true, none: true, all: true}}

- name: connection-details-of-a-v1-xr
  observed: {r: {status: {port: 5432, o: {a: 1}}}}
  secrets: {r: {password: hunter2}}
  resource: &details
    connectionDetails:
    - {name: pw, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
    - {name: later, type: FromConnectionSecretKey, fromConnectionSecretKey: absent}
    - {name: port, type: FromFieldPath, fromFieldPath: status.port}
    - {name: o, type: FromFieldPath, fromFieldPath: status.o}
    - {name: v, type: FromValue, value: fixed}
  want: {connection: {pw: hunter2, port: "5432", o: '{"a":1}', v: fixed}}
  missing: [resources.x-connection-secret]

- name: a-v2-xr-gets-a-composed-secret
  xr: {metadata: {namespace: team}, spec: {crossplane: {}}}
  observed: {r: {}}
  resource: *details
  want:
    resources.x-connection-secret: {apiVersion: v1, kind: Secret, type: connection.crossplane.io/v1alpha1, metadata: {name: x-connection, namespace: team}, data: {v: Zml4ZWQ=}}
    ready.x-connection-secret: true

- name: secret-reference-of-the-xr-beats-the-inputs-and-patches-beat-both
  xr: {spec: {crossplane: {}, stage: prod, writeConnectionSecretToRef: {name: mine, namespace: ours}}}
  observed: {r: {}}
  input: {writeConnectionSecretToRef: {name: theirs, namespace: there, patches: [{fromFieldPath: spec.stage, toFieldPath: namespace}]}}
  resource: *details
  want: {resources.x-connection-secret.metadata: {name: mine, namespace: prod}}
