# Connection details and a v2 XR's Secret.

- {name: only-existing-resources-give-details, resource: &detail {connectionDetails: [{name: k, value: v}]}, want: {connection: {}}}

- name: what-cannot-be-read-is-skipped
  observed: {r: {status: {id: a}}}
  resource:
    connectionDetails:
    - {name: a, fromFieldPath: status.absent}
    - {name: b, fromFieldPath: status.id.below}
    - {name: c, fromFieldPath: "status["}
    - {name: d, expression: "self.status.?absent"}
    - {fromConnectionSecretKey: absent}
  want: {connection: {}}

- name: type-follows-from-the-first-field-that-is-set
  observed: {r: {}}
  secrets: {r: {key: secret}}
  resource:
    connectionDetails:
    - {name: a, value: "", fromConnectionSecretKey: key, fromFieldPath: kind}
    - {name: b, fromConnectionSecretKey: key, fromFieldPath: kind}
    - {name: c, fromFieldPath: kind}
    - {value: named, fromConnectionSecretKey: e}
    - {name: d, expression: "{'b': 1, 'a': [true]}"}
  want: {connection: {a: "", b: secret, c: Thing, e: named, d: '{"a":[true],"b":1}'}}

- name: details-may-be-any-bytes
  xr: &v2 {metadata: {namespace: team}, spec: {crossplane: {}, stage: prod, count: 1}}
  observed: {r: {}}
  resource: {connectionDetails: [{name: k, value: /w==, transforms: [{type: string, string: {type: Convert, convert: FromBase64}}]}]}
  want: {resources.x-connection-secret.data: {k: /w==}}

- name: the-secret-has-earlier-steps-details-too
  xr: *v2
  observed: {r: {}}
  request: {desired: {composite: {connectionDetails: {k: b2xk, theirs: dg==}}}}
  resource: *detail
  want: {connection: {k: v, theirs: v}, resources.x-connection-secret.data: {k: dg==, theirs: dg==}}

- {name: no-details-no-secret, xr: *v2, observed: {r: {}, x-connection-secret: {}}, resource: {}, missing: [resources.x-connection-secret]}

- name: the-secret-outlasts-a-resource-that-is-made-again
  xr: *v2
  observed: {x-connection-secret: {apiVersion: v1, kind: Secret, data: {k: dg==}}}
  resource: *detail
  want: {resources.x-connection-secret.data: {k: dg==}, ready.x-connection-secret: true}
  warning: [keeps its live value]

- name: a-reference-is-taken-whole
  xr: {metadata: {namespace: team}, spec: {crossplane: {}, writeConnectionSecretToRef: {name: mine}}}
  observed: {r: {}}
  input: {writeConnectionSecretToRef: {name: theirs, namespace: there}}
  resource: *detail
  want: {resources.x-connection-secret.metadata: {name: mine}}

- name: an-existing-secret-has-a-namespace
  xr: {spec: {crossplane: {}}}
  observed: {r: {}, x-connection-secret: {metadata: {namespace: ops}}}
  resource: *detail
  want: {resources.x-connection-secret.data: {k: dg==}}

- name: only-text-to-name-or-namespace-counts
  xr: *v2
  observed: {r: {}}
  input:
    writeConnectionSecretToRef:
      patches:
      - {fromFieldPath: spec.stage, toFieldPath: "[namespace]"}
      - {fromFieldPath: spec.count, toFieldPath: namespace}
      - {fromFieldPath: spec.stage, toFieldPath: name.below}
      - {fromFieldPath: spec.stage, toFieldPath: other}
      - {value: "", toFieldPath: name}
  resource: *detail
  want: {resources.x-connection-secret.metadata: {name: x-connection, namespace: prod}}

- name: a-required-source-of-the-secret-is-fatal
  xr: *v2
  observed: {r: {}}
  input: {writeConnectionSecretToRef: {patches: [{fromFieldPath: spec.absent, toFieldPath: name, policy: {fromFieldPath: Required}}]}}
  resource: *detail
  fatal: ["writeConnectionSecretToRef.patches[0]", spec.absent]

- name: an-unknown-detail-keeps-its-key-in-the-secret
  xr: *v2
  observed: {r: {}, x-connection-secret: {data: {url: b2xk, note: b2xk, removed: b2xk}}}
  resource:
    connectionDetails:
    - {name: k, value: v}
    - {name: url, expression: self.status.host}
    - {name: note, expression: "self.?status.note"}
    - {name: new, expression: self.status.host}
  want: {resources.x-connection-secret.data: {k: dg==, url: b2xk}}
  warning: [url, self.status]
  unsaid: [b2xk]
