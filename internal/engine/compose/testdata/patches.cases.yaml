# Order, paths, policies and sources.

- name: input-may-carry-metadata-and-nulls
  input: {metadata: {name: in, creationTimestamp: null, labels: {a: b}}, patchSets: null, environment: null, condition: null}
  resource: {patches: null, readinessChecks: null, lifecycle: null, forEach: null}
  want: {resources.r.kind: Thing}

- name: fields-that-a-type-has-no-use-for-are-ignored
  xr: {spec: {a: A}}
  input: {patchSets: [{name: s, patches: [{fromFieldPath: spec.a, toFieldPath: spec.set}]}]}
  resource:
    patches:
    - {type: "", fromFieldPath: spec.a, patchSetName: nowhere, combine: {}, transforms: [{type: string, math: {}, string: {type: "", fmt: "%s!", regexp: {match: "("}}}]}
    - {type: PatchSet, patchSetName: s, fromFieldPath: spec.b, toFieldPath: spec.c, policy: {fromFieldPath: Required}}
    - {type: CombineFromComposite, fromFieldPath: spec.b, toFieldPath: spec.both, combine: &one {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.a}]}}
  want: {resources.r.spec: {a: A!, set: A, both: A}}

- name: of-two-patch-sets-with-one-name-the-last-wins
  input: {patchSets: [{name: s, patches: [{value: 1, toFieldPath: spec.first}]}, {name: s, patches: [{value: 2, toFieldPath: spec.last}]}]}
  resource: {patches: [{type: PatchSet, patchSetName: s}]}
  want: {resources.r.spec: {last: 2}}

- name: malformed-paths-and-formats-lie-dormant
  resource:
    patches:
    - {type: ToCompositeFieldPath, fromFieldPath: "status..id"}
    - {fromFieldPath: spec.absent, transforms: [{type: string, string: {fmt: "%"}}]}
    - {expression: "xr.?absent", toFieldPath: "spec["}
  want: {resources.r: &thing {apiVersion: example.org/v1, kind: Thing}}

- {name: malformed-source-that-is-used, resource: {patches: [{fromFieldPath: "spec..a"}]}, fatal: ['resources[0].patches[0] ("r")', spec..a, malformed]}
- {name: malformed-target-that-is-used, resource: {patches: [{value: 1, toFieldPath: "spec["}]}, fatal: ["resources[0].patches[0]", malformed]}
- {name: reading-through-the-wrong-type, xr: {spec: {a: A}}, resource: {patches: [{fromFieldPath: spec.a.b}]}, fatal: ["spec.a is a string, not a map"]}
- {name: writing-through-the-wrong-type, resource: {patches: [{value: 1, toFieldPath: "kind[0]"}]}, fatal: ["kind is a string, not a list"]}
- {name: index-above-the-highest, resource: {patches: [{value: 1, toFieldPath: "l[1024]"}, {value: 1, toFieldPath: "m[1025]"}]}, fatal: ["patches[1]", limit, "1024"]}
- {name: wildcard-that-finds-no-field, resource: {base: {l: [{}]}, patches: [{value: 1, toFieldPath: "l[*].k"}]}, fatal: [placeholder]}

- name: a-failure-in-a-patch-set-names-both-places
  input: {patchSets: [{name: s, patches: [{fromFieldPath: kind.below}]}]}
  resource: {patches: [{type: PatchSet, patchSetName: s}]}
  fatal: ['patchSets[0].patches[0] via resources[0].patches[0] ("r")']

- name: an-empty-target-writes-nothing
  resource: {patches: [{fromFieldPath: kind, toFieldPath: ""}, {value: 1, toFieldPath: ""}, {expression: "1", toFieldPath: ""}]}
  want: {resources.r: *thing}

- name: null-is-copied-but-not-read-through
  xr: {spec: {a: null}}
  resource: {patches: [{fromFieldPath: spec.a, default: unused}, {fromFieldPath: spec.a.b, toFieldPath: spec.b}]}
  want: {resources.r.spec: {a: null}}

- name: default-stands-in-for-whatever-is-missing
  xr: {spec: {nothing: null}}
  resource:
    patches:
    - {fromFieldPath: spec.nothing, toFieldPath: spec.a, default: d, transforms: [{type: string, string: {fmt: "%s!"}}]}
    - {expression: xr.spec.absent, toFieldPath: spec.b, default: false}
    - {expression: "xr.spec.?absent", toFieldPath: spec.c, default: 0}
    - {type: CombineFromComposite, toFieldPath: spec.d, combine: *one, default: ""}
    - {fromFieldPath: "spec.absent[*].id", toFieldPath: spec.e, default: []}
  want: {resources.r.spec: {a: d!, b: false, c: 0, d: "", e: []}}

