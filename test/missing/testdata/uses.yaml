# Ways to use a value. The fields are those of use and part, in table_test.go.
#
# Not here: readiness and statusConditions, which are meant to show that a value is missing.

shared:
- &thing {apiVersion: example.org/v1, kind: Thing}
- &small {<<: *thing, spec: {size: small}}
- &large {<<: *thing, spec: {size: large}}
- &listed {<<: *thing, spec: {rules: [a]}}
- &secret {apiVersion: v1, kind: Secret}
- &r {name: r, base: *thing}
- &isLive $BOX.value == 'live'
- &isStale $BOX.value != 'live'
- &required {fromFieldPath: Required}
- &optional {fromFieldPath: Optional}
- &append {toFieldPath: ForceMergeObjectsAppendArrays}
- &force {toFieldPath: ForceMergeObjects}
- &size {expression: $BOX.value, toFieldPath: spec.size}
- &sizeByPath {type: From$FROMFieldPath, fromFieldPath: $PATH.value, toFieldPath: spec.size}
- &sizeByCombine
  type: CombineFrom$FROM
  combine: {variables: [{fromFieldPath: $PATH.value}], strategy: string, string: {fmt: "%s"}}
  toFieldPath: spec.size
- &enlarge {value: large, toFieldPath: spec.size}
- &appendValue {expression: "[$BOX.value]", toFieldPath: spec.rules, policy: *append}
- &appendDeep {value: {rules: [z]}, toFieldPath: spec, policy: *append}
- &status {type: ToCompositeFieldPath, expression: $BOX.value, toFieldPath: status.out}
- &detail {name: key, type: FromExpression, expression: $BOX.value}
- &port {name: port, value: "1"}
- &other {name: other, base: {apiVersion: example.org/v1, kind: Other}}

- &exists {reads: expression, resources: {r: {}}}
- &sized {reads: expression, resources: {r: {spec: {size: live}}}}
- &isSmall {reads: expression, resources: {r: {spec: {size: small}}}}
- &isLarge {reads: expression, resources: {r: {spec: {size: large}}}}
- &items {reads: expression, resources: {r-a: {}, r-live: {}}}
- &reported {<<: *exists, xr: {status.out: live}}
- &connected
  reads: expression
  resources: {r: {}, x-connection-secret: {data: {key: bGl2ZQ==, port: MQ==}}}
  spare: [x-connection-secret]

rows:

# The input's condition

- name: input-condition
  <<: &wholeStep {reads: expression, laterStep: true, fatal: condition}
  steps:
  - condition: *isLive
    environment: {patches: [{type: ToCompositeFieldPath, value: a, toFieldPath: status.out}]}
    resources: [{name: r, base: *small}, {name: loop, base: *thing, forEach: {in: "['a']"}}]
  resources: {r: {spec: {size: small}}, loop-a: {}}
  xr: {status.out: a}

- name: false-input-condition
  <<: *wholeStep
  steps:
  - resources: [{name: r, base: *small}]
  - {condition: *isStale, resources: [{name: r, patches: [*enlarge]}, *other]}
  resources: {r: {spec: {size: small}}}

- name: input-condition-over-an-earlier-step
  <<: *wholeStep
  steps:
  - resources: [{name: r, base: *small}]
  - {condition: *isLive, resources: [{name: r, patches: [*enlarge]}]}
  resources: {r: {spec: {size: large}}}

- name: input-condition-and-connection-details
  <<: [*wholeStep, *connected]
  steps: [{condition: *isLive, resources: [{<<: *r, connectionDetails: [*detail, *port]}]}]

# An entry's condition

