# A tour of conditions, loops, expressions and the other additions.

- name: conditions-of-the-fork
  xr: {spec: {cloud: aws, replicas: 2, operators: {dns: {enabled: true}}}}
  desired: {earlier: {}}
  input:
    apiVersion: conditional-pt.fn.crossplane.io/v1beta1
    condition: '"earlier" in desired.resources'
    resources:
    - {name: aws, base: &thing {apiVersion: example.org/v1, kind: Thing}, condition: 'observed.composite.resource.spec.cloud == "aws"'}
    - {name: gcp, base: *thing, condition: 'observed.composite.resource.spec.cloud == "gcp"'}
    - {name: big, base: *thing, condition: 'observed.composite.resource.spec.replicas * 2.0 > 3.0'}
    - name: dns
      base: *thing
      condition: |
        "dns" in observed.composite.resource.spec.operators &&
        observed.composite.resource.spec.operators.dns.enabled == true
  want: {resources.aws.kind: Thing, resources.big.kind: Thing, resources.dns.kind: Thing}
  missing: [resources.gcp, xrReady]

- name: false-step-condition-passes-everything-through
  xr: {spec: {enabled: false}}
  desired: {earlier: {}}
  input: {condition: xr.spec.enabled}
  resource: {}
  want: {resources.earlier.kind: Thing}
  missing: [resources.r]

- name: false-condition-deletes
  xr: {spec: {enabled: false}}
  observed: {r: {}}
  resource: {condition: xr.spec.enabled}
  missing: [resources.r, xrReady]

- name: unknown-condition-neither-deletes-nor-creates
  xr: {spec: {}}
  observed: {old: {}}
  input:
    resources:
    - {name: old, base: *thing, condition: xr.spec.enabeld}
    - {name: new, base: *thing, condition: xr.spec.enabeld}
    - {name: other, base: *thing}
  want: {resources.old.kind: Thing, resources.other.kind: Thing, xrReady: false}
  missing: [resources.new]
  warning: [enabeld]

- {name: condition-that-is-no-boolean, xr: {spec: {enabled: "yes"}}, resource: {condition: xr.spec.enabled}, fatal: ["resources[0].condition"]}
- {name: condition-that-does-not-parse, resource: {condition: "xr.spec.a = 1"}, fatal: ["resources[0].condition"]}

- name: conditions-on-patches-and-patch-sets
  xr: {spec: {a: A, stage: prod}}
  input: {patchSets: [{name: s, patches: [{fromFieldPath: spec.a, toFieldPath: spec.set}]}]}
  resource:
    patches:
    - {fromFieldPath: spec.a, toFieldPath: spec.prod, condition: 'xr.spec.stage == "prod"'}
    - {fromFieldPath: spec.a, toFieldPath: spec.dev, condition: 'xr.spec.stage == "dev"'}
    - {type: PatchSet, patchSetName: s, condition: 'has(xr.spec.absent)'}
  want: {resources.r.spec: {prod: A}}

- name: for-each-names-resources-by-key
  xr: {spec: {cidr: 10.0.0.0/16, zones: {a: 0, b: 1}, users: [{name: ann, role: admin}], quotas: {cpu: 4}}}
  observed: {subnet-b: {status: {conditions: [{type: Ready, status: "True"}]}}, subnet-gone: {}}
  input:
    resources:
    - name: subnet
      forEach: {in: xr.spec.zones}
      base: *thing
      patches:
      - {expression: each.key, toFieldPath: spec.zone}
      - {expression: "cidrSubnet(xr.spec.cidr, 8, each.value)", toFieldPath: spec.cidr}
    - {name: user, forEach: {in: xr.spec.users}, base: *thing, patches: [{expression: each.value.role, toFieldPath: spec.role}]}
    - {name: quota, forEach: {in: xr.spec.quotas}, base: *thing, patches: [{expression: "each.key + '=' + string(each.value + 1)", toFieldPath: spec.v}]}
    - {name: role, forEach: {in: xr.spec.users, key: each.value.role}, base: *thing, patches: [{expression: "[each.key, each.index]", toFieldPath: spec.at}]}
  want:
    resources.subnet-a.spec: {zone: a, cidr: 10.0.0.0/24}
    resources.subnet-b.spec: {zone: b, cidr: 10.0.1.0/24}
    resources.subnet-b.metadata: {name: x-subnet-b, annotations: {pt.fn.crossplane.io/for-each: subnet}}
    resources.user-ann.spec.role: admin
    resources.quota-cpu.spec.v: cpu=5
    resources.role-admin.spec.at: [admin, 0]
    ready: {subnet-b: true}
  missing: [resources.subnet, resources.subnet-gone]

