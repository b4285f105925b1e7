reason: After a fatal result nothing is applied or deleted, the XR is not synced, and it recovers.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {size: huge, spare: true, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: fail from the start
  compositions:
    App:
      resources:
      - name: db
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches:
        - fromFieldPath: spec.size
          transforms: [{type: map, map: {small: 20, large: 500}}]
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.host}
      - name: spare
        condition: xr.spec.spare
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        readinessChecks: [{type: None}]
      statusConditions:
      - {type: Sized, expression: has(xr.spec.size)}
  want:
    App: {status.conditions.Synced.status: "False"}
- name: recover
  xr: {spec: {size: small}}
  want:
    App: {status.conditions.Synced.status: "True"}
    Thing db: {spec.size: 20}
    Thing spare: {}
- name: the database gets ready
  status:
    Thing db:
      atProvider: {host: db.example.org}
      conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  want:
    App: {status.conditions.Ready.status: "True", status.conditions.Sized.status: "True"}
    Thing db: {}
    Thing spare: {}
- name: fail, with an edit that would delete
  xr: {spec: {size: huge, spare: false}}
  want:
    App:
      status.host: db.example.org
      status.conditions.Synced.status: "False"
      status.conditions.Ready.status: "True"
      status.conditions.Sized.status: Unknown
    Thing db: {spec.size: 20}
    Thing spare: {}
- name: recover again
  xr: {spec: {size: large}}
  want:
    App: {status.conditions.Synced.status: "True", status.conditions.Sized.status: "True"}
    Thing db: {spec.size: 500}