- {name: condition, <<: *isSmall, steps: [{resources: [&conditional {name: r, base: *small, condition: *isLive}]}]}
- {name: false-condition, reads: expression, steps: [{resources: [*other, {<<: *r, condition: *isStale}]}], resources: {other: {}}}
- {name: opposite-conditions, <<: *isSmall, steps: [{resources: [*conditional, {name: r, base: *large, condition: *isStale}]}]}
- {name: overriding-condition, <<: *isSmall, steps: [{resources: [{name: r, base: *large}, *conditional]}]}
- {name: false-overriding-condition, <<: *isLarge, steps: [{resources: [{name: r, base: *large}, {<<: *conditional, condition: *isStale}]}]}
- {name: condition-before-a-false-one, <<: *isSmall, steps: [{resources: [*conditional, {name: r, base: *large, condition: "false"}]}]}
- {name: condition-overriding-an-earlier-step, <<: *isSmall, laterStep: true, steps: [{resources: [{name: r, base: *large}]}, {resources: [*conditional]}]}
- {name: condition-with-no-base, <<: *isLarge, steps: [{resources: [{name: r, base: *small}, {name: r, condition: *isLive, patches: [*enlarge]}]}]}
- {name: false-condition-with-no-base, <<: *isSmall, steps: [{resources: [{name: r, base: *small}, {name: r, condition: *isStale, patches: [*enlarge]}]}]}
- {name: select-condition, <<: *isLarge, steps: [{resources: [{name: r, base: *small}, {name: all, select: {kind: Thing}, condition: *isLive, patches: [*enlarge]}]}]}
- {name: false-select-condition, <<: *isSmall, steps: [{resources: [{name: r, base: *small}, {name: all, select: {kind: Thing}, condition: *isStale, patches: [*enlarge]}]}]}
- {name: condition-then-no-base, <<: *isLarge, steps: [{resources: [*conditional, {name: r, patches: [*enlarge]}]}]}

# The patch would not hold the resource back by itself.
- name: condition-with-no-base-and-an-optional-patch
  <<: *isLarge
  steps: [{resources: [{name: r, base: *small}, {name: r, condition: *isLive, patches: [{<<: *enlarge, policy: *optional}]}]}]

- name: opposite-conditions-that-read-the-resource
  <<: *isSmall
  steps:
  - resources:
    - *conditional
    - {name: r, base: *large, condition: *isStale, patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: status.out}]}
  xr: {status.out: null}

- name: condition-then-an-append
  <<: &appendedOnce {reads: expression, resources: {r: {spec.rules: [a, z]}}}
  steps: [{resources: [&conditionalList {name: r, base: *listed, condition: *isLive}, {name: r, patches: [*appendDeep]}]}]

- name: condition-then-an-append-in-a-later-step
  <<: *appendedOnce
  steps: [{resources: [*conditionalList]}, {resources: [{name: r, patches: [*appendDeep]}]}]

- name: condition-then-an-append-two-steps-later
  <<: *appendedOnce
  steps:
  - resources: [*conditionalList]
  - environment: {patches: [{value: a, toFieldPath: unrelated}]}
  - resources: [{name: all, select: {kind: Thing}, patches: [*appendDeep]}]

- name: condition-with-origin-labels
  <<: *isSmall
  steps: [{originLabels: true, resources: [*conditional]}]
  laterStep: true

# An optional field path gives nothing for a deleted resource, so that is spared.
- name: condition-on-a-resource-that-is-read
  <<: *isSmall
  steps: [{resources: [{<<: *conditional, patches: [{type: ToCompositeFieldPath, fromFieldPath: spec.size, toFieldPath: status.out}]}]}]
  xr: {status.out: small}
  spare: [r]

# Loops

- {name: loop, <<: *items, steps: [{resources: [&loop {<<: *r, forEach: {in: "['a', $BOX.value]"}}]}]}
- {name: loop-over-a-map, <<: *items, steps: [{resources: [{<<: *r, forEach: {in: "{'a': 1, $BOX.value: 2}"}}]}]}
- {name: loop-key, <<: *items, steps: [{resources: [{<<: *r, forEach: {in: "[1, 2]", key: "each.value == 1 ? 'a' : $BOX.value"}}]}]}
- {name: loop-over-a-filter, <<: *items, steps: [{resources: [{<<: *r, forEach: {in: "['a', 'live', 'stale'].filter(k, k == 'a' || k == $BOX.value)"}}]}]}
- {name: item-condition, <<: *items, steps: [{resources: [{<<: *r, forEach: {in: "['a', 'live', 'stale']"}, condition: each.value == 'a' || each.value == $BOX.value}]}]}
- {name: loop-then-no-base, <<: *items, steps: [{resources: [*loop]}, {resources: [{name: r-a, patches: [*enlarge]}]}]}

- name: loop-over-null
  reads: expression
  steps: [{resources: [{<<: *r, forEach: {in: "has(xr.spec.zones) && $BOX.value == 'live' ? xr.spec.zones : null"}}]}]
  provide: [{xr: {spec: {zones: [a]}}}]
  losses: [{xr: {spec: {zones: null}}}]
  resources: {r-a: {}}
  constant: true

