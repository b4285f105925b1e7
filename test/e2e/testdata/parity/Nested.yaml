reason: A nested XR passes its spec down and its status and readiness up, and takes its resources with it when it is deleted.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {size: 1, nested: true, crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      resources:
      - name: inner
        condition: xr.spec.nested
        base:
          apiVersion: e2e.example.org/v1
          kind: Strict
          spec: {crossplane: {compositionRef: {name: $NAME-strict}}}
        patches:
        - {fromFieldPath: spec.size}
        - {type: ToCompositeFieldPath, fromFieldPath: status.canary, toFieldPath: status.host}
    Strict:
      resources:
      - &leaf
        name: leaf
        base: {apiVersion: e2e.example.org/v1, kind: Thing}
        patches:
        - {fromFieldPath: spec.size}
        - {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.canary}
  want:
    App: {status.conditions.Ready.status: "False"}
    Strict inner: {status.conditions.Ready.status: "False"}
    Thing leaf: {spec.size: 1}
- name: the leaf gets ready
  status:
    Thing leaf:
      atProvider: {host: leaf.example.org}
      conditions: [{type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T00:00:00Z"}]
  want:
    App: {status.host: leaf.example.org, status.conditions.Ready.status: "True"}
    Strict inner: {status.conditions.Ready.status: "True"}
    Thing leaf: {}
- name: edit the XR
  xr: {spec: {size: 2}}
  want:
    App: {}
    Strict inner: {}
    Thing leaf: {spec.size: 2}
- name: edit the nested XR's Composition
  compositions:
    Strict:
      resources:
      - *leaf
      - {name: twig, base: {apiVersion: e2e.example.org/v1, kind: Thing}}
  want:
    App: {status.conditions.Ready.status: "False"}
    Strict inner: {}
    Thing leaf: {}
    Thing twig: {}
- name: delete the nested XR by hand
  delete: [Strict inner]
  want:
    App: {status.host: null}
    Strict inner: {metadata.uid: Strict inner of step 5}
    Thing leaf: {metadata.uid: Thing leaf of step 5}
    Thing twig: {metadata.uid: Thing twig of step 5}
- name: stop composing the nested XR
  xr: {spec: {nested: false}}
  want:
    App: {status.conditions.Ready.status: "True"}