- name: items-of-a-loop
  xr: {spec: {zones: [b, a]}}
  observed: {subnet-a: {status: {id: A}}, subnet-b: {status: {id: B}}, subnet-group: {spec: {ids: [A]}}}
  input:
    resources: &subnets
    - {name: subnet, forEach: {in: xr.spec.zones}, base: *thing}
    - name: subnet-group
      base: *thing
      patches:
      - {expression: "items.subnet.map(s, s.status.id)", toFieldPath: spec.ids}
      - {type: ToCompositeFieldPath, expression: "items.subnet.map(s, s.status.id)", toFieldPath: status.ids}
  want: {resources.subnet-group.spec.ids: [A, B], xr.status.ids: [A, B]}

- name: a-new-item-does-not-strip-live-fields
  xr: {spec: {zones: [a, b, c]}, status: {ids: [A, B]}}
  observed: {subnet-a: {status: {id: A}}, subnet-b: {status: {id: B}}, subnet-group: {spec: {ids: [A, B]}}}
  input: {resources: *subnets}
  want: {resources.subnet-group.spec.ids: [A, B], xr.status.ids: [A, B], resources.subnet-c.kind: Thing}
  warning: [subnet]

- name: an-empty-optional-does
  xr: {spec: {}}
  observed: {r: {spec: {note: old}}}
  resource: {patches: [{expression: "xr.spec.?note", toFieldPath: spec.note}]}
  missing: [resources.r.spec]

- name: maps-made-in-cel-iterate-in-key-order
  resource: {patches: [{expression: "{'d': 1, 'c': 1, 'b': 1, 'e': 1, 'a': 1}.map(k, k)", toFieldPath: spec.keys}]}
  want: {resources.r.spec.keys: [a, b, c, d, e]}

- name: condition-filters-items
  xr: {spec: {zones: [a, b]}}
  resource: {forEach: {in: xr.spec.zones}, condition: 'each.value != "a"'}
  want: {resources.r-b.kind: Thing}
  missing: [resources.r-a]

- {name: repeated-key, xr: {spec: {l: [dup, dup]}}, resource: {forEach: {in: xr.spec.l}}, fatal: [dup]}
- {name: items-with-no-key, xr: {spec: {l: [{size: 1}]}}, resource: {forEach: {in: xr.spec.l}}, fatal: [key]}

- name: item-name-that-another-entry-has
  xr: {spec: {l: [group]}}
  input: {resources: [{name: subnet-group, base: *thing}, {name: subnet, base: *thing, forEach: {in: xr.spec.l}}]}
  fatal: [subnet-group]

- name: unknown-list-keeps-the-items-that-exist
  observed:
    r-a: {metadata: {uid: u1, annotations: {pt.fn.crossplane.io/for-each: r}}, spec: {zone: a}, status: {id: 1}}
    stranger: {}
  resource: {forEach: {in: xr.status.zones}}
  want: {resources.r-a.spec: {zone: a}, xrReady: false}
  missing: [resources.r-a.status, resources.r-a.metadata.uid, resources.stranger]
  warning: [zones]

