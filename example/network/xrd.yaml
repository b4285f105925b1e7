apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: networks.example.org
spec:
  scope: Namespaced
  group: example.org
  names:
    kind: Network
    plural: networks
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
            required: [region, cidr, zones]
            properties:
              region:
                type: string
              cidr:
                type: string
              nat:
                description: Whether each subnet gets a NAT gateway.
                type: boolean
              zones:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, block]
                  properties:
                    name:
                      description: The zone's letter.
                      type: string
                    block:
                      description: The index of the zone's subnet among the CIDR's 256 blocks.
                      type: integer
                      minimum: 0
                      maximum: 255
              database:
                type: object
                properties:
                  storageGB:
                    type: integer
          status:
            type: object
            properties:
              vpcId:
                type: string
              subnetIds:
                type: array
                items:
                  type: string
              natGatewayIds:
                type: array
                items:
                  type: string
              databaseId:
                type: string
