reason: A resource that the API server finds invalid is passed over. Its siblings and the XR's status are written.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {count: 11, note: a, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create it invalid
  compositions:
    App:
      environment:
        patches: [{type: ToCompositeFieldPath, expression: xr.spec.note, toFieldPath: status.url}]
      resources:
      - name: checked
        base: {apiVersion: e2e.example.org/v1, kind: Split}
        patches: [{fromFieldPath: spec.count}]
        readinessChecks: [{type: None}]
      - name: sibling
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches: [{fromFieldPath: spec.note}]
        readinessChecks: [{type: None}]
  want:
    App: {status.url: a, status.conditions.Synced.status: "False"}
    Thing sibling: {spec.note: a}
- name: make it valid
  xr: {spec: {count: 1}}
  want:
    App: {status.conditions.Synced.status: "True", status.conditions.Ready.status: "True"}
    Split checked: {spec.count: 1}
    Thing sibling: {}
- name: make it invalid
  xr: {spec: {count: 12, note: b}}
  want:
    App: {status.url: b, status.conditions.Synced.status: "False"}
    Split checked: {spec.count: 1}
    Thing sibling: {spec.note: b}
- name: recover
  xr: {spec: {count: 2}}
  want:
    App: {status.conditions.Synced.status: "True"}
    Split checked: {spec.count: 2}
    Thing sibling: {}