- name: expression-value-and-default
  xr: {spec: {size: 3, tags: {b: "2", a: "1"}}}
  environment: {region: eu}
  observed: {vpc: {status: {id: vpc-1}}, r: {status: {host: db}}}
  resource:
    patches:
    - {expression: "environment.region + '/' + resources.vpc.status.id", toFieldPath: spec.mixed}
    - {expression: "[xr.spec.size / 2, xr.spec.size * 0.5]", toFieldPath: spec.numbers}
    - {expression: "xr.spec.tags.map(k, {'key': k, 'value': xr.spec.tags[k]})", toFieldPath: spec.tags}
    - {expression: resources.absent.status.id, toFieldPath: spec.skipped}
    - {value: {fixed: [1, false]}, toFieldPath: spec.literal}
    - {value: false, toFieldPath: spec.disabled}
    - {fromFieldPath: spec.tier, default: basic, toFieldPath: spec.tier, transforms: [{type: string, string: {type: Convert, convert: ToUpper}}]}
    - {type: ToCompositeFieldPath, expression: "'https://' + self.status.host", toFieldPath: status.url}
  want:
    resources.r.spec: {mixed: eu/vpc-1, numbers: [1, 1.5], tags: [{key: a, value: "1"}, {key: b, value: "2"}], literal: {fixed: [1, false]}, disabled: false, tier: BASIC}
    xr.status.url: https://db

- name: expression-sees-earlier-environment-writes
  xr: {spec: {a: A}}
  resource:
    patches:
    - {expression: "has(environment.a)", toFieldPath: spec.before}
    - {type: ToEnvironmentFieldPath, fromFieldPath: status.a, toFieldPath: a}
    - {expression: environment.a, toFieldPath: spec.after}
  observed: {r: {status: {a: A}}}
  want: {resources.r.spec: {before: false, after: A}}

- name: required-expression-holds-back
  normal: [held back, resources.vpc]
  resource: {patches: [{expression: resources.vpc.status.id, toFieldPath: spec.vpc, policy: {fromFieldPath: Required}}]}
  want: {xrReady: false}
  missing: [resources.r]

- {name: broken-expression-is-fatal-not-missing, xr: {spec: {size: 0}}, resource: {patches: [{expression: "1 / xr.spec.size", toFieldPath: spec.x}]}, fatal: ["resources[0].patches[0]"]}
- {name: two-sources, resource: {patches: [{expression: "1", fromFieldPath: spec.a, toFieldPath: spec.x}]}, fatal: [expression, fromFieldPath]}

- name: combine-variables-have-defaults-and-transforms
  xr: {spec: {name: App}}
  resource:
    patches:
    - type: CombineFromComposite
      toFieldPath: spec.id
      combine:
        strategy: string
        string: {fmt: "%s-%s"}
        variables:
        - {fromFieldPath: spec.name, transforms: [{type: string, string: {type: Convert, convert: ToLower}}]}
        - {fromFieldPath: spec.stage, default: dev}
  want: {resources.r.spec.id: app-dev}

- name: context
  request: {context: {example.org/lookups: {vpc: [{id: vpc-1}]}}}
  observed: {r: {status: {id: db-1}}}
  resource:
    patches:
    - {type: FromContextFieldPath, fromFieldPath: "[example.org/lookups].vpc[0].id", toFieldPath: spec.vpc}
    - {type: ToContextFieldPath, fromFieldPath: status.id, toFieldPath: "[example.org/lookups].db"}
    - {expression: "context['example.org/lookups'].db", toFieldPath: spec.db}
  want: {resources.r.spec: {vpc: vpc-1, db: db-1}, "context[example.org/lookups]": {vpc: [{id: vpc-1}], db: db-1}}

- name: list-items-by-key-and-source-wildcards
  xr: {spec: {image: "app:2", level: debug, rows: [{id: a}, {other: 1}, {id: b, port: 80}]}}
  resource:
    base: {spec: {containers: [{name: sidecar}, {name: app}], env: []}}
    patches:
    - {fromFieldPath: spec.image, toFieldPath: 'spec.containers[?(@.name=="app")].image'}
    - {fromFieldPath: spec.level, toFieldPath: "spec.env[?(@.name=='LOG.LEVEL')].value"}
    - {fromFieldPath: "spec.rows[?(@.port==80)].id", toFieldPath: spec.web}
    - {fromFieldPath: "spec.rows[*].id", toFieldPath: spec.ids}
  want: {resources.r.spec: {containers: [{name: sidecar}, {name: app, image: "app:2"}], env: [{name: LOG.LEVEL, value: debug}], web: b, ids: [a, b]}}

