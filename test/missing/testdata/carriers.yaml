# Ways to carry a value. The fields are those of carrier and part, in table_test.go.
#
# The sample gives a row any partner. So a row that is here for a rule has to show it with every use, which usually
# takes a default that a missing mark would let through.
#
# Not here, as they say that absence is an answer: an optional field path, and `.?`, has() or a default on the way.

shared:
- &source {name: source, base: {apiVersion: example.org/v1, kind: Source}}
- &relay {name: relay, base: {apiVersion: example.org/v1, kind: Relay}}
- &required {fromFieldPath: Required}
- &default {value: stale, toFieldPath: box.value}
- &defaults {patches: [*default]}
- &byExpression {type: ToEnvironmentFieldPath, expression: self.status.box.value, toFieldPath: box.value}
- &byPath {type: ToEnvironmentFieldPath, fromFieldPath: status.box.value, toFieldPath: box.value, policy: *required}
- &byCombine
  type: CombineToEnvironment
  combine: {variables: [{fromFieldPath: status.box.value}], strategy: string, string: {fmt: "%s"}}
  toFieldPath: box.value
  policy: *required
- &literal {type: ToEnvironmentFieldPath, value: live, toFieldPath: box.value}
- &isLive resources.source.status.box.value == 'live'

# The value starts in the status of the resource "source".
- &observed
  provide: [&arrives {resources: {source: {status: {box: {value: live}}}}}]
  losses: [&vanishes {resources: {source: {status: {box: {value: null}}}}}]
  resources: {source: {}}
- &inEnvironment {<<: *observed, box: environment.box, from: Environment, path: box, leaves: mark}
- &inContext {<<: *observed, box: context.box, from: Context, path: box, leaves: mark}
- &inList {<<: *inEnvironment, box: "environment.list[size(environment.list) - 1]", path: "list[1]"}
- &inStatus {<<: *observed, box: xr.status.box, from: Composite, path: status.box, leaves: liveValue, xr: {status.box: {value: live}}}

# It passes the resource "relay", which can be deleted while the value is missing.
- &relayed
  <<: *inEnvironment
  resources: {source: {}, relay: {}}
  losses: [*vanishes, {resources: {source: {status: {box: null}}, relay: {delete: true}}}]

# The source waits for the resource "gate", so it is held back when both are deleted.
- &gate {name: gate, base: {apiVersion: example.org/v1, kind: Gate}}
- &gated
  <<: *inEnvironment
  resources: {source: {}, gate: {}}
  provide: [{resources: {gate: {ready: true}}}, *arrives]
  losses: [{resources: {source: {delete: true}, gate: {delete: true}}}]

# There is a resource for each item of a loop.
- &loop {<<: *source, forEach: {in: "['a', 'b']"}}
- &looped
  resources: {source-a: {}, source-b: {}}
  provide: [{resources: {source-a: {status: {box: {value: first}}}, source-b: {status: {box: {value: live}}}}}]
  losses: [{resources: {source-b: {status: {box: {value: null}}}}}]

- &inSpec
  provide: [{xr: {spec: {box: {value: live}}}}]
  losses: [{xr: {spec: {box: {value: null}}}}, {xr: {spec: {box: null}}}]
- &settings {apiVersion: example.org/v1, kind: Settings, metadata: {name: settings, namespace: team}}

rows:

# Directly

- {name: resources, <<: *observed, steps: [{resources: [*source]}], box: resources.source.status.box, leaves: nothing}
- {name: xr-spec, <<: *inSpec, box: xr.spec.box, from: Composite, path: spec.box, leaves: nothing}

- name: items
  <<: *looped
  steps: [{resources: [*loop]}]
  box: items.source[size(items.source) - 1].status.box
  leaves: nothing
  thisStep: true

- name: required
  steps: [{requiredResources: [{name: settings, apiVersion: example.org/v1, kind: Settings, nameExpression: "'settings'", namespaceExpression: "'team'"}]}]
  provide: [{requiredResources: [{<<: *settings, box: {value: live}}]}]
  losses: [{requiredResources: []}, {requiredResources: [*settings]}]
  box: required.settings[0].box
  leaves: nothing
  thisStep: true

