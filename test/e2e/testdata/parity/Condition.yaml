reason: A condition that turns false deletes its resource, and one that turns true makes a new one.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {replica: true, zone: a, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      resources:
      - name: db
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches: [{fromFieldPath: spec.zone}]
        readinessChecks: [{type: None}]
      - name: replica
        condition: xr.spec.replica
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches: [{type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.host}]
  want:
    App: {status.conditions.Ready.status: "False"}
    Thing db: {spec.zone: a}
    Thing replica: {}
- name: the replica reports
  status:
    Thing replica: {atProvider: {host: replica.example.org}}
  want:
    App: {status.host: replica.example.org}
    Thing db: {}
    Thing replica: {}
- name: turn it off
  xr: {spec: {replica: false, zone: null}}
  want:
    App: {status.host: null, status.conditions.Ready.status: "True"}
    Thing db: {spec.zone: null}
- name: turn it on
  xr: {spec: {replica: true}}
  want:
    App: {status.conditions.Ready.status: "False"}
    Thing db: {}
    Thing replica: {metadata.uid: Thing replica of step 4, status: null}