- {name: cel-transform, value: [a, bb], transforms: [{type: cel, cel: {expression: "value.filter(v, size(v) > 1).map(v, v.upperAscii())"}}], gives: [BB]}
- {name: split, value: "a,b", transforms: [{type: string, string: {type: Split, split: {separator: ","}}}], gives: [a, b]}
- {name: truncate, value: héllo wörld, transforms: [{type: string, string: {type: Truncate, truncate: {length: 5}}}], gives: héllo}
- {name: truncate-with-hash, value: abcdefghijklmnopqrstuvwxyz, transforms: [{type: string, string: {type: Truncate, truncate: {length: 12, hash: true}}}], gives: abc-71c480df}
- {name: to-yaml, value: {b: [1], a: "true"}, transforms: [{type: string, string: {type: Convert, convert: ToYaml}}], gives: "a: \"true\"\nb:\n- 1\n"}
- {name: from-yaml, value: "a: [1, x]", transforms: [{type: convert, convert: {toType: object, format: yaml}}], gives: {a: [1, x]}}

- name: depends-on-gates-creation-only
  normal: [waits for vpc]
  observed: {vpc: {status: {conditions: [{type: Ready, status: "False"}]}}, old: {}, key: {status: {conditions: [{type: Ready, status: "True"}]}}}
  input:
    resources:
    - {name: new, base: *thing, dependsOn: [vpc]}
    - {name: old, base: *thing, dependsOn: [vpc]}
    - {name: free, base: *thing, dependsOn: [key, skipped]}
    - {name: vpc, base: *thing}
    - {name: key, base: *thing}
    - {name: skipped, base: *thing, condition: "false"}
  want: {resources.old.kind: Thing, resources.free.kind: Thing, xrReady: false}
  missing: [resources.new]

- name: dependency-cycle
  input: {resources: [{name: hen, base: *thing, dependsOn: [egg]}, {name: egg, base: *thing, dependsOn: [hen]}]}
  fatal: [hen, egg]

- name: select-patches-every-match-so-far
  xr: {spec: {tags: {team: a}}}
  desired: {theirs: {kind: Bucket}, other: {kind: Queue}}
  input:
    resources:
    - {name: ours, base: {apiVersion: example.org/v1, kind: Bucket, spec: {tags: {own: x}}}}
    - {name: tag-buckets, select: {kind: Bucket}, patches: [{fromFieldPath: spec.tags, policy: {toFieldPath: MergeObjects}}]}
    - {name: nothing, select: {matchLabels: {absent: x}}, patches: [{value: 1, toFieldPath: spec.hit}]}
  want: {resources.theirs.spec: {tags: {team: a}}, resources.ours.spec: {tags: {own: x, team: a}}}
  missing: [resources.other.spec, resources.tag-buckets, resources.nothing]

- name: readiness-by-expression-and-by-kind
  observed:
    full: {status: {ready: 3}, spec: {replicas: 3}}
    pending: {spec: {replicas: 3}}
    config: {apiVersion: v1, kind: ConfigMap}
    rolling: {apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 1}, status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}}
    rolled: {apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 1}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}
    newborn: {spec: {forProvider: {}}}
  input:
    resources:
    - {name: full, base: *thing, readinessChecks: [&scaled {type: Expression, expression: self.status.ready == self.spec.replicas}]}
    - {name: pending, base: *thing, readinessChecks: [*scaled]}
    - {name: config, base: {apiVersion: v1, kind: ConfigMap}, readinessChecks: [{type: Auto}]}
    - {name: rolling, base: {apiVersion: apps/v1, kind: Deployment}, readinessChecks: [{type: Auto}]}
    - {name: rolled, base: {apiVersion: apps/v1, kind: Deployment}, readinessChecks: [{type: Auto}]}
    - {name: newborn, base: *thing, readinessChecks: [{type: Auto}]}
  want: {ready: {full: true, config: true, rolled: true}}