- name: given-environment
  provide: [{environment: {box: {value: live}}}]
  losses: [{environment: {box: {value: null}}}]
  box: environment.box
  from: Environment
  path: box
  leaves: nothing

- name: given-context
  provide: [{context: {box: {value: live}}}]
  losses: [{context: {box: null}}]
  box: context.box
  from: Context
  path: box
  leaves: nothing

# Through a resource's spec

- name: spec-of-another-resource
  <<: *observed
  steps: [{resources: [*source, {<<: *relay, patches: [{expression: resources.source.status.box.value, toFieldPath: spec.box.value}]}]}]
  resources: {source: {}, relay: {}}
  box: resources.relay.spec.box
  leaves: nothing

- name: own-spec-by-self
  <<: &inOwnSpec {<<: *observed, box: resources.source.spec.box, leaves: nothing, spare: [source]}
  steps: [{resources: [{<<: *source, patches: [{expression: self.status.box.value, toFieldPath: spec.box.value}]}]}]

- name: own-spec-by-resources
  <<: *inOwnSpec
  steps: [{resources: [{<<: *source, patches: [{expression: resources.source.status.box.value, toFieldPath: spec.box.value}]}]}]

- name: own-spec-by-a-mark
  <<: *inOwnSpec
  steps: [{resources: [{<<: *source, patches: [*byExpression, {expression: environment.box.value, toFieldPath: spec.box.value}]}]}]

- name: own-spec-by-a-path-to-an-earlier-steps-mark
  <<: *inOwnSpec
  steps:
  - resources: [{<<: *source, patches: [*byExpression]}]
  - resources: [{name: source, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: box.value, toFieldPath: spec.box.value}]}]

# Through the XR's status

- name: status-by-expression
  <<: *inStatus
  steps: &toStatus [{resources: [{<<: *source, patches: [{<<: *byExpression, type: ToCompositeFieldPath, toFieldPath: status.box.value}]}]}]

- name: status-by-path
  <<: *inStatus
  steps: [{resources: [{<<: *source, patches: [{<<: *byPath, type: ToCompositeFieldPath, toFieldPath: status.box.value}]}]}]

- name: status-by-combine
  <<: *inStatus
  steps: [{resources: [{<<: *source, patches: [{<<: *byCombine, type: CombineToComposite, toFieldPath: status.box.value}]}]}]

- name: status-of-a-held-back-entry
  <<: *inStatus
  resources: {source: {}, gate: {}}
  provide: [{resources: {gate: {ready: true}}}, *arrives]
  losses: [{resources: {source: {delete: true}, gate: {delete: true}}}]
  steps: [{resources: [*gate, {<<: *source, dependsOn: [gate], patches: [{<<: *byPath, type: ToCompositeFieldPath, toFieldPath: status.box.value}]}]}]

# As after a restore from a backup.
- {name: status-that-is-wiped, <<: *inStatus, steps: *toStatus, losses: [{xr: {status: null}}], leaves: nothing, wipesStatus: true}

# Through the environment or the context, by expression

- {name: environment, <<: *inEnvironment, steps: [{resources: [{<<: *source, patches: [*byExpression]}]}]}
- {name: environment-over-a-default, <<: *inEnvironment, steps: [&marking {environment: *defaults, resources: [{<<: *source, patches: [*byExpression]}]}]}
- {name: context, <<: *inContext, steps: [{resources: [{<<: *source, patches: [{<<: *byExpression, type: ToContextFieldPath}]}]}]}

- name: context-over-a-default
  <<: *inContext
  steps: [{resources: [{<<: *source, patches: [{<<: *default, type: ToContextFieldPath}, {<<: *byExpression, type: ToContextFieldPath}]}]}]

- name: environment-read-as-context
  <<: *inContext
  steps: [*marking]
  box: context['apiextensions.crossplane.io/environment'].box
  path: "[apiextensions.crossplane.io/environment].box"

- name: context-read-as-environment
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [{<<: *byExpression, type: ToContextFieldPath, toFieldPath: "[apiextensions.crossplane.io/environment].box.value"}]}]

- name: environment-patch
  <<: *inEnvironment
  steps: [{environment: {patches: [*default, {expression: resources.source.status.box.value, toFieldPath: box.value}]}, resources: [*source]}]

