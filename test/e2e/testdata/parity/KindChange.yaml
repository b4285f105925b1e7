reason: When a resource's kind changes, the old object is orphaned, and nothing updates or deletes it.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {size: 1, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions: &thing
    App:
      resources:
      - name: store
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches: [{fromFieldPath: spec.size, toFieldPath: spec.count}]
  want:
    App: {}
    Thing store: {spec.count: 1}
- name: change the kind
  compositions:
    App:
      resources:
      - name: store
        base: {apiVersion: e2e.example.org/v1, kind: Split}
        patches: [{fromFieldPath: spec.size, toFieldPath: spec.count}]
  want:
    App: {}
    Split store: {spec.count: 1}
    Thing store: {}
- name: edit the XR
  xr: {spec: {size: 2}}
  want:
    App: {}
    Split store: {spec.count: 2}
    Thing store: {spec.count: 1}
- name: change the kind back
  compositions: *thing
  want:
    App: {}
    Split store: {}
    Thing store: {spec.count: 2, metadata.uid: Thing store of step 1}
- name: remove the entry
  compositions:
    App:
      resources: [{name: other, base: {apiVersion: e2e.example.org/v1, kind: Thing}}]
  want:
    App: {}
    Split store: {}
    Thing other: {}
