# Where function-patch-and-transform crashes, writes garbage, loses data or refuses a reasonable input.

- {name: integer-verb, value: 20, transforms: [{type: string, string: {type: Format, fmt: "%dGi"}}], gives: 20Gi}
- {name: integer-verb-after-math, value: 10, transforms: [{type: math, math: {type: Multiply, multiply: 1024}}, {type: string, string: {type: Format, fmt: "%06dMi"}}], gives: 010240Mi}
- {name: account-id-in-plain-digits, value: 123456789012, transforms: [{type: string, string: {type: Format, fmt: "arn:aws:iam::%v:root"}}], gives: "arn:aws:iam::123456789012:root"}
- {name: text-verb-takes-any-scalar, value: true, transforms: [{type: string, string: {type: Format, fmt: "on=%s"}}], gives: on=true}
- {name: unused-value-is-ignored, value: a, transforms: [{type: string, string: {type: Format, fmt: fixed}}], gives: fixed}
- {name: integer-verb-on-a-fraction, value: 1.5, transforms: [{type: string, string: {type: Format, fmt: "%d"}}], fatal: ["%d", "resources[0].patches[0].transforms[0]"]}
- {name: more-verbs-than-values, value: a, transforms: [{type: string, string: {type: Format, fmt: "%s-%s"}}], fatal: ["%s-%s"]}
- {name: base64-of-a-number, value: 12345678, transforms: [{type: string, string: {type: Convert, convert: ToBase64}}], gives: MTIzNDU2Nzg=}
- {name: join-with-a-long-separator, value: [a, 20000000], transforms: [{type: string, string: {type: Join, join: {separator: ", "}}}], gives: "a, 20000000"}
- {name: clamp-a-fraction, value: 10.5, transforms: [{type: math, math: {type: ClampMax, clampMax: 10}}], gives: 10}
- {name: multiply-by-a-fraction, value: 10, transforms: [{type: math, math: {type: Multiply, multiply: 0.5}}], gives: 5}
- {name: quantity-is-exact, value: 700m, transforms: [{type: convert, convert: {toType: float64, format: quantity}}], gives: 0.7}
- {name: quantity-to-integer, value: 2Ki, transforms: [{type: convert, convert: {toType: int64, format: quantity}}], gives: 2048}
- {name: integer-overflow, value: 1e30, transforms: [{type: convert, convert: {toType: int64}}], fatal: [int64]}
- {name: integer-that-the-wire-would-round, value: "9007199254740993", transforms: [{type: convert, convert: {toType: int64}}], fatal: [spec.out]}
- {name: bytes-that-are-not-text, value: /w==, transforms: [{type: string, string: {type: Convert, convert: FromBase64}}], fatal: [UTF-8]}
- {name: object-to-object, value: {a: 1}, transforms: [{type: convert, convert: {toType: object}}], gives: {a: 1}}
- {name: map-takes-a-boolean, value: true, transforms: [{type: map, map: {"true": multi, "false": single}}], gives: multi}
- {name: match-takes-a-number-and-defaults-to-literal, value: 8, transforms: [{type: match, match: {patterns: [{literal: "8", result: big}]}}], gives: big}
- {name: unknown-map-key-lists-the-keys, value: huge, transforms: [{type: map, map: {small: s, medium: m}}], fatal: [huge, medium, small]}
- {name: string-and-math-types-default, value: 2, transforms: [{type: math, math: {multiply: 2}}, {type: string, string: {fmt: "%v-x"}}], gives: 4-x}
- {name: null-into-a-transform-is-a-missing-source, value: null, transforms: [{type: string, string: {type: Format, fmt: "%s-x"}}], missing: [resources.r.spec.out]}
- {name: negative-regexp-group, value: ab, transforms: [{type: string, string: {type: Regexp, regexp: {match: a, group: -1}}}], fatal: [group]}