- name: environment-patch-from-the-xr
  <<: *inSpec
  steps: [{environment: {patches: [*default, {expression: xr.spec.box.value, toFieldPath: box.value}]}}]
  box: environment.box
  from: Environment
  path: box
  leaves: mark

- name: over-an-earlier-mark
  <<: *inEnvironment
  steps: [{environment: {patches: [{expression: xr.spec.never, toFieldPath: box.value}]}, resources: [{<<: *source, patches: [*byExpression]}]}]

- name: optional-policy
  <<: *inEnvironment
  steps: [{environment: *defaults, resources: [{<<: *source, patches: [{<<: *byExpression, policy: {fromFieldPath: Optional}}]}]}]

- name: cel-transform
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources:
    - <<: *source
      patches: [{<<: *literal, value: box, transforms: [{type: cel, cel: {expression: "resources.source.status[value].value"}}]}]

- name: whole-box
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [&wholeBox {<<: *byExpression, expression: "{'value': self.status.box.value}", toFieldPath: box}]}]

- name: merged
  <<: *inEnvironment
  steps: [{environment: *defaults, resources: [{<<: *source, patches: [{<<: *wholeBox, policy: {toFieldPath: ForceMergeObjects}}]}]}]

- name: with-defaults-merged-in-later
  <<: *inEnvironment
  steps: [{resources: [{<<: *source, patches: [*byExpression, {<<: *literal, value: {value: stale}, toFieldPath: box, policy: {toFieldPath: MergeObjects}}]}]}]

- name: with-a-sibling-merged-in-later
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [*byExpression, {<<: *literal, value: {other: a}, toFieldPath: box, policy: {toFieldPath: ForceMergeObjects}}]}]

- name: with-a-sibling-written-later
  <<: *inEnvironment
  steps: [{environment: *defaults, resources: [{<<: *source, patches: [*wholeBox, {<<: *literal, value: a, toFieldPath: box.other}]}]}]

- name: appended
  <<: *inList
  steps:
  - environment: {patches: [{value: [{value: first}], toFieldPath: list}]}
    resources: [{<<: *source, patches: [&append {<<: *byExpression, expression: "[{'value': self.status.box.value}]", toFieldPath: list, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}]}]

- name: list-index
  <<: *inList
  steps:
  - environment: &listDefaults {patches: [{value: [{name: a, value: stale}, {name: b, value: stale}], toFieldPath: list}]}
    resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: "list[1].value"}]}]

- name: wildcard
  <<: *inList
  steps: [{environment: *listDefaults, resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: "list[*].value"}]}]}]

# The list goes missing with the value, so the wildcard stands for no field.
- name: wildcard-over-no-items
  <<: *inList
  steps:
  - resources:
    - <<: *source
      patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.box.list, toFieldPath: list}, {<<: *byExpression, toFieldPath: "list[*].value"}]
  provide: [{resources: {source: {status: {box: {value: live, list: [{value: a}, {value: b}]}}}}}]
  losses: [{resources: {source: {status: {box: null}}}}]
  box: environment.?list[1].orValue({'value':'stale'})

- name: filter
  <<: *inList
  steps: [{environment: *listDefaults, resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: "list[?(@.name=='b')].value"}]}]}]
  box: environment.list.filter(i, i.name == 'b')[0]

# While the value is missing, the next item takes its place.
- name: filter-that-appends
  <<: *inList
  steps:
  - environment: {patches: [{value: [{name: a}], toFieldPath: list}]}
    resources:
    - <<: *source
      patches: [{<<: *byExpression, toFieldPath: "list[?(@.name=='b')].value"}, {<<: *literal, value: stale, toFieldPath: "list[?(@.name=='c')].value"}]
  box: environment.list[1]

- name: read-by-filter
  <<: *inList
  steps: [{environment: *listDefaults, resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: "list[1].value"}]}]}]
  box: environment.list[1]
  path: list[?(@.name=='b')]

- {name: read-as-a-whole, <<: *inEnvironment, steps: [*marking], box: "[environment.box][0]", from: "", path: ""}

