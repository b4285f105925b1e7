reason: A built-in kind's list merges by its key, with no CRD to say so.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {secrets: [{name: ours}], crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      resources:
      - name: account
        base: {apiVersion: v1, kind: ServiceAccount}
        patches: [{fromFieldPath: spec.secrets, toFieldPath: secrets}]
        readinessChecks: [{type: None}]
  want:
    App: {status.conditions.Ready.status: "True"}
    ServiceAccount account: {secrets: [{name: ours}]}
- name: another manager adds an item
  edit:
    ServiceAccount account: {secrets: [{name: ours}, {name: theirs}]}
  want:
    App: {}
    ServiceAccount account: {secrets: [{name: ours}, {name: theirs}]}
- name: remove our item
  xr: {spec: {secrets: []}}
  want:
    App: {}
    ServiceAccount account: {secrets: [{name: theirs}]}
