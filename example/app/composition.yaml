# A Deployment, a Service and, for an app with a host, an Ingress.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: app
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: App
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      validations:
      - expression: xr.metadata.namespace != 'prod' || xr.spec.replicas >= 2
        message: ${xr.metadata.name} needs at least two replicas in prod

      resources:
      - name: deployment
        readinessChecks: [{type: Auto}]
        template:
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: ${xr.metadata.name}
          spec:
            replicas: ${xr.spec.replicas}
            selector:
              matchLabels:
                app: ${xr.metadata.name}
            template:
              metadata:
                labels:
                  app: ${xr.metadata.name}
              spec:
                containers:
                - name: app
                  image: ${xr.spec.image}

      - name: service
        readinessChecks: [{type: Auto}]
        template:
          apiVersion: v1
          kind: Service
          metadata:
            name: ${xr.metadata.name}
          spec:
            selector:
              app: ${xr.metadata.name}
            ports:
            - port: 80
              targetPort: ${xr.spec.port}

      - name: ingress
        condition: has(xr.spec.host)
        readinessChecks: [{type: Auto}]
        template:
          apiVersion: networking.k8s.io/v1
          kind: Ingress
          metadata:
            name: ${xr.metadata.name}
          spec:
            rules:
            - host: ${xr.spec.host}
              http:
                paths:
                - path: /
                  pathType: Prefix
                  backend:
                    service:
                      name: ${xr.metadata.name}
                      port: {number: 80}

      # .? reads a field that may be absent. A Deployment omits a count of zero.
      status:
        availableReplicas: ${resources.deployment.status.?availableReplicas.orValue(0)}
        url: http://${xr.spec.?host}