- name: only-a-printed-variable-must-not-be-null
  xr: {spec: {a: A, nothing: null}}
  resource: {patches: [{type: CombineFromComposite, toFieldPath: spec.o, combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.a}, {fromFieldPath: spec.nothing}]}}]}
  want: {resources.r.spec.o: A}

- {name: null-goes-into-json, value: null, transforms: [{type: string, string: {type: Convert, convert: ToJson}}], gives: "null"}
- {name: null-goes-into-cel, value: null, transforms: [{type: cel, cel: {expression: "value == null"}}], gives: true}
- {name: a-transform-may-give-no-value, value: {}, transforms: [{type: cel, cel: {expression: "value.?a"}}], missing: [resources.r.spec]}
- {name: map-to-null, value: a, transforms: [{type: map, map: {a: null}}], want: {resources.r.spec: {out: null}}}
- {name: omitted-settings, value: [a-b, c], transforms: [{type: string, string: {type: Join, join: {}}}, {type: string, string: {type: Replace, replace: {search: "-"}}}], gives: abc}
- {name: omitted-result, value: a, transforms: [{type: match, match: {patterns: [{literal: a}], fallbackValue: b}}], want: {resources.r.spec: {out: null}}}
- {name: fallback-to-input, value: z, transforms: [{type: match, match: {patterns: [{type: regexp, regexp: ^a, result: 1}], fallbackTo: Input}}], gives: z}
- {name: two-fallbacks-lie-dormant, value: a, transforms: &both [{type: match, match: {patterns: [{literal: a, result: 1}], fallbackTo: Input, fallbackValue: b}}], gives: 1}
- {name: two-fallbacks-are-fatal-when-used, value: z, transforms: *both, fatal: [fallbackValue]}
- {name: clamps-and-trims, value: 1, transforms: [{type: math, math: {type: ClampMin, clampMin: 123}}, {type: string, string: {type: TrimPrefix, trim: "1"}}, {type: string, string: {type: TrimSuffix, trim: "3"}}], gives: "2"}

- name: an-existing-resource-takes-its-lack-of-a-namespace
  observed: {r: {}}
  resource: {base: {metadata: {name: other, namespace: other}}}
  want: {resources.r.metadata: {name: x-r}}

- name: an-environment-with-a-type-keeps-it
  environment: {kind: Ours}
  resource: {}
  want: {environment: {kind: Ours}}

- name: a-missing-resource-lists-those-there-are
  desired: {b: {}, a: {}}
  input: {resources: [{name: c}]}
  fatal: ['resources[0] ("c")', "a, b"]

- name: entry-with-no-base-skips-what-this-step-left-out
  input: {resources: [{name: r, base: *thing, condition: "false"}, {name: r, patches: [{value: 1, toFieldPath: a}]}]}
  missing: [resources.r, xrReady]

- name: a-held-back-entrys-remaining-patches-do-not-run
  resource:
    patches:
    - {type: ToEnvironmentFieldPath, value: 1, toFieldPath: before}
    - &needs {fromFieldPath: spec.a, policy: {fromFieldPath: Required}}
    - {type: ToEnvironmentFieldPath, value: 1, toFieldPath: after}
  want: {environment.before: 1, xrReady: false}
  missing: [environment.after, resources.r]
  warning: [held back, spec.a]

- name: any-missing-variable-counts
  resource: {patches: [{type: CombineFromComposite, toFieldPath: a, combine: *one, policy: {fromFieldPath: Required}}]}
  missing: [resources.r]
  warning: [spec.a is not set]

- name: required-source-of-an-existing-resource-with-no-live-value
  observed: {r: {}}
  resource: {patches: [*needs, {value: 1, toFieldPath: spec.b}]}
  want: {resources.r.spec: {b: 1}}
  missing: [xrReady]
  warning: [skipped, spec.a]

- name: a-field-that-another-manager-owns-is-not-live
  observed: {r: {metadata: {managedFields: [{manager: apiextensions.crossplane.io/composed/a, operation: Apply}, {manager: provider, operation: Update, fieldsV1: {"f:spec": {"f:a": {}}}}]}, spec: {a: theirs}}}
  resource: {patches: [*needs]}
  missing: [resources.r.spec]
  warning: [skipped]

- name: required-source-in-a-resource-warns-and-skips
  observed: {r: {}}
  resource: {patches: [{type: ToCompositeFieldPath, fromFieldPath: status.id, policy: {fromFieldPath: Required}}]}
  missing: [xr.status, xrReady]
  warning: [status.id]

