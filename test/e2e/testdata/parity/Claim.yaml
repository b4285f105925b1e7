reason: A claim gets an XR, and only the connection details that the XRD lists.
xr:
  apiVersion: e2e.example.org/v1
  kind: GuardedDatabase
  metadata:
    name: db
    labels: {team: shop, app.kubernetes.io/name: shop}
    annotations: {example.org/note: kept}
  spec: {size: 1, compositionRef: {name: $NAME-xguardeddatabase}, writeConnectionSecretToRef: {name: for-claim}}
steps:
- name: create
  compositions:
    XGuardedDatabase:
      resources:
      - name: db
        base: {apiVersion: e2e.example.org/v1, kind: ClusterThing}
        patches:
        - {fromFieldPath: spec.size}
        - {fromFieldPath: spec.engine}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.host}
        connectionDetails:
        - {name: host, type: FromFieldPath, fromFieldPath: status.atProvider.host}
        - {name: port, type: FromValue, value: "5432"}
        - {name: user, type: FromValue, value: admin}
  want:
    XGuardedDatabase: {status.conditions.Ready.status: "False"}
    ClusterThing db: {spec.engine: postgres}
    connection details: {port: "5432", user: null}
- name: the database gets ready
  status:
    ClusterThing db:
      atProvider: {host: db.example.org}
      conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  want:
    XGuardedDatabase: {status.host: db.example.org, status.conditions.Ready.status: "True"}
    ClusterThing db: {}
    connection details: {host: db.example.org, user: null}
- name: edit the claim
  xr: {spec: {size: 2}}
  want:
    XGuardedDatabase: {}
    ClusterThing db: {spec.size: 2}
    connection details: {}