- name: loop-with-patches
  reads: expression
  steps:
  - resources:
    - <<: *loop
      patches:
      - {expression: each.value, toFieldPath: spec.zone}
      - {type: ToCompositeFieldPath, expression: "[each.value]", toFieldPath: status.out, policy: *append}
  resources: {r-a: {spec.zone: a}, r-live: {spec.zone: live}}
  xr: {status.out: [a, live]}

# Only patches that read a kept item run for it. Its value and its place in the order are not known then.
- name: loop-whose-order-shows
  <<: *items
  steps:
  - resources:
    - <<: *r
      forEach: {in: "[$BOX.value, 'a']"}
      patches: [{expression: each.key, toFieldPath: spec.zone}, {<<: *status, expression: "[self.spec.zone]", policy: *append}]
  xr: {status.out: [live, a]}

- name: item-with-a-default
  reads: expression
  steps: [{resources: [{<<: *r, forEach: {in: "[$BOX.value]"}, patches: [{<<: *status, expression: self.kind + each.value, default: none}]}]}]
  resources: {r-live: {}}
  xr: {status.out: Thinglive}

- name: loop-then-an-append-in-a-later-step
  reads: expression
  steps: [{resources: [{<<: *loop, base: *listed}]}, {resources: [{name: all, select: {kind: Thing}, patches: [*appendDeep]}]}]
  resources: {r-a: {spec.rules: [a, z]}, r-live: {spec.rules: [a, z]}}

- name: loop-over-items
  reads: expression
  steps: [{resources: [*loop, {<<: *other, forEach: {in: "items.r.map(i, i.metadata.annotations['crossplane.io/composition-resource-name'])"}}]}]
  resources: {r-a: {}, r-live: {}, other-r-a: {}, other-r-live: {}}

# A patch to a resource

- {name: expression, <<: *sized, steps: [{resources: [{<<: *r, patches: [*size]}]}]}
- {name: expression-over-the-base, <<: *sized, steps: [{resources: [{name: r, base: *small, patches: [*size]}]}]}
- {name: expression-over-a-patch, <<: *sized, steps: [{resources: [{<<: *r, patches: [*enlarge, *size]}]}]}
- {name: expression-with-no-base, <<: *sized, laterStep: true, steps: [{resources: [{name: r, base: *small}]}, {resources: [{name: r, patches: [*size]}]}]}
- {name: select-expression, <<: *sized, steps: [{resources: [{name: r, base: *small}, {name: all, select: {kind: Thing}, patches: [*size]}]}]}
- {name: cel-transform, <<: *sized, steps: [{resources: [{<<: *r, patches: [{<<: *enlarge, transforms: [{type: cel, cel: {expression: $BOX.value}}]}]}]}]}
- {name: required-path, <<: *sized, reads: requiredPath, steps: [{resources: [{name: r, base: *small, patches: [{<<: *sizeByPath, policy: *required}]}]}]}
- {name: required-combine, <<: *sized, reads: requiredPath, steps: [{resources: [{name: r, base: *small, patches: [{<<: *sizeByCombine, policy: *required}]}]}]}
- {name: patch-condition, <<: *isLarge, steps: [{resources: [{name: r, base: *small, patches: [{<<: *enlarge, condition: *isLive}]}]}]}
- {name: false-patch-condition, <<: *isSmall, steps: [{resources: [{name: r, base: *small, patches: [{<<: *enlarge, condition: *isStale}]}]}]}
- {name: false-patch-condition-on-no-field, reads: expression, steps: [{resources: [{<<: *r, patches: [{<<: *enlarge, condition: *isStale}]}]}], resources: {r: {spec: null}}}

- name: patch-set-condition
  <<: *isLarge
  steps:
  - patchSets: [{name: enlarge, patches: [*enlarge]}]
    resources: [{name: r, base: *small, patches: [{type: PatchSet, patchSetName: enlarge, condition: *isLive}]}]

- name: false-condition-that-guards-against-an-error
  <<: *isSmall
  steps: [{resources: [{name: r, base: *small}, {name: r, condition: *isStale, patches: [{<<: *enlarge, condition: 1 / 0 == 1}]}]}]

- name: optional-expression
  <<: *sized
  steps:
  - resources:
    - name: r
      base: *small
      patches: [{<<: *size, policy: *optional}, {expression: xr.spec.never, toFieldPath: spec.note, policy: *optional}]
  spare: [r]