- name: live-values-follow-filters-and-wildcards
  observed: {r: {spec: {env: [{name: b, value: B}, {name: a, value: A}], rows: [{k: 1}, {k: 2}]}}}
  resource:
    base: {spec: {rows: [{k: 0}, {k: 0}, {k: 0}]}}
    patches: [{expression: xr.absent, toFieldPath: "spec.env[?(@.name=='a')].value"}, {expression: xr.absent, toFieldPath: "spec.rows[*].k"}]
  want: {resources.r.spec: {env: [{name: a, value: A}], rows: [{k: 1}, {k: 2}]}}
  warning: [keeps its live value]

- name: appending-a-live-value-repeats-nothing
  observed: {r: {spec: {o: {l: [a, b]}}}}
  resource: {base: {spec: {o: {l: [a]}}}, patches: [{expression: xr.absent, toFieldPath: spec.o, policy: {toFieldPath: MergeObjectsAppendArrays}}]}
  want: {resources.r.spec.o.l: [a, b]}
  warning: [keeps its live value]

- name: an-unknown-condition-or-transform-strips-nothing
  observed: {r: {spec: {a: live, b: live, c: live, d: live}}}
  input: {patchSets: [{name: s, patches: [{value: new, toFieldPath: spec.b}, {value: new, toFieldPath: spec.d, condition: "false"}]}]}
  resource:
    patches:
    - {value: new, default: unused, toFieldPath: spec.a, condition: xr.absent}
    - {type: PatchSet, patchSetName: s, condition: xr.absent}
    - {value: new, toFieldPath: spec.c, transforms: [{type: cel, cel: {expression: "value + xr.absent"}}]}
  want: {resources.r.spec: {a: live, b: live, c: live}}
  warning: [spec.a keeps, spec.b keeps, spec.c keeps]

- name: an-unknown-condition-of-a-required-patch-holds-back
  resource: {patches: [{value: 1, toFieldPath: a, condition: xr.absent, policy: {fromFieldPath: Required}}]}
  want: {xrReady: false}
  missing: [resources.r]
  warning: [xr.absent]

- name: the-xrs-status-outlasts-unknown-expressions
  xr: {status: {ids: [a], url: live, note: live, dropped: live}}
  input: {environment: {patches: [{type: ToCompositeFieldPath, expression: resources.absent.status.ids, toFieldPath: status.ids}]}}
  resource:
    patches:
    - {type: ToCompositeFieldPath, expression: self.status.url, toFieldPath: status.url}
    - {type: ToCompositeFieldPath, expression: self.status.url, toFieldPath: status.dropped, condition: "false"}
    - {type: ToCompositeFieldPath, fromFieldPath: status.note}
  want: {xr.status: {ids: [a], url: live}}
  warning: [status.ids keeps, status.url keeps]

- name: nothing-waits-for-itself
  input: {patchSets: [{name: s, patches: [{value: 1, toFieldPath: spec.a, policy: &required {fromFieldPath: Required}}]}]}
  resource:
    patches:
    - {expression: self.status.id, toFieldPath: spec.a, policy: *required}
    - {value: 1, toFieldPath: spec.a, condition: self.status.up, policy: *required}
    - {value: a, toFieldPath: spec.a, transforms: [{type: cel, cel: {expression: "value + self.status.id"}}], policy: *required}
    - {type: PatchSet, patchSetName: s, condition: self.status.up}
    - {type: ToCompositeFieldPath, expression: self.status.id, toFieldPath: status.id, policy: *required}
  want: {resources.r: *thing}
  missing: [xrReady, xr.status]

- name: patches-that-do-not-read-their-resource-need-not-wait-for-it
  resource:
    patches:
    - {type: ToCompositeFieldPath, value: 1, toFieldPath: status.a}
    - {type: ToCompositeFieldPath, expression: xr.kind, toFieldPath: status.b}
    - {type: ToCompositeFieldPath, fromFieldPath: status.c, default: unused}
  want: {xr.status: {a: 1, b: XR}}

