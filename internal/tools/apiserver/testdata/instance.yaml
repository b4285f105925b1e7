# A managed resource's CRD, with every way in which a value can merge.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: instances.example.org
spec:
  group: example.org
  names: {kind: Instance, plural: instances}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "!('*' in self.managementPolicies) || has(self.forProvider.region)", message: region is required}
            properties:
              deletionPolicy: {type: string, default: Delete, enum: [Delete, Orphan]}
              managementPolicies: {type: array, items: {type: string}, default: ['*']}
              providerConfigRef: {type: object, properties: {name: {type: string}}}
              forProvider: &parameters
                type: object
                properties:
                  arn: {type: string}
                  class: {type: string}
                  engine: {type: string}
                  engineVersion: {type: string}
                  region: {type: string}
                  storageType: {type: string}
                  username: {type: string}
                  window: {type: string}
                  size: {type: number}
                  retention: {type: number}
                  encrypted: {type: boolean}
                  public: {type: boolean}
                  logs: {type: array, items: {type: string}}
                  tags: {type: object, additionalProperties: {type: string}}
                  selector: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                  groups: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                  backup: {type: object, properties: {days: {type: integer}, vault: {type: string}}}
                  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  ports:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [port, protocol]
                    items:
                      type: object
                      required: [port]
                      properties:
                        port: {type: integer}
                        protocol: {type: string, default: TCP}
                        name: {type: string}
                        id: {type: string}
          status:
            type: object
            properties:
              atProvider: *parameters
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type]
                  properties: {type: {type: string}, status: {type: string}, reason: {type: string}, lastTransitionTime: {type: string}}
  - name: v2
    served: true
    storage: false
    subresources: {status: {}}
    schema: *schema