- name: transforms
  reads: expression
  steps: [{resources: [{<<: *r, patches: [{<<: *size, transforms: [{type: string, string: {fmt: "very-%s"}}]}]}]}]
  resources: {r: {spec.size: very-live}}

- name: replacing-an-object
  <<: *sized
  steps: [{resources: [{name: r, base: *listed, patches: [{expression: "{'size': $BOX.value}", toFieldPath: spec}]}]}]

# The field is absent because of a patch that is now unknown, so it has to stay absent.
- name: removing-a-field
  <<: *sized
  steps:
  - resources:
    - name: r
      base: *listed
      patches: [{value: {size: live}, toFieldPath: spec, condition: *isLive}]

- name: null-over-the-base
  reads: expression
  steps: [{resources: [{name: r, base: *small, patches: [{<<: *size, expression: "$BOX.value == 'live' ? null : dyn('large')"}]}]}]
  resources: {r: {spec: {size: null}}}

# The first patch writes only while the tier is missing, and the second has to take that out again.
- name: false-patch-condition-over-a-fallback
  reads: expression
  steps:
  - resources:
    - <<: *r
      patches: [{<<: *enlarge, condition: "!has(xr.spec.tier)"}, {<<: *enlarge, condition: xr.spec.tier != 'free' || $BOX.value != 'live'}]
  provide: [{xr: {spec: {tier: free}}}]
  losses: [{xr: {spec: {tier: null}}}]
  resources: {r: {spec: null}}

- name: label-that-is-selected
  reads: expression
  steps:
  - resources:
    - {<<: *r, patches: [{<<: *size, toFieldPath: metadata.labels.tier}]}
    - {name: all, select: {matchLabels: {tier: live}}, patches: [*enlarge]}
  resources: {r: {metadata.labels.tier: live, spec.size: large}}

- name: all-labels
  reads: expression
  steps: [{resources: [{<<: *r, patches: [{expression: "{'tier': $BOX.value}", toFieldPath: metadata.labels}]}]}]
  resources: {r: {metadata.labels.tier: live}}

- name: name
  reads: expression
  steps: [{resources: [{<<: *r, patches: [{<<: *size, toFieldPath: metadata.name}]}]}]
  resources: {r: {metadata.name: live}}
  constant: true

- name: list-index
  reads: expression
  steps: [{resources: [{name: r, base: *listed, patches: [{<<: *size, toFieldPath: "spec.rules[1]"}]}]}]
  resources: {r: {spec.rules: [a, live]}}

- name: wildcard
  reads: expression
  steps: [{resources: [{name: r, base: &ruled {<<: *thing, spec: {rules: [{name: a, to: one}, {name: b, to: two}]}}, patches: [{<<: *size, toFieldPath: "spec.rules[*].to"}]}]}]
  resources: {r: {spec.rules: [{name: a, to: live}, {name: b, to: live}]}}

- name: wildcard-with-a-false-condition
  reads: expression
  steps: [{resources: [{name: r, base: *ruled, patches: [{value: all, toFieldPath: "spec.rules[*].to", condition: *isStale}]}]}]
  resources: {r: {spec.rules: [{name: a, to: one}, {name: b, to: two}]}}

- name: filter
  reads: expression
  steps: [{resources: [{name: r, base: *ruled, patches: [{<<: *size, toFieldPath: "spec.rules[?(@.name=='b')].to"}]}]}]
  resources: {r: {spec.rules: [{name: a, to: one}, {name: b, to: live}]}}

- name: filter-that-appends
  reads: expression
  steps:
  - resources:
    - name: r
      base: *ruled
      patches: [{<<: *size, toFieldPath: "spec.rules[?(@.name=='c')].to"}, {value: four, toFieldPath: "spec.rules[?(@.name=='d')].to"}]
  resources: {r: {spec.rules: [{name: a, to: one}, {name: b, to: two}, {name: c, to: live}, {name: d, to: four}]}}

# Merging

- name: merge
  reads: expression
  steps:
  - resources:
    - name: r
      base: &partial {<<: *thing, spec: {size: small, zone: "", rules: [a]}}
      patches: [&merge {expression: "{'size': $BOX.value, 'zone': $BOX.value, 'tier': $BOX.value, 'rules': [$BOX.value]}", toFieldPath: spec, policy: {toFieldPath: MergeObjects}}]
  resources: {r: {spec: {size: small, zone: live, tier: live, rules: [a]}}}

