# The VPC and both subnets are ready.
apiVersion: cloud.example.org/v1
kind: VPC
metadata:
  name: main-h5w8n
  namespace: shop
  annotations:
    crossplane.io/composition-resource-name: vpc
status:
  atProvider:
    id: vpc-0a1b
  conditions:
  - {type: Ready, status: "True", reason: Available}
---
apiVersion: cloud.example.org/v1
kind: Subnet
metadata:
  name: main-c2r7v
  namespace: shop
  annotations:
    crossplane.io/composition-resource-name: subnet-a
    pt.fn.crossplane.io/for-each: subnet
status:
  atProvider:
    id: subnet-1a
  conditions:
  - {type: Ready, status: "True", reason: Available}
---
apiVersion: cloud.example.org/v1
kind: Subnet
metadata:
  name: main-t9f4j
  namespace: shop
  annotations:
    crossplane.io/composition-resource-name: subnet-b
    pt.fn.crossplane.io/for-each: subnet
status:
  atProvider:
    id: subnet-2b
  conditions:
  - {type: Ready, status: "True", reason: Available}