- name: copied-by-a-path-above-the-mark
  <<: &copied {<<: *observed, resources: {source: {}, relay: {}}, box: resources.relay.spec.box, leaves: nothing}
  steps: [*marking, {resources: [{<<: *relay, patches: [&copy {type: FromEnvironmentFieldPath, fromFieldPath: box, toFieldPath: spec.box}]}]}]

- name: copied-by-a-path-inside-the-mark
  <<: *copied
  steps: [{resources: [{<<: *source, patches: [*wholeBox]}, {<<: *relay, patches: [{<<: *copy, fromFieldPath: box.value, toFieldPath: spec.box.value}]}]}]

- name: copied-with-a-fallback
  <<: *inEnvironment
  steps:
  - resources:
    - <<: *source
      patches:
      - {<<: *byExpression, toFieldPath: first}
      - {<<: *byExpression, expression: "environment.?first.orValue('stale')", toFieldPath: second}
      - {<<: *byExpression, expression: environment.second, default: stale}

- name: past-another-step
  <<: *inEnvironment
  steps: [*marking, {environment: {patches: [{value: a, toFieldPath: other}]}}]

- name: list-index-past-another-step
  <<: *inList
  steps:
  - {environment: *listDefaults, resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: "list[1].value"}]}]}
  - environment: {patches: [{value: a, toFieldPath: other}]}

- name: path-past-another-step
  <<: *inEnvironment
  leaves: markOverDefault
  steps: [{environment: *defaults, resources: [{<<: *source, patches: [*byPath]}]}, {environment: {patches: [{value: a, toFieldPath: other}]}}]

- name: past-a-step-whose-condition-is-false
  <<: *inEnvironment
  steps: [*marking, {condition: "false", environment: *defaults}, {environment: {patches: [{value: a, toFieldPath: other}]}}]

- name: past-a-step-that-requires-resources
  <<: *inEnvironment
  steps:
  - *marking
  - requiredResources: [{name: settings, apiVersion: example.org/v1, kind: Settings, nameExpression: "'settings'"}]
    environment: {patches: [{value: a, toFieldPath: other}]}

# Through the environment or the context, by a Required source

- {name: path, <<: *inEnvironment, leaves: markOverNothing, steps: [{resources: [{<<: *source, patches: [*byPath]}]}]}
- {name: path-over-a-default, <<: *inEnvironment, leaves: markOverDefault, steps: [{environment: *defaults, resources: [{<<: *source, patches: [*byPath]}]}]}
- {name: path-to-the-context, <<: *inContext, leaves: markOverNothing, steps: [{resources: [{<<: *source, patches: [{<<: *byPath, type: ToContextFieldPath}]}]}]}
- {name: combine, <<: *inEnvironment, leaves: markOverNothing, steps: [{resources: [{<<: *source, patches: [*byCombine]}]}]}
- {name: combine-over-a-default, <<: *inEnvironment, leaves: markOverDefault, steps: [{environment: *defaults, resources: [{<<: *source, patches: [*byCombine]}]}]}

- name: wildcard-path
  <<: *inEnvironment
  leaves: markOverDefault
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [{<<: *byPath, fromFieldPath: "status.list[*].value", transforms: [{type: cel, cel: {expression: "value[size(value) - 1]"}}]}]}]
  provide: [{resources: {source: {status: {list: [{value: stale}, {value: live}]}}}}]
  losses: [{resources: {source: {status: {list: [{value: stale}, {}]}}}}]

# The null is in a list, as a merge patch cannot put one anywhere else.
- name: null-into-a-transform
  <<: *inEnvironment
  leaves: markOverDefault
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [{<<: *byPath, fromFieldPath: "status.list[0]", transforms: [{type: string, string: {fmt: "%v"}}]}]}]
  provide: [{resources: {source: {status: {list: [live]}}}}]
  losses: [{resources: {source: {status: {list: [null]}}}}]

- name: expression-that-gives-null
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources: [{<<: *source, patches: [{<<: *byExpression, expression: "self.?status.?box.?value.orValue(null)", policy: *required}]}]

# By a patch that may not run

- name: patch-condition
  <<: *inEnvironment
  steps: [{environment: *defaults, resources: [{<<: *source, patches: [{<<: *literal, condition: *isLive}]}]}]

