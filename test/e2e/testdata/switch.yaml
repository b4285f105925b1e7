# An input that any patch-and-transform function takes, with every kind of
# patch, transform, merge and connection detail. $KIND is a stand-in's kind.
environment:
  patches:
  - {type: FromCompositeFieldPath, fromFieldPath: spec.region, toFieldPath: region}
  - type: CombineFromComposite
    combine:
      variables: [{fromFieldPath: metadata.name}, {fromFieldPath: spec.region}]
      strategy: string
      string: {fmt: "%s.%s"}
    toFieldPath: domain
patchSets:
- name: common
  patches:
  - {type: FromEnvironmentFieldPath, fromFieldPath: region, toFieldPath: spec.region}
  - {type: FromCompositeFieldPath, fromFieldPath: spec.tags, toFieldPath: spec.tags, policy: {toFieldPath: MergeObjects}}
resources:
- name: network
  base:
    apiVersion: e2e.example.org/v1
    kind: $KIND
    spec:
      tags: {team: platform}
      rules: [{port: 80, from: ""}, {port: 443, from: ""}]
      zones: [z]
  patches:
  - {type: PatchSet, patchSetName: common}
  - {type: FromCompositeFieldPath, fromFieldPath: spec.cidr, toFieldPath: "spec.rules[*].from"}
  - {type: FromCompositeFieldPath, fromFieldPath: spec.zones, toFieldPath: spec.zones, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}
  - {type: FromEnvironmentFieldPath, fromFieldPath: domain, toFieldPath: "metadata.annotations[example.org/domain]"}
  - {type: ToEnvironmentFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: networkID}
  - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.networkID}
- name: db
  base:
    apiVersion: e2e.example.org/v1
    kind: $KIND
    spec: {engine: postgres, version: 16.4, public: false}
  patches:
  - {type: PatchSet, patchSetName: common}
  - {type: FromEnvironmentFieldPath, fromFieldPath: networkID, toFieldPath: spec.networkID, policy: {fromFieldPath: Required}}
  - type: FromCompositeFieldPath
    fromFieldPath: spec.size
    toFieldPath: spec.storageMB
    transforms:
    - {type: map, map: {small: 20, large: 500}}
    - {type: math, math: {type: Multiply, multiply: 1024}}
    - {type: math, math: {type: ClampMax, clampMax: 100000}}
  - type: FromCompositeFieldPath
    fromFieldPath: spec.region
    toFieldPath: spec.continent
    transforms:
    - {type: match, match: {patterns: [{type: regexp, regexp: "^eu-", result: europe}], fallbackValue: elsewhere}}
    - {type: string, string: {type: Convert, convert: ToUpper}}
  - type: FromCompositeFieldPath
    fromFieldPath: spec.tags
    toFieldPath: spec.digest
    transforms:
    - {type: string, string: {type: Convert, convert: ToSha256}}
    - {type: string, string: {type: Regexp, regexp: {match: "^.{12}"}}}
    - {type: string, string: {type: Format, fmt: "tags-%s"}}
  - type: FromCompositeFieldPath
    fromFieldPath: spec.zones
    toFieldPath: spec.zoneList
    transforms: [{type: string, string: {type: Join, join: {separator: ","}}}]
  - type: FromCompositeFieldPath
    fromFieldPath: spec.memory
    toFieldPath: spec.memoryBytes
    transforms: [{type: convert, convert: {toType: float64, format: quantity}}]
  - type: CombineToComposite
    combine:
      variables: [{fromFieldPath: spec.engine}, {fromFieldPath: status.atProvider.id}]
      strategy: string
      string: {fmt: "%s://%s"}
    toFieldPath: status.url
  readinessChecks: [{type: NonEmpty, fieldPath: status.atProvider.id}]
  connectionDetails:
  - {name: id, type: FromFieldPath, fromFieldPath: status.atProvider.id}
  - {name: port, type: FromValue, value: "5432"}
