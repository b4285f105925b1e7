reason: The API server's defaults, its spelling of quantities and a Secret's stringData are no changes, nor is a key that stringData drops.
start:
  compositions:
    Site:
      resources:
      - name: deployment
        base:
          apiVersion: apps/v1
          kind: Deployment
          spec:
            minReadySeconds: 5
            selector: {matchLabels: {app: shop}}
            template:
              metadata: {labels: {app: shop}}
              spec:
                containers:
                - name: web
                  image: "web:1"
                  ports: [{containerPort: 80}]
                  env: [{name: OLD, value: a}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
                  resources: {requests: {cpu: 0.5, memory: 1024Mi}}
                  readinessProbe: {httpGet: {port: 80}}
                volumes: [{name: config, configMap: {name: shop}}]
      - name: service
        base: {apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: shop}, ports: [{name: web, port: 80}]}}
      - name: policy
        base:
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          spec: {podSelector: {}, ingress: [{ports: [{port: 80}, {port: 443}]}]}
      - name: secret
        base: {apiVersion: v1, kind: Secret, stringData: {user: admin, password: hunter2}}
      - {name: moved, base: {apiVersion: v1, kind: Service, metadata: {name: moved}, spec: {ports: [{name: web, port: 80, targetPort: 8080}]}}}
      - {name: shrunk, base: {apiVersion: v1, kind: Secret, stringData: {user: admin, password: hunter2}}}
      - &same
        name: same
        base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}
      - &token {name: token, base: {apiVersion: v1, kind: Secret, stringData: {token: hunter2}}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
edits:
  shop/deployment:
  - {op: replace, path: /spec/replicas, value: 3}
  - {op: add, path: /spec/template/spec/containers/-, value: {name: sidecar, image: "proxy:1"}}
change:
  compositions:
    Site:
      resources:
      - name: deployment
        base:
          apiVersion: apps/v1
          kind: Deployment
          spec:
            selector: {matchLabels: {app: shop}}
            template:
              metadata: {labels: {app: shop}}
              spec:
                containers:
                - name: web
                  image: "web:2"
                  ports: [{containerPort: 8080}]
                  env: [{name: NEW, value: b}, {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
                  resources: {requests: {cpu: 0.5, memory: 2048Mi}}
                volumes: [{name: config, configMap: {name: shop}}]
      - name: service
        base: {apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {selector: {app: web}, ports: [{name: web, port: 80}, {name: tls, port: 443, targetPort: 8443}]}}
      - name: policy
        base:
          apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
          spec: {podSelector: {}, ingress: [{ports: [{port: 80}, {port: 8443}]}]}
      - name: secret
        base: {apiVersion: v1, kind: Secret, stringData: {user: admin, password: hunter2-new}}
      - {name: moved, base: {apiVersion: v1, kind: Service, metadata: {name: moved}, spec: {ports: [{name: web, port: 81, targetPort: 8080}]}}}
      - {name: shrunk, base: {apiVersion: v1, kind: Secret, stringData: {user: admin}}}
      - *same
      - *token
want:
- update Deployment shop/deployment
- update Service shop/service
- update NetworkPolicy shop/policy
- update Secret shop/secret
- update Service shop/moved