- name: patch-set-condition
  <<: *inEnvironment
  steps:
  - environment: *defaults
    patchSets: [{name: carry, patches: [*literal]}]
    resources: [{<<: *source, patches: [{type: PatchSet, patchSetName: carry, condition: *isLive}]}]

- name: entry-condition
  <<: *relayed
  steps: [{environment: *defaults, resources: [*source, {<<: *relay, condition: *isLive, patches: [*literal]}]}]

- name: condition-of-an-entry-with-no-base
  <<: *relayed
  steps: [{environment: *defaults, resources: [*source, *relay, {name: relay, condition: *isLive, patches: [*literal]}]}]

- name: input-condition
  <<: *inEnvironment
  steps:
  - {environment: *defaults, resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: first}]}]}
  - {condition: environment.first == 'live', environment: {patches: [*literal]}}
  - {environment: {patches: [{value: a, toFieldPath: other}]}}

- name: entry-held-back-by-a-patch
  <<: *relayed
  steps:
  - environment: *defaults
    resources: [*source, {<<: *relay, patches: [{expression: resources.source.status.box.value, toFieldPath: spec.value}, *literal]}]
  constant: true

- name: entry-held-back-by-a-dependency
  <<: *gated
  steps: [{environment: *defaults, resources: [*gate, {<<: *source, dependsOn: [gate], patches: [*byExpression]}]}]

- name: path-of-a-held-back-entry
  <<: *gated
  leaves: markOverDefault
  steps: [{environment: *defaults, resources: [*gate, {<<: *source, dependsOn: [gate], patches: [*byPath]}]}]

- name: no-base-on-a-held-back-resource
  <<: *gated
  steps: [{environment: *defaults, resources: [*gate, {<<: *source, dependsOn: [gate]}, {name: source, patches: [*byExpression]}]}]

- name: no-base-on-a-resource-that-an-earlier-step-held-back
  <<: *gated
  steps: [{environment: *defaults, resources: [*gate, {<<: *source, dependsOn: [gate]}]}, {resources: [{name: source, patches: [*byExpression]}]}]

- name: select
  <<: *inEnvironment
  steps: [{environment: *defaults, resources: [*source, {name: sources, select: {kind: Source}, patches: [*byExpression]}]}]

# A default does not stand in for a resource that does not exist.
- name: expression-with-a-default
  <<: &deletedOnly {<<: *inEnvironment, losses: [], provide: [], constant: true}
  steps:
  - resources:
    - <<: &filled {name: source, base: {apiVersion: example.org/v1, kind: Source, spec: {value: live}}}
      patches: [{<<: *byExpression, expression: self.spec.value, default: stale}]

- name: path-with-a-default
  <<: *deletedOnly
  leaves: markOverNothing
  steps: [{resources: [{<<: *filled, patches: [{<<: *byPath, fromFieldPath: spec.value, default: stale}]}]}]

# From a loop

- name: last-item
  <<: [*looped, *inEnvironment]
  steps: [{resources: [{<<: *loop, patches: [*byExpression]}]}]

- name: appended-items
  <<: [*looped, *inList]
  steps: [{resources: [{<<: *loop, patches: [*append]}]}]

- name: item-of-an-unknown-loop
  <<: *inEnvironment
  steps:
  - environment: *defaults
    resources: [*source, {<<: *relay, forEach: {in: "[resources.source.status.box.value]"}, patches: [{<<: *byExpression, expression: each.value}]}]
  resources: {source: {}, relay-live: {}}
  losses: [*vanishes, {resources: {source: {status: {box: null}}, relay-live: {delete: true}}}]

- name: items-of-an-unknown-loop
  <<: *observed
  steps: [{resources: [*source, {<<: *relay, forEach: {in: "['stale', resources.source.status.box.value]"}}]}]
  resources: {source: {}, relay-live: {}, relay-stale: {}}
  provide: [*arrives]
  losses: [*vanishes, {resources: {source: {status: {box: null}}, relay-live: {delete: true}}}]
  box: "{'value': size(items.relay) == 2 ? 'live' : 'stale'}"
  leaves: nothing
  thisStep: true

# Through the input's variables

