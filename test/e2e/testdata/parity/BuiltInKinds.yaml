reason: Built-in kinds that have no defaults are stored as they are applied, and these have no generation.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {verb: get, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      resources:
      - name: config
        base: {apiVersion: v1, kind: ConfigMap}
        patches: [{fromFieldPath: spec.verb, toFieldPath: data.verb}]
      - name: role
        base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{apiGroups: [""], resources: [configmaps]}]}
        patches: [{fromFieldPath: spec.verb, toFieldPath: "rules[0].verbs[0]"}]
  want:
    App: {status.conditions.Ready.status: "False"}
    ConfigMap config: {data.verb: get}
    Role role: {"rules[0].verbs": [get]}
- name: another manager adds a key
  edit:
    ConfigMap config: {data: {theirs: kept}}
  want:
    App: {}
    ConfigMap config: {data.theirs: kept}
    Role role: {}
- name: edit the XR
  xr: {spec: {verb: list}}
  want:
    App: {}
    ConfigMap config: {data: {verb: list, theirs: kept}, metadata.generation: null}
    Role role: {"rules[0].verbs": [list], metadata.generation: null}
