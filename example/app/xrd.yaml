apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: apps.example.org
spec:
  scope: Namespaced
  group: example.org
  names:
    kind: App
    plural: apps
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [image]
            properties:
              image: {type: string}
              replicas: {type: integer, default: 2}
              port: {type: integer, default: 80}
              host: {type: string, description: "With a host, the app gets an Ingress."}
          status:
            type: object
            properties:
              availableReplicas: {type: integer}
              url: {type: string}