- name: merge-and-append
  reads: expression
  steps: [{resources: [{name: r, base: *partial, patches: [{<<: *merge, policy: {toFieldPath: MergeObjectsAppendArrays}}]}]}]
  resources: {r: {spec: {size: small, zone: live, tier: live, rules: [a, live]}}}

- name: forced-merge
  reads: expression
  steps: [{resources: [{name: r, base: *partial, patches: [{<<: *merge, policy: *force}]}]}]
  resources: {r: {spec: {size: live, zone: live, tier: live, rules: [live]}}}

- name: forced-merge-and-append
  reads: expression
  steps: [{resources: [{name: r, base: *partial, patches: [{<<: *merge, policy: *append}, *appendDeep]}]}]
  resources: {r: {spec: {size: live, zone: live, tier: live, rules: [a, live, z]}}}

- name: forced-merge-by-path
  reads: requiredPath
  steps:
  - resources:
    - name: r
      base: *small
      patches:
      - {<<: *sizeByPath, toFieldPath: spec, policy: {<<: [*required, *force]}, transforms: [{type: cel, cel: {expression: "{'size': value}"}}]}
  resources: {r: {spec: {size: live}}}

- name: append-between-others
  <<: &appended {reads: expression, resources: {r: {spec.rules: [a, live, z]}}}
  steps: [{resources: [{<<: *r, patches: [{value: [a], toFieldPath: spec.rules, policy: *append}, *appendValue, *appendDeep]}]}]

- {name: append-then-another-entry, <<: *appended, steps: [{resources: [&appending {name: r, base: *listed, patches: [*appendValue]}, {name: r, patches: [*appendDeep]}]}]}
- {name: append-then-a-later-step, <<: *appended, steps: [{resources: [*appending]}, {resources: [{name: r, patches: [*appendDeep]}]}]}

- name: replace-then-append
  <<: *appended
  steps: [{resources: [{<<: *r, patches: [{expression: "['a', $BOX.value]", toFieldPath: spec.rules}, *appendDeep]}]}]

- name: append-then-patch-an-item
  reads: expression
  steps:
  - resources:
    - name: r
      base: *ruled
      patches: [{<<: *appendValue, expression: "[{'name': $BOX.value}]"}, {value: other, toFieldPath: "spec.rules[0].to"}]
  resources: {r: {spec.rules: [{name: a, to: other}, {name: b, to: two}, {name: live}]}}

# Readers that would take an absent value for an answer

- {name: optional-field, <<: *sized, reads: lenientExpression, steps: [{resources: [{<<: *r, patches: [{<<: *size, expression: "$BOX.?value.orValue('none')"}]}]}]}
- {name: empty-optional, <<: *sized, reads: lenientExpression, steps: [{resources: [{<<: *r, patches: [{<<: *size, expression: "$BOX[?'value']"}]}]}]}
- {name: expression-default, <<: *sized, reads: patchDefault, steps: [{resources: [{<<: *r, patches: [{<<: *size, default: none}]}]}]}
- {name: has, <<: *exists, reads: lenientExpression, steps: [{resources: [{<<: *r, condition: has($BOX.value) && $BOX.value == 'live'}]}]}
- {name: in, <<: *exists, reads: lenientExpression, steps: [{resources: [{<<: *r, condition: "'value' in $BOX && $BOX.value == 'live'"}]}]}
- {name: macro-over-the-box, <<: *exists, reads: lenientExpression, steps: [{resources: [{<<: *r, condition: "$BOX.exists(k, v, v == 'live')"}]}]}
- {name: loop-over-the-box, reads: lenientExpression, steps: [{resources: [{<<: *r, forEach: {in: $BOX}, condition: each.value == 'live'}]}], resources: {r-value: {}}}
- {name: box-by-expression, reads: lenientExpression, steps: [{resources: [{<<: *r, patches: [{expression: $BOX, toFieldPath: spec}]}]}], resources: {r: {spec.value: live}}}
- {name: box-by-path, reads: lenientPath, steps: [{resources: [{<<: *r, patches: [{<<: *sizeByPath, fromFieldPath: $PATH, toFieldPath: spec}]}]}], resources: {r: {spec.value: live}}}
- {name: optional-path, <<: *sized, reads: lenientPath, steps: [{resources: [{name: r, base: *small, patches: [*sizeByPath]}]}]}
- {name: optional-combine, <<: *sized, reads: lenientPath, steps: [{resources: [{name: r, base: *small, patches: [*sizeByCombine]}]}]}
- {name: path-default, <<: *sized, reads: lenientPath, steps: [{resources: [{<<: *r, patches: [{<<: *sizeByPath, default: none}]}]}]}