- name: native-merge-options
  xr: {spec: {v: {k: value, l: [value]}}}
  resource:
    base: {spec: {a: &target {k: target, l: [target]}, b: *target, c: *target, d: *target, e: *target, f: *target}}
    patches:
    - {fromFieldPath: spec.v, toFieldPath: spec.a, policy: {mergeOptions: {keepMapValues: true}}}
    - {fromFieldPath: spec.v, toFieldPath: spec.b, policy: {mergeOptions: {keepMapValues: true, appendSlice: true}}}
    - {fromFieldPath: spec.v, toFieldPath: spec.c, policy: {mergeOptions: {}}}
    - {fromFieldPath: spec.v, toFieldPath: spec.d, policy: {mergeOptions: {appendSlice: true}}}
    - {fromFieldPath: spec.v, toFieldPath: spec.e, policy: {toFieldPath: MergeObject, mergeOptions: {}}}
    - {fromFieldPath: spec.v, toFieldPath: spec.f, policy: {toFieldPath: AppendArray}}
  want:
    resources.r.spec: {a: *target, b: {k: target, l: [target, value]}, c: {k: value, l: [value]}, d: &forced {k: value, l: [target, value]}, e: *target, f: *forced}

- name: a-field-is-set-once-only-when-it-has-a-value
  xr: {status: {first: old}}
  observed: {r: {spec: {rows: [{k: old}]}, status: {id: new}}}
  resource:
    base: {spec: {rows: [{k: ""}, {k: ""}]}}
    patches:
    - {value: new, toFieldPath: spec.a, policy: &once {update: Skip}}
    - {value: new, toFieldPath: "spec.rows[*].k", policy: *once}
    - {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.first, policy: *once}
  want: {resources.r.spec: {a: new, rows: [{k: old}, {k: new}]}, xr.status.first: old}

- name: a-field-that-is-set-once-outlasts-its-source
  observed: {r: {spec: {a: old}}}
  resource: {patches: [{fromFieldPath: spec.a, policy: {update: Skip, fromFieldPath: Required}}]}
  want: {resources.r.spec.a: old}

- name: the-environment-is-part-of-the-context
  resource:
    patches:
    - {type: ToContextFieldPath, value: 1, toFieldPath: "[apiextensions.crossplane.io/environment].a"}
    - {type: ToEnvironmentFieldPath, value: 2, toFieldPath: b}
    - {expression: "[environment.a, context['apiextensions.crossplane.io/environment'].b]", toFieldPath: spec.l}
  want: {resources.r.spec.l: [1, 2]}

- name: a-copy-of-the-environment-does-not-follow-it
  resource:
    patches:
    - {type: ToEnvironmentFieldPath, value: 1, toFieldPath: o.a}
    - {type: FromEnvironmentFieldPath, fromFieldPath: o, toFieldPath: spec.path}
    - {expression: "[environment.o]", toFieldPath: spec.expression}
    - {type: ToEnvironmentFieldPath, value: 2, toFieldPath: o.a}
  want: {resources.r.spec: {path: {a: 1}, expression: [{a: 1}]}}

- name: results-are-bounded
  resource: {forEach: {in: "lists.range(60)"}, patches: [*needs]}
  missing: [resources.r-0]
  warning: ['"r-49"', 10 more results are omitted]
  unsaid: ['"r-50"']

- name: what-is-unknown-stays-so-through-the-environment
  xr: {spec: {}}
  observed: {r: {spec: {whole: live, part: live, parent: live, combined: live, context: live, other: live}}}
  input: {environment: {patches: [{expression: resources.vpc.status, toFieldPath: net.vpc}]}}
  resource:
    patches:
    - {type: FromEnvironmentFieldPath, fromFieldPath: net.vpc, toFieldPath: spec.whole}
    - {type: FromEnvironmentFieldPath, fromFieldPath: "net.vpc.ids[0]", toFieldPath: spec.part}
    - {type: FromEnvironmentFieldPath, fromFieldPath: net, toFieldPath: spec.parent}
    - {type: CombineFromEnvironment, combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: net.vpc}]}, toFieldPath: spec.combined}
    - {type: FromContextFieldPath, fromFieldPath: "[apiextensions.crossplane.io/environment].net.vpc", toFieldPath: spec.context}
    - {type: FromEnvironmentFieldPath, fromFieldPath: net.other, toFieldPath: spec.other}
    - {fromFieldPath: net.vpc, toFieldPath: spec.other}
  want: {resources.r.spec: {whole: live, part: live, parent: live, combined: live, context: live}}
  warning: [net.vpc]

- name: a-whole-item-that-a-filter-appends-has-the-filters-field
  resource: {patches: [{value: {v: 1}, toFieldPath: "spec.l[?(@.name=='A')]"}, {value: {name: C}, toFieldPath: "spec.l[?(@.name=='B')]"}]}
  want: {resources.r.spec.l: [{name: A, v: 1}, {name: C}]}

- {name: a-product-that-nothing-holds, value: "9223372036854775807", transforms: [{type: convert, convert: {toType: int64}}, {type: math, math: {multiply: 2}}], fatal: ["transforms[1]", int64]}