- name: connection-string
  observed: {r: {status: {port: 5432}}}
  secrets: {r: {user: app, password: hunter2}}
  resource:
    connectionDetails:
    - {name: url, type: FromExpression, expression: "'postgres://' + secrets.r.user + ':' + secrets.r.password + '@db:' + string(self.status.port)"}
    - {name: later, type: FromExpression, expression: secrets.r.absent}
    - {name: upper, type: FromConnectionSecretKey, fromConnectionSecretKey: user, transforms: [{type: string, string: {type: Convert, convert: ToUpper}}]}
  want: {connection: {url: "postgres://app:hunter2@db:5432", upper: APP}}

- name: secrets-stay-out-of-errors
  observed: {r: {}}
  secrets: {r: {password: hunter2}}
  resource: {connectionDetails: [{name: pin, type: FromConnectionSecretKey, fromConnectionSecretKey: password, transforms: [{type: convert, convert: {toType: int64}}]}]}
  fatal: ["connectionDetails[0]"]
  unsaid: [hunter2]

- name: secrets-stay-out-of-cels-errors
  observed: {r: {}}
  secrets: {r: {password: hunter2}}
  resource: {connectionDetails: [{name: k, type: FromExpression, expression: "string(ip(secrets.r.password))"}]}
  fatal: ["connectionDetails[0]"]
  unsaid: [hunter2]

- {name: secrets-stay-out-of-patches, resource: {patches: [{expression: secrets.r.password, toFieldPath: spec.x}]}, fatal: [secrets]}

- name: required-resources-are-asked-for-first
  xr: {spec: {vpc: main, l: [a]}}
  environment: {}
  input: &lookup
    requiredResources: [{name: vpc, apiVersion: example.org/v1, kind: VPC, nameExpression: xr.spec.vpc}]
    environment: {patches: [{fromFieldPath: spec.l, toFieldPath: l}]}
  resource: &uses {patches: [{expression: "required.vpc[0].status.id", toFieldPath: spec.vpc}]}
  want:
    requirements.resources.vpc-220e8292: {apiVersion: example.org/v1, kind: VPC, matchName: main}
    requirements.extraResources.vpc-220e8292: {apiVersion: example.org/v1, kind: VPC, matchName: main}
  missing: [environment.l]

- name: required-resources-are-read-once-they-arrive
  xr: {spec: {vpc: main}}
  request:
    meta: {capabilities: [CAPABILITY_CAPABILITIES, CAPABILITY_REQUIRED_RESOURCES]}
    requiredResources: {vpc-220e8292: {items: [{resource: {status: {id: vpc-1}}}]}}
  input: *lookup
  resource: *uses
  want: {resources.r.spec.vpc: vpc-1, requirements.resources.vpc-220e8292.matchName: main}
  missing: [requirements.extraResources]

- name: unknown-selector-does-not-stop-the-step
  xr: {spec: {}}
  observed: {r: {}}
  input: *lookup
  resource: *uses
  want: {resources.r.kind: Thing}
  missing: [requirements.resources]

- name: status-conditions-and-ttl
  observed: {r: {status: {state: backing-up}}}
  input:
    ttl: 5m
    statusConditions:
    - {type: DatabaseUp, expression: 'resources.r.status.state == "up"', messageExpression: "'state is ' + resources.r.status.state", target: CompositeAndClaim}
    - {type: CacheUp, expression: resources.cache.status.up}
  resource: {}
  want:
    ttl: 5m0s
    conditions.DatabaseUp: {type: DatabaseUp, status: STATUS_CONDITION_FALSE, reason: Unavailable, message: state is backing-up, target: TARGET_COMPOSITE_AND_CLAIM}
    conditions.CacheUp.status: STATUS_CONDITION_UNKNOWN