- name: variable
  <<: &inVariable {<<: *observed, box: vars.box, leaves: unknownVariable, thisStep: true}
  steps: [{vars: {box: {value: &read "${resources.source.status.box.value}"}}, resources: [*source]}]

- name: variable-chain-with-a-fallback
  <<: *inVariable
  steps: [{vars: {box: "${{'value': vars.?second.orValue('stale')}}", second: "${vars.first.value}", first: {value: *read}}, resources: [*source]}]

- name: variable-beside-an-unknown-field
  <<: *inVariable
  steps: [{vars: {all: {never: "${xr.spec.never}", box: {value: *read}}}, resources: [*source]}]
  box: "vars.all[xr.kind == 'App' ? 'box' : 'never']"

# A list counts as one field. Otherwise the item before would take the value's place.
- name: variable-that-is-a-list
  <<: *inVariable
  steps: [{vars: {list: [stale, *read]}, resources: [*source]}]
  box: "{'value': vars.list[size(vars.list) - 1]}"

- {name: variable-over-a-mark, <<: *inVariable, leaves: mark, steps: [*marking, {vars: {box: "${environment.box}"}}]}

# The first entry reads it while the loop has yet to run, and that unknown must not last.
- name: variable-of-items
  <<: [*looped, *inVariable]
  steps:
  - vars: {box: {value: "${items.source[size(items.source) - 1].status.box.value}"}}
    resources: [{<<: *gate, patches: [{<<: *byExpression, expression: vars.box.value, toFieldPath: early}]}, *loop]
  resources: {gate: {}, source-a: {}, source-b: {}}

# Through an entry's variables

- name: variable-of-each-item
  <<: [*looped, *inEnvironment]
  steps:
  - environment: *defaults
    resources: [{<<: *loop, vars: {own: "${resources['source-' + each.key].status.box.value}"}, patches: [&byVariable {<<: *byExpression, expression: vars.own}]}]

- name: variable-of-an-entry-over-a-mark
  <<: *relayed
  steps:
  - environment: {patches: [*default, {<<: *default, toFieldPath: first}]}
    resources: [{<<: *source, patches: [{<<: *byExpression, toFieldPath: first}]}, {<<: *relay, vars: {own: "${environment.first}"}, patches: [*byVariable]}]

# Through a template

- name: template-of-another-resource
  <<: *copied
  steps: [{resources: [*source, &templated {name: relay, template: {apiVersion: example.org/v1, kind: Relay, spec: {box: {value: *read}}}}]}]

- name: template-that-holds-its-entry-back
  <<: *relayed
  steps: [{environment: *defaults, resources: [*source, {<<: *templated, patches: [{<<: *byExpression, expression: self.spec.box.value}]}]}]

- name: template-of-the-status
  <<: *inStatus
  steps: [{resources: [*source], status: {never: "${xr.spec.never}", box: {value: *read}}}]

# From a matrix, or a loop that names its resources

- name: matrix-item
  <<: &fromItem
    <<: *inEnvironment
    resources: {source: {}, relay-live-a: {}}
    losses: [*vanishes, {resources: {source: {status: {box: null}}, relay-live-a: {delete: true}}}]
  steps:
  - environment: *defaults
    resources: [*source, {<<: *relay, forEach: {matrix: {tier: [*read], zone: [a]}}, patches: [{<<: *byExpression, expression: each.value.tier}]}]

# The key cannot be told from such a name.
- name: resource-name-and-its-key
  <<: *fromItem
  steps:
  - environment: *defaults
    resources:
    - *source
    - <<: *relay
      forEach: {in: "[resources.source.status.box.value]"}
      resourceName: relay-${each.key}-a
      patches: [{<<: *byExpression, expression: "self.kind == 'Relay' ? each.key : 'stale'"}]

- name: resource-names-as-items
  <<: *observed
  steps: [{resources: [*source, {<<: *relay, forEach: {matrix: {tier: [stale, *read]}}, resourceName: "${each.key}-relay"}]}]
  resources: {source: {}, live-relay: {}, stale-relay: {}}
  losses: [*vanishes, {resources: {source: {status: {box: null}}, live-relay: {delete: true}}}]
  box: "{'value': size(items.relay) == 2 ? 'live' : 'stale'}"
  leaves: nothing
  thisStep: true
