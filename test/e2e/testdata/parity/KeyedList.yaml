reason: What another manager adds to a keyed list or a set stays, and what it adds to any other list does not.
xr:
  apiVersion: e2e.example.org/v1
  kind: App
  metadata: {name: app}
  spec: {ports: [{name: web, port: 80}], crossplane: {compositionRef: {name: $NAME-app}}}
steps:
- name: create
  compositions:
    App:
      resources:
      - name: balancer
        base: {apiVersion: e2e.example.org/v1, kind: Balancer, spec: {hosts: [a], zones: [a]}}
        patches: [{fromFieldPath: spec.ports}]
  want:
    App: {}
    Balancer balancer: {spec.ports: [{name: web, port: 80, protocol: TCP}]}
- name: another manager adds items
  edit:
    Balancer balancer:
      spec: {hosts: [a, b], zones: [a, b], ports: [{name: web, port: 80, protocol: TCP}, {name: metrics, port: 9090}]}
  want:
    App: {}
    Balancer balancer: {spec.hosts: [a], spec.zones: [a, b], "spec.ports[1].name": metrics}
- name: change our item
  xr: {spec: {ports: [{name: web, port: 8080}]}}
  want:
    App: {}
    Balancer balancer: {"spec.ports[0].port": 8080, "spec.ports[1].name": metrics}
- name: remove our item
  xr: {spec: {ports: []}}
  want:
    App: {}
    Balancer balancer: {spec.ports: [{name: metrics, port: 9090, protocol: TCP}]}
