# Inputs that are refused, with every line of the result.

- {name: nothing-to-do, input: {patchSets: [{name: s}]}, problems: ["resources: an input needs resources, environment patches, a status or validations"]}
- {name: a-misspelled-field-is-not-also-missing, input: {resorces: []}, problems: ['resorces: unknown field "resorces"; did you mean "resources"?']}

- name: all-problems-in-the-order-of-their-places
  input:
    ttl: soon
    resources: [&ok {name: ok, base: &thing {kind: Thing}}, *ok, {name: b, base: {}}, *ok, *ok, *ok, *ok, *ok, *ok, *ok, {base: *thing}]
    patchSets: [{name: s, patches: [{}]}]
  problems:
  - 'patchSets[0].patches[0].fromFieldPath ("s"): is required unless expression or value is set'
  - 'resources[2].base.kind ("b"): is required'
  - 'resources[10].name: is required'
  - 'ttl: must be a duration such as 30s or 5m, not "soon"'

- name: nearest-spellings
  input: {patchSets: [{name: common}], crds: skip}
  resource:
    patches:
    - {fromfieldPath: a, policy: {toFieldPath: MergeObjcts}}
    - {type: ToCompositFieldPath}
    - {type: PatchSet, patchSetName: comon}
    - {expresion: a, toFieldPath: a}
  problems:
  - 'crds: unknown value "skip"; did you mean "Skip"?'
  - 'resources[0].patches[0].fromfieldPath ("r"): unknown field "fromfieldPath"; did you mean "fromFieldPath"?'
  - 'resources[0].patches[0].policy.toFieldPath ("r"): unknown value "MergeObjcts"; did you mean "MergeObjects"?'
  - 'resources[0].patches[1].type ("r"): unknown value "ToCompositFieldPath"; did you mean "ToCompositeFieldPath"?'
  - 'resources[0].patches[2].patchSetName ("r"): unknown patch set "comon"; did you mean "common"?'
  - 'resources[0].patches[3].expresion ("r"): unknown field "expresion"; did you mean "expression"?'

- name: with-nothing-near-the-choices-are-listed
  resource: {lifecycle: {delete: Orphan}}
  problems: ['resources[0].lifecycle.delete ("r"): unknown value "Orphan"; the choices here are Delete, Skip']

- name: a-wrong-type-is-one-problem
  resource:
    condition: true
    patches: [text, {fromFieldPath: 1}, {fromFieldPath: a, transforms: [{type: string, string: {type: Truncate, truncate: {length: 1.5}}}]}]
    readinessChecks: {type: None}
  problems:
  - 'resources[0].condition ("r"): must be a string, not a boolean; put it in quotes'
  - 'resources[0].patches[0] ("r"): must be a map, not a string'
  - 'resources[0].patches[1].fromFieldPath ("r"): must be a string, not a number; put it in quotes'
  - 'resources[0].patches[2].transforms[0].string.truncate.length ("r"): must be a whole number, not 1.5'
  - 'resources[0].readinessChecks ("r"): must be a list, not a map'

- name: missing-settings-are-one-problem
  resource:
    patches: [{type: CombineFromComposite, toFieldPath: a}, {value: 1, transforms: [{type: string}, {type: math}, {type: match}, {type: convert}, {type: cel}, {}]}]
    connectionDetails: [{value: v}]
  problems:
  - 'resources[0].connectionDetails[0].name ("r"): is required'
  - 'resources[0].patches[0].combine ("r"): is required'
  - 'resources[0].patches[1].toFieldPath ("r"): is required'
  - 'resources[0].patches[1].transforms[0].string ("r"): is required'
  - 'resources[0].patches[1].transforms[1].math ("r"): is required'
  - 'resources[0].patches[1].transforms[2].match ("r"): is required'
  - 'resources[0].patches[1].transforms[3].convert ("r"): is required'
  - 'resources[0].patches[1].transforms[4].cel ("r"): is required'
  - 'resources[0].patches[1].transforms[5].type ("r"): is required'

- name: a-type-in-the-wrong-list-is-one-problem
  input: {writeConnectionSecretToRef: {patches: [{type: PatchSet, patchSetName: s}]}}
  resource: {}
  problems: ["writeConnectionSecretToRef.patches[0].type: PatchSet is not allowed in this list; the choices here are FromCompositeFieldPath, CombineFromComposite"]

- name: bad-regular-expressions-are-not-dormant
  input: {resources: [{name: r, select: {nameRegexp: "("}, patches: [{fromFieldPath: a, transforms: [{type: match, match: {patterns: [{type: regexp, regexp: "("}]}}, {type: string, string: {type: Regexp, regexp: {match: "("}}}]}]}]}
  fatal: [3 problems, select.nameRegexp, "patterns[0].regexp", regexp.match, missing closing )]

- name: variables-stay-where-they-belong
  input:
    condition: self.a
    environment: {patches: [{expression: items.a, toFieldPath: a}]}
    patchSets: [{name: s, patches: [{expression: each.key, toFieldPath: a}]}]
  resource:
    patches: [{expression: each.key, toFieldPath: a}, {expression: value, toFieldPath: a}, {expression: observed.composite, toFieldPath: a}, {type: PatchSet, patchSetName: s}]
  fatal: [6 problems, "condition: ", "environment.patches[0].expression", "patches[0].expression", "patches[1].expression", "patches[2].expression", 'the patch set "s" reads each']

- name: expressions-that-cannot-give-what-is-needed
  resource: {condition: "'yes'", forEach: {in: "1"}}
  problems:
  - 'resources[0].condition ("r"): must give a boolean'
  - 'resources[0].forEach.in ("r"): must give a list or a map'

- name: settings-that-exclude-each-other
  input:
    requiredResources: [&q {name: q, apiVersion: v1, kind: K, nameExpression: xr.a}, {<<: *q, labelsExpression: xr.b}]
    statusConditions: [{type: Ready, expression: "true"}, {type: Synced, expression: "true"}]
  resource: {select: {}, patches: [{value: 1, expression: "1", toFieldPath: a, transforms: [{type: string, string: {type: Truncate, truncate: {length: 9, hash: true}}}]}]}
  problems:
  - 'requiredResources[1].name: another required resource is named "q"'
  - 'requiredResources[1].nameExpression: exactly one of nameExpression and labelsExpression is required'
  - 'resources[0].patches[0].transforms[0].string.truncate.length ("r"): must be more than the 9 characters that hash adds'
  - 'resources[0].patches[0].value ("r"): a patch has one source, and this has expression and value'
  - 'resources[0].select ("r"): selects resources that are already desired, so the entry cannot have a base, template, forEach or resourceName'
  - "statusConditions[0].type: Ready can be set only by Crossplane; choose another type"
  - "statusConditions[1].type: Synced can be set only by Crossplane; choose another type"

- name: each-cycle-once-and-no-diamond
  input:
    resources:
    - {name: top, dependsOn: [left, right]}
    - {name: left, dependsOn: [a]}
    - {name: right, dependsOn: [a]}
    - {name: a, dependsOn: [b]}
    - {name: b, dependsOn: [a]}
    - {name: alone, dependsOn: [alone]}
  problems:
  - 'resources[4].dependsOn[0] ("b"): closes a cycle, in which each of these waits for the next: a, b'
  - 'resources[5].dependsOn[0] ("alone"): closes a cycle, in which each of these waits for the next: alone'