- name: combine-default
  <<: *sized
  reads: lenientPath
  steps:
  - resources:
    - <<: *r
      patches: [{<<: *sizeByCombine, combine: {variables: [{fromFieldPath: $PATH.value, default: none}], strategy: string, string: {fmt: "%s"}}}]

# Secrets, whose stringData the API server stores as data

- name: string-data
  <<: &stored {reads: expression, resources: {r: {data: {key: bGl2ZQ==}}}}
  steps: [{resources: [{name: r, base: {<<: *secret, stringData: {key: changeme}}, patches: [{<<: *size, toFieldPath: stringData.key}]}]}]

- {name: all-string-data, <<: *stored, steps: [{resources: [{name: r, base: *secret, patches: [&allKeys {expression: "{'key': $BOX.value}", toFieldPath: stringData}]}]}]}
- {name: merged-string-data, <<: *stored, steps: [{resources: [{name: r, base: {<<: *secret, stringData: {key: changeme}}, patches: [{<<: *allKeys, policy: *force}]}]}]}
- {name: condition-on-a-secret, <<: *stored, steps: [{resources: [{name: r, base: {<<: *secret, stringData: {key: live}}, condition: *isLive}]}]}

- name: data
  <<: *stored
  steps: [{resources: [{name: r, base: *secret, patches: [{<<: *size, toFieldPath: data.key, transforms: [{type: string, string: {type: Convert, convert: ToBase64}}]}]}]}]

# The XR's status

- {name: status, <<: *reported, steps: [{resources: [{<<: *r, patches: [*status]}]}]}
- {name: status-over-a-default, <<: *reported, steps: [{resources: [{<<: *r, patches: [&pending {type: ToCompositeFieldPath, value: pending, toFieldPath: status.out}, *status]}]}]}
- {name: status-condition, <<: *reported, steps: [{resources: [{<<: *r, patches: [&reportLive {<<: *pending, value: live, condition: *isLive}]}]}]}
- {name: status-of-a-conditional-entry, <<: *reported, steps: [{resources: [{<<: *r, condition: *isLive, patches: [{<<: *pending, value: live}]}]}]}
- {name: false-status-condition, <<: *exists, steps: [{resources: [{<<: *r, patches: [{<<: *pending, condition: *isStale}]}]}], xr: {status.out: null}}
- {name: status-of-no-entry, reads: expression, laterStep: true, steps: [{environment: {patches: [*status]}}], xr: {status.out: live}}

- name: status-of-a-held-back-entry
  <<: *reported
  steps: [{resources: [{<<: *r, patches: [*size, {<<: *status, expression: self.spec.size}]}]}]

- name: status-append
  <<: *exists
  steps:
  - resources:
    - <<: *r
      patches:
      - {<<: *pending, value: {rules: [a]}}
      - {<<: *status, expression: "{'rules': [$BOX.value]}", policy: *append}
      - &reportMore {<<: *pending, value: {rules: [z]}, policy: *append}
  xr: {status.out: {rules: [a, live, z]}}

- name: status-append-then-a-later-step
  <<: *exists
  steps:
  - resources: [{<<: *r, patches: [{<<: *status, expression: "{'rules': [$BOX.value]}", policy: *append}]}]
  - environment: {patches: [*reportMore]}
  xr: {status.out: {rules: [live, z]}}

# Connection details

- {name: connection-detail, <<: *connected, steps: [&connecting {resources: [{<<: *r, connectionDetails: [*detail, *port]}]}]}
- {name: connection-detail-of-a-conditional-entry, <<: *connected, steps: [{resources: [{<<: *r, condition: *isLive, connectionDetails: [{name: key, value: live}, *port]}]}]}
- {name: connection-detail-of-a-held-back-entry, <<: *connected, steps: [{resources: [{<<: *r, patches: [*size], connectionDetails: [{name: key, fromFieldPath: spec.size}, *port]}]}]}
- {name: connection-detail-then-another-step, <<: *connected, steps: [*connecting, {environment: {patches: [{value: a, toFieldPath: unrelated}]}}]}

