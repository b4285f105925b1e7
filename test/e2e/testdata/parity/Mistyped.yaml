reason: A mistyped field ends the reconcile, after deletions and references, and before the XR's status.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {count: 1, note: a, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      environment:
        patches: [{type: ToCompositeFieldPath, expression: xr.spec.note, toFieldPath: status.url}]
      resources:
      - name: checked
        base: {apiVersion: e2e.example.org/v1, kind: Split}
        patches: [{fromFieldPath: spec.count}]
        readinessChecks: [{type: None}]
      - name: leaving
        condition: xr.spec.note == "a"
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        readinessChecks: [{type: None}]
      - name: coming
        condition: xr.spec.note == "b"
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        readinessChecks: [{type: None}]
  want:
    App: {status.url: a, status.conditions.Ready.status: "True"}
    Split checked: {spec.count: 1}
    Thing leaving: {}
- name: mistype a field
  xr: {spec: {count: three, note: b}}
  undecided: [Thing coming]
  want:
    App: {status.url: a, status.conditions.Synced.status: "False", status.conditions.Ready.status: "True"}
    Split checked: {spec.count: 1}
- name: recover
  xr: {spec: {count: 3}}
  want:
    App: {status.url: b, status.conditions.Synced.status: "True"}
    Split checked: {spec.count: 3}
    Thing coming: {}
