# Roundabout ways in which an unknown could change something, or a result could quote a secret.

- name: rename-held-back-before-the-name-patch
  observed: {old: {metadata: {name: db}}}
  resource: {patches: [{expression: xr.status.vpc, toFieldPath: spec.vpc}, {value: db, toFieldPath: metadata.name}]}
  fatal: [old]

- name: rename-held-back-by-dependsOn
  observed: {old: {metadata: {name: db}}, vpc: {}}
  input:
    resources:
    - {name: vpc, base: &t {apiVersion: example.org/v1, kind: Thing}}
    - {name: r, base: *t, dependsOn: [vpc], patches: [{value: db, toFieldPath: metadata.name}]}
  fatal: [old]

- name: plain-entry-becomes-an-unknown-loop
  observed: {r: {metadata: {name: db}}}
  resource: {forEach: {in: xr.status.l}, patches: [{expression: each.key, toFieldPath: metadata.name}]}
  want: {resources.r.metadata.name: db}
  warning: [kept as it is, held back]

- name: what-an-unknown-loop-collects-is-unknown
  observed:
    l-a: {metadata: {annotations: {pt.fn.crossplane.io/for-each: l}}, status: {id: A}}
    z-a: &z {metadata: {annotations: {pt.fn.crossplane.io/for-each: z}}}
    z-b: *z
  input:
    resources:
    - name: l
      base: *t
      forEach: {in: xr.status.zones}
      patches: [{type: ToEnvironmentFieldPath, expression: "{each.key: self.status.id}", toFieldPath: ids, policy: {toFieldPath: ForceMergeObjects}}]
    - {name: z, base: *t, forEach: {in: environment.ids}}
  want: {resources.z-b.kind: Thing}
  warning: [kept as they are]

- name: secret-through-a-resource-field-into-a-detail
  xr: &x {spec: {pw: hunter2, users: [{name: a, pw: hunter2}], tokens: [hunter2]}}
  observed: {r: {spec: {pw: old}}}
  resource:
    patches: [{fromFieldPath: spec.pw, transforms: &bad [{type: string, string: {type: Regexp, regexp: {match: "^.{12,}$"}}}]}]
    connectionDetails: [{name: password, fromFieldPath: spec.pw}]
  fatal: [resources]
  unsaid: [hunter2]

- name: secret-through-a-resource-field-into-a-secret
  xr: *x
  observed: {r: {spec: {pw: old}}}
  input:
    resources:
    - {name: r, base: *t, patches: [{fromFieldPath: spec.pw, transforms: *bad}]}
    - {name: s, base: &s {apiVersion: v1, kind: Secret}, patches: [{expression: resources.r.spec.pw, toFieldPath: stringData.pw}]}
  fatal: [resources]
  unsaid: [hunter2]

- name: wrapped-secret-built-by-a-format
  xr: *x
  resource:
    base: &o {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object}
    patches:
    - fromFieldPath: spec.pw
      toFieldPath: spec.forProvider.manifest
      transforms:
      - {type: string, string: {fmt: '{"apiVersion":"v1","kind":"Secret","stringData":{"a":%s}}'}}
      - {type: convert, convert: {toType: object, format: json}}
  fatal: [resources]
  unsaid: [hunter2]

- name: wrapped-secret-whose-kind-comes-later
  xr: *x
  resource:
    base: *o
    patches:
    - {fromFieldPath: spec.pw, toFieldPath: spec.forProvider.manifest.stringData.a, transforms: *bad}
    - {value: {apiVersion: v1, kind: Secret}, toFieldPath: spec.forProvider.manifest, policy: {toFieldPath: MergeObjects}}
  fatal: [resources]
  unsaid: [hunter2]

- name: loop-keys-that-also-go-into-a-secret
  xr: *x
  input:
    resources:
    - {name: s, base: *s, patches: [{expression: "xr.spec.tokens.join(',')", toFieldPath: stringData.a}]}
    - {name: r, base: *t, forEach: {in: xr.spec.tokens}, patches: [{expression: xr.status.b, toFieldPath: spec.b}]}
  warning: [held back]
  unsaid: [hunter2]
  want: {xrReady: false}

- name: key-expression-that-goes-into-a-secret
  xr: *x
  resource: {base: *s, forEach: {in: xr.spec.users, key: each.value.pw}, patches: [{expression: each.value.pw, toFieldPath: stringData.a}, {expression: xr.status.b, toFieldPath: stringData.b}]}
  warning: [held back]
  unsaid: [hunter2]
  want: {xrReady: false}

- name: literal-in-an-expression
  input:
    resources:
    - {name: r, base: *t, patches: [{type: ToEnvironmentFieldPath, expression: "'pg://app:hunter2@' + self.status.host", toFieldPath: url}]}
    - {name: s, base: *s, patches: [{expression: environment.url, toFieldPath: stringData.url}]}
  warning: [held back]
  unsaid: [hunter2]
  want: {xrReady: false}