- name: connection-detail-over-a-default-then-another-step
  <<: *connected
  steps:
  - resources: [{<<: *r, connectionDetails: [&staleKey {name: key, value: stale}, *detail, *port]}]
  - environment: {patches: [{value: a, toFieldPath: unrelated}]}

- name: connection-detail-under-a-false-condition-with-no-base
  <<: *connected
  steps: [{resources: [{<<: *r, connectionDetails: [{name: key, value: live}, *port]}, {name: r, condition: *isStale, connectionDetails: [*staleKey]}]}]

- name: only-connection-detail
  <<: *connected
  steps: [&onlyDetail {resources: [{<<: *r, connectionDetails: [*detail]}]}]
  resources: {r: {}, x-connection-secret: {data: {key: bGl2ZQ==}}}

- name: connection-details-of-two-steps
  <<: *connected
  steps: [*onlyDetail, {resources: [{<<: *other, connectionDetails: [*port]}]}]
  resources: {r: {}, other: {}, x-connection-secret: {data: {key: bGl2ZQ==, port: MQ==}}}

- name: connection-details-of-a-loop
  <<: *connected
  steps: [{resources: [{<<: *r, forEach: {in: "[$BOX.value]"}, connectionDetails: [{<<: *detail, expression: each.value}, *port]}]}]
  resources: {r-live: {}, x-connection-secret: {data: {key: bGl2ZQ==, port: MQ==}}}

- name: connection-details-from-the-provider
  <<: *connected
  steps:
  - resources:
    - name: r
      base: {<<: *thing, spec: {writeConnectionSecretToRef: {name: from-provider}}}
      connectionDetails:
      - *detail
      - {fromConnectionSecretKey: password}
      - {name: copy, type: FromExpression, expression: secrets.r.password}
      - {name: host, fromFieldPath: status.host}
  provide: [{resources: {r: {connectionDetails: {password: a}, status: {host: b}}}}]
  losses: [{resources: {r: {connectionDetails: {user: c}}}}, {resources: {r: {status: {host: null}}}}]
  resources: {r: {}, x-connection-secret: {data: {key: bGl2ZQ==, password: YQ==, copy: YQ==, host: Yg==}}}

- name: connection-secret-name
  reads: expression
  laterStep: true
  steps:
  - resources: [{<<: *r, connectionDetails: [*port]}]
    writeConnectionSecretToRef: {patches: [{expression: $BOX.value, toFieldPath: name}]}
  resources: {r: {}, x-connection-secret: {metadata.name: live}}
  spare: [r]
  constant: true

# Required resources. These are composed ones, so that a carrier has the others to itself.

- name: required-by-name
  <<: &looksUp {reads: expression, laterStep: true, resources: {r: {spec.size: live}, live: {}, stale: {}}}
  steps:
  - requiredResources: [{name: found, apiVersion: example.org/v1, kind: Other, nameExpression: $BOX.value, namespaceExpression: "'team'"}]
    resources:
    - &live {name: live, base: {apiVersion: example.org/v1, kind: Other, metadata: {name: live, labels: {tier: live}}}}
    - &stale {name: stale, base: {apiVersion: example.org/v1, kind: Other, metadata: {name: stale, labels: {tier: stale}}}}
    - &found {<<: *r, patches: [{<<: *size, expression: "required.found[0].metadata.name"}]}

# A lookup that finds nothing is an answer, so what it finds is spared.
- name: loop-over-required-by-labels
  <<: *looksUp
  steps:
  - requiredResources: [{name: found, apiVersion: example.org/v1, kind: Other, labelsExpression: "{'tier': $BOX.value}"}]
    resources: [*live, *stale, {<<: *r, forEach: {in: "required.found.map(o, o.metadata.name)"}}]
  resources: {r-live: {}, live: {}, stale: {}}
  spare: [live]

- name: required-by-namespace
  <<: *looksUp
  steps:
  - requiredResources:
    - {name: found, apiVersion: example.org/v1, kind: Other, nameExpression: "'live'", namespaceExpression: "$BOX.value == 'live' ? 'team' : 'elsewhere'"}
    resources: [*live, {<<: *r, condition: "size(required.?found.orValue([])) > 0"}]
  resources: {r: {}, live: {}}
  spare: [live]

# Lifecycles and dependencies

