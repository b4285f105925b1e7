apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: storages.example.org
spec:
  scope: Namespaced
  group: example.org
  names:
    kind: Storage
    plural: storages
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
            required: [location]
            properties:
              location:
                type: string
                enum: [EU, US]
              retentionDays:
                type: integer
                default: 7
              tags:
                type: object
                additionalProperties:
                  type: string
          status:
            type: object
            properties:
              url:
                type: string