- name: combine-formats-numbers
  xr: {spec: {host: db, port: 5432}}
  resource: {patches: [{type: CombineFromComposite, toFieldPath: spec.url, combine: {strategy: string, string: {fmt: "%s:%d"}, variables: [{fromFieldPath: spec.host}, {fromFieldPath: spec.port}]}}]}
  want: {resources.r.spec.url: "db:5432"}

- name: lost-required-source-keeps-the-live-value
  observed: {r: {spec: {subnets: [a, b], note: stale}}}
  resource:
    base: {spec: {subnets: []}}
    patches:
    - {fromFieldPath: status.subnets, toFieldPath: spec.subnets, policy: {fromFieldPath: Required}}
    - {fromFieldPath: spec.note}
  want: {resources.r.spec: {subnets: [a, b]}}
  warning: [status.subnets]

- name: lost-source-of-a-merge-blocks-no-edit-and-adopts-nothing
  warning: [keeps its live value]
  observed:
    r:
      metadata: {managedFields: [{manager: apiextensions.crossplane.io/composed/abc, operation: Apply, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:tags": {"f:base": {}, "f:merged": {}}}}}]}
      spec: {tags: {base: old, merged: live, theirs: other}}
  resource: {base: {spec: {tags: {base: new}}}, patches: [{fromFieldPath: spec.tags, policy: {fromFieldPath: Required, toFieldPath: MergeObjects}}]}
  want: {resources.r.spec.tags: {base: new, merged: live}}

- name: null-combine-variable-is-a-missing-source
  xr: {spec: {a: null}}
  resource: {patches: [{type: CombineFromComposite, toFieldPath: spec.o, combine: {strategy: string, string: {fmt: "x-%v"}, variables: [{fromFieldPath: spec.a}]}}]}
  missing: [resources.r.spec]

- name: required-source-holds-back-an-earlier-steps-new-resource
  warning: [held back]
  desired: {r: {}}
  input: {resources: [{name: r, patches: [{fromFieldPath: status.id, toFieldPath: spec.id, policy: {fromFieldPath: Required}}]}]}
  want: {xrReady: false}
  missing: [resources.r]

- name: later-step-does-not-deadlock-on-a-held-back-resource
  desired: {vpc: {}}
  request: {desired: {composite: {ready: READY_FALSE}}}
  input: {resources: [{name: db}]}
  want: {resources.vpc.kind: Thing, xrReady: false}
  missing: [resources.db]

- name: write-through-an-empty-yaml-key
  xr: {spec: {id: a}}
  resource: {base: {metadata: null}, patches: [{fromFieldPath: spec.id, toFieldPath: metadata.name}]}
  want: {resources.r.metadata.name: a}

- name: index-into-null-is-a-missing-source
  xr: {spec: {l: null}}
  resource: {patches: [{fromFieldPath: "spec.l[0]", toFieldPath: spec.first}]}
  missing: [resources.r.spec]

- name: wildcard-over-an-empty-list
  xr: {spec: {v: a}}
  resource: {base: {spec: {l: []}}, patches: [{fromFieldPath: spec.v, toFieldPath: "spec.l[*].k"}, {fromFieldPath: spec.v, toFieldPath: "spec.absent[*].k"}]}
  want: {resources.r.spec: {l: []}}

- name: wildcard-in-a-combine-patch
  xr: {spec: {v: a}}
  resource:
    base: {spec: {l: [{k: ""}, {k: ""}]}}
    patches: [{type: CombineFromComposite, toFieldPath: "spec.l[*].k", combine: {strategy: string, string: {fmt: "%s!"}, variables: [{fromFieldPath: spec.v}]}}]
  want: {resources.r.spec.l: [{k: a!}, {k: a!}]}

- name: append-compares-numbers-by-value
  xr: {spec: {ports: [80, 443]}}
  desired: {r: {spec: {ports: [80]}}}
  input: {resources: [{name: r, patches: [{fromFieldPath: spec.ports, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}]}]}
  want: {resources.r.spec.ports: [80, 443]}

- name: append-one-item
  xr: {spec: {v: b}}
  resource: {base: {spec: {l: [a]}}, patches: [{fromFieldPath: spec.v, toFieldPath: spec.l, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}]}
  want: {resources.r.spec.l: [a, b]}

- name: merge-options-of-native-compositions
  xr: {spec: {tags: {a: theirs, b: theirs}}}
  resource: {base: {spec: {tags: {a: ours}}}, patches: [{fromFieldPath: spec.tags, policy: {mergeOptions: {keepMapValues: true}}}]}
  want: {resources.r.spec.tags: {a: ours, b: theirs}}

- name: connection-detail-type-and-name-are-inferred
  observed: {r: {}}
  secrets: {r: {password: hunter2}}
  resource: {connectionDetails: [{fromConnectionSecretKey: password}, {name: port, value: "5432"}]}
  want: {connection: {password: hunter2, port: "5432"}}

- name: combine-from-environment-among-environment-patches
  environment: {a: p, b: q}
  input: {environment: {patches: [{type: CombineFromEnvironment, toFieldPath: status.o, combine: {strategy: string, string: {fmt: "%s%s"}, variables: [{fromFieldPath: a}, {fromFieldPath: b}]}}]}}
  want: {xr.status.o: pq}

- name: match-integer
  observed: {r: {status: {replicas: 3}}}
  resource: {readinessChecks: [{type: MatchInteger, fieldPath: status.replicas, matchInteger: 3}]}
  want: {ready.r: true}

- name: match-condition-defaults-to-ready
  observed: {r: {status: {conditions: [{type: Ready, status: "True"}]}}}
  resource: {readinessChecks: [{type: MatchCondition}]}
  want: {ready.r: true}

- name: empty-text-is-not-non-empty
  observed: {r: {status: {id: ""}}}
  resource: {readinessChecks: [{type: NonEmpty, fieldPath: status.id}]}
  missing: [ready.r]

- name: readiness-set-by-earlier-steps-survives
  desired: {r: {}}
  request: {desired: {composite: {ready: READY_FALSE}, resources: {r: {ready: READY_TRUE}}}}
  input: {resources: [{name: r}]}
  want: {xrReady: false, ready.r: true}

- name: secret-reference-with-only-a-namespace
  xr: {spec: {crossplane: {}}}
  observed: {r: {}}
  input: {writeConnectionSecretToRef: {namespace: ops}}
  resource: &detail {connectionDetails: [{name: k, type: FromValue, value: v}]}
  want: {resources.x-connection-secret.metadata: {name: x-connection, namespace: ops}}

- name: secret-with-no-namespace-to-go-to
  xr: {spec: {crossplane: {}}}
  observed: {r: {}}
  resource: *detail
  warning: [writeConnectionSecretToRef]
  want: {resources.r.kind: Thing}
  missing: [resources.x-connection-secret]

- name: v1-xr-with-a-field-of-its-own-named-crossplane
  xr: {metadata: {namespace: team}, spec: {crossplane: {version: "2"}, compositionRevisionRef: {name: rev}}}
  observed: {r: {}}
  resource: *detail
  want: {connection.k: v}
  missing: [resources.x-connection-secret]

- name: secret-patch-without-its-combine
  xr: {metadata: {namespace: team}, spec: {crossplane: {}}}
  observed: {r: {}}
  input: {writeConnectionSecretToRef: {patches: [{type: CombineFromComposite, toFieldPath: name}]}}
  resource: *detail
  fatal: ["writeConnectionSecretToRef.patches[0].combine"]

- name: all-input-errors-at-once-with-their-places
  resource:
    patches:
    - {fromFieldPath: spec.a, tofieldPath: spec.b}
    - {type: FromCompositFieldPath, fromFieldPath: spec.a}
    - {type: PatchSet, patchSetName: nowhere}
  fatal: ["resources[0].patches[0]", toFieldPath, "resources[0].patches[1]", FromCompositeFieldPath, "resources[0].patches[2]", nowhere]
