# Simplified CRDs for a cloud provider's kinds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vpcs.cloud.example.org
spec:
  scope: Namespaced
  group: cloud.example.org
  names: {kind: VPC, plural: vpcs}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              forProvider:
                type: object
                properties:
                  region: {type: string}
                  cidrBlock: {type: string}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
              conditions:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: subnets.cloud.example.org
spec:
  scope: Namespaced
  group: cloud.example.org
  names: {kind: Subnet, plural: subnets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              forProvider:
                type: object
                properties:
                  region: {type: string}
                  availabilityZone: {type: string}
                  cidrBlock: {type: string}
                  vpcId: {type: string}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
              conditions:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: natgateways.cloud.example.org
spec:
  scope: Namespaced
  group: cloud.example.org
  names: {kind: NATGateway, plural: natgateways}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              forProvider:
                type: object
                properties:
                  region: {type: string}
                  subnetId: {type: string}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
              conditions:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: subnetgroups.cloud.example.org
spec:
  scope: Namespaced
  group: cloud.example.org
  names: {kind: SubnetGroup, plural: subnetgroups}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              forProvider:
                type: object
                properties:
                  region: {type: string}
                  subnetIds: {type: array, items: {type: string}}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
              conditions:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.cloud.example.org
spec:
  scope: Namespaced
  group: cloud.example.org
  names: {kind: Database, plural: databases}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              forProvider:
                type: object
                properties:
                  region: {type: string}
                  engine: {type: string}
                  storageGB: {type: integer}
                  subnetGroupName: {type: string}
              writeConnectionSecretToRef:
                type: object
                properties:
                  name: {type: string}
          status:
            type: object
            properties:
              atProvider:
                type: object
                properties:
                  id: {type: string}
                  address: {type: string}
                  port: {type: integer}
              conditions:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