- {name: entry-that-is-never-updated, <<: *sized, constant: true, steps: [{resources: [{<<: *r, lifecycle: {update: Skip}, patches: [*size]}]}]}
- {name: patch-that-is-never-updated, <<: *sized, constant: true, steps: [{resources: [{<<: *r, patches: [{<<: *size, policy: {update: Skip}}]}]}]}
- {name: entry-that-is-never-deleted, <<: *isSmall, constant: true, spare: [r], steps: [{resources: [{<<: *conditional, lifecycle: {delete: Skip}}]}]}
- {name: items-that-are-never-deleted, <<: *items, spare: [r-a, r-live], steps: [{resources: [{<<: *loop, lifecycle: {delete: Skip}}]}]}

- name: dependency
  reads: expression
  steps: [{resources: [{<<: *other, readinessChecks: [{type: Expression, expression: *isLive}]}, {name: r, base: *small, dependsOn: [other]}]}]
  resources: {r: {}, other: {}}
  constant: true

# Templates

- {name: template, <<: *sized, steps: [{resources: [{name: r, template: {<<: *thing, spec: {size: &read "${$BOX.value}"}}}]}]}
- {name: template-with-a-fallback, <<: *sized, reads: lenientExpression, steps: [{resources: [{name: r, template: {<<: *thing, spec: {size: "${$BOX.?value}"}}}]}]}
- {name: template-string-in-a-secret, <<: *stored, steps: [{resources: [{name: r, template: {<<: *secret, stringData: {key: "l${$BOX.value.substring(1)}"}}}]}]}

# $BOX is not replaced in a key.
- name: template-key
  reads: expression
  steps: [{resources: [{name: r, vars: {key: *read}, template: {<<: *thing, spec: {"${vars.key}": a}}}]}]
  resources: {r: {spec: {live: a}}}

- name: template-then-appends
  reads: expression
  steps:
  - resources: [{name: r, template: {<<: *thing, spec: {rules: [a, *read]}}, patches: [{value: [b], toFieldPath: spec.rules, policy: *append}]}]
  - resources: [{name: r, patches: [*appendDeep]}]
  resources: {r: {spec.rules: [a, live, b, z]}}

# Variables

- name: variable-chain-of-the-input
  <<: *sized
  laterStep: true
  steps: [{vars: {size: "${vars.?got.orValue('none')}", got: *read}, resources: [{name: r, template: {<<: *thing, spec: {size: "${vars.size}"}}}]}]

- name: variable-field-in-a-condition
  <<: *exists
  steps: [{resources: [{<<: *r, vars: {got: {never: "${xr.spec.never}", value: *read}}, condition: has(vars.got.value) && vars.got.value == 'live'}]}]

# Matrices, and loops that name their resources

- name: matrix
  reads: expression
  steps: [{resources: [{name: r, forEach: {matrix: {tier: [a, *read], zone: [b]}}, template: {<<: *thing, spec: {size: "${each.value.tier}"}}}]}]
  resources: {r-a-b: {spec.size: a}, r-live-b: {spec.size: live}}

- name: matrix-part-that-is-left-out
  reads: expression
  steps: [{resources: [{<<: *r, forEach: {matrix: {tier: "${[$BOX.value]}", zone: "${xr.spec.?zones}"}}}]}]
  provide: [{xr: {spec: {zones: [a]}}}]
  losses: [{xr: {spec: {zones: null}}}]
  resources: {r-live-a: {}}

- name: resource-names
  reads: expression
  steps:
  - resources:
    - <<: *loop
      resourceName: ${each.key}-thing
      patches: [{<<: *status, expression: "{each.key: self.kind}", policy: *force}]
  - resources: [{name: a-thing, patches: [*appendDeep]}]
  resources: {a-thing: {spec.rules: [z]}, live-thing: {}}
  xr: {status.out: {a: Thing, live: Thing}}

# The template of the XR's status

- name: template-of-the-status
  reads: expression
  steps: [{status: {out: {field: *read, list: [a, *read], never: "${xr.spec.never}"}}}]
  xr: {status.out: {field: live, list: [a, live]}}

- {name: template-of-the-status-over-a-patch, <<: *reported, steps: [{resources: [{<<: *r, patches: [*pending]}], status: {out: *read}}]}

- name: template-of-the-status-with-a-computed-key
  reads: expression
  laterStep: true
  steps: [{vars: {key: *read}, status: {out: {fixed: a, "${vars.key}": b}}}]
  xr: {status.out: {fixed: a, live: b}}