- name: a-retained-resource-in-doubt-does-not-beat-its-replacement
  observed: {new: {}, old: {metadata: {annotations: {pt.fn.crossplane.io/keep: "true"}}}, app: {spec: {host: x-new}}}
  input:
    resources:
    - {name: new, base: *t, patches: &host [{type: ToEnvironmentFieldPath, fromFieldPath: metadata.name, toFieldPath: host}]}
    - {name: old, base: *t, condition: environment.useOld, lifecycle: {delete: Skip}, patches: *host}
    - {name: app, base: *t, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: host, toFieldPath: spec.host}]}
  want: {resources.app.spec.host: x-new}
  warning: [keeps its live value, kept as it is]

- name: nor-does-it-come-back-into-items
  observed:
    r-a: &kept {metadata: {annotations: {pt.fn.crossplane.io/keep: "true", pt.fn.crossplane.io/for-each: r}}}
    r-b: *kept
    app: {spec: {count: 1}}
  input:
    resources:
    - {name: r, base: *t, forEach: {in: "['a','b']"}, lifecycle: {delete: Skip}, condition: "each.key == 'a' || environment.v"}
    - {name: app, base: *t, patches: [{expression: size(items.r), toFieldPath: spec.count}]}
  want: {resources.app.spec.count: 1}
  warning: [keeps its live value, kept as it is]

- name: a-filter-whose-field-is-patched-later-finds-its-live-value
  observed: {r: {spec: {l: [{name: x, image: img}]}}}
  resource:
    base: {spec: {l: [{name: app}]}}
    patches:
    - {expression: environment.image, toFieldPath: "spec.l[?(@.name=='app')].image"}
    - {fromFieldPath: metadata.name, toFieldPath: "spec.l[0].name"}
  want: {resources.r.spec.l: [{name: x, image: img}]}
  warning: [keeps its live value]

- name: so-does-one-on-a-placeholder
  observed: {r: {spec: {l: [{name: prod, i: 1}]}}}
  resource:
    base: {spec: {l: [{name: PLACEHOLDER, i: 1}]}}
    patches: [{expression: environment.v, toFieldPath: "spec.l[?(@.name=='PLACEHOLDER')].name"}]
  want: {resources.r.spec.l: [{name: prod, i: 1}]}
  warning: [keeps its live value]

- name: a-kept-item-is-not-appended-again
  observed: {r: {spec: {args: [run, --a, --b]}}}
  resource:
    base: {spec: {args: [run]}}
    patches:
    - {condition: environment.debug, value: --debug, toFieldPath: "spec.args[1]"}
    - {value: {args: [--a, --b]}, toFieldPath: spec, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
  want: {resources.r.spec.args: [run, --a, --b]}
  warning: [keeps its live value]

- name: select-sees-the-labels-of-a-held-back-resource
  observed: {z: {}}
  input:
    resources:
    - {name: l, base: *t, patches: [{expression: xr.status.nope, toFieldPath: spec.a}, {value: db, toFieldPath: metadata.labels.role}]}
    - &sel {name: sel, select: {matchLabels: {role: db}}, patches: [{type: ToEnvironmentFieldPath, expression: self.status.id, toFieldPath: id}]}
    - &has {name: z, base: *t, condition: has(environment.id)}
  want: {resources.z.kind: Thing}
  warning: [kept as it is, held back]

- name: select-sees-an-unknown-loop-without-items
  observed: {z: {}}
  input:
    resources:
    - {name: l, base: {apiVersion: example.org/v1, kind: DB, metadata: {labels: {role: db}}}, forEach: {in: xr.status.nope}}
    - *sel
    - *has
  want: {resources.z.kind: Thing}
  warning: [kept as it is, held back]

- name: an-unknown-loop-with-no-base-holds-back-what-it-may-patch
  desired: {r-a: {}}
  input: {resources: [{name: r, forEach: {in: xr.status.l}, patches: [{value: true, toFieldPath: spec.encrypted}]}]}
  missing: [resources.r-a]
  warning: [held back]

- name: the-key-of-an-entry-that-is-left-out-goes
  xr: {metadata: {namespace: ns}, spec: {crossplane: {}}}
  observed: {a: {}, b: {}, x-connection-secret: {apiVersion: v1, kind: Secret, metadata: {name: x-connection, namespace: ns}, data: {a: YQ==, b: Yg==}}}
  input: {resources: [{name: a, base: *t, condition: "false", connectionDetails: [{name: a, value: a}]}, {name: b, base: *t, connectionDetails: [{name: b, fromFieldPath: status.b}]}]}
  want: {resources.x-connection-secret.data: {b: Yg==}}
  warning: [keeps its live value]

- name: an-item-that-is-not-live-does-not-move-those-after-it
  observed: {r: {spec: {args: [a]}}}
  resource: {base: {spec: {args: [a, placeholder, c]}}, patches: [{expression: environment.v, toFieldPath: "spec.args[1]"}]}
  want: {resources.r.spec.args: [a]}
  warning: [stays unset]
