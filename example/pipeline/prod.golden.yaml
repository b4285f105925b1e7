---
apiVersion: example.org/v1
kind: Inbox
metadata:
  name: orders
  namespace: shop
spec:
  crossplane:
    resourceRefs:
    - apiVersion: cloud.example.org/v1
      kind: Bucket
      name: orders-16c1205a68d4
    - apiVersion: cloud.example.org/v1
      kind: Queue
      name: orders-addbe4832a77
status:
  conditions:
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: WatchCircuitClosed
    status: "True"
    type: Responsive
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    reason: ReconcileSuccess
    status: "True"
    type: Synced
  - lastTransitionTime: "2024-01-01T00:00:00Z"
    message: 'Unready resources: archive, queue'
    reason: Creating
    status: "False"
    type: Ready
---
apiVersion: cloud.example.org/v1
kind: Bucket
metadata:
  annotations:
    crossplane.io/composition-resource-name: archive
  generateName: orders-
  labels:
    crossplane.io/composite: orders
  name: orders-16c1205a68d4
  namespace: shop
  ownerReferences:
  - apiVersion: example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Inbox
    name: orders
    uid: b3974367-186b-55f5-a52d-faa6cbf33961
spec:
  forProvider:
    tags:
      owner: checkout
---
apiVersion: cloud.example.org/v1
kind: Queue
metadata:
  annotations:
    crossplane.io/composition-resource-name: queue
  generateName: orders-
  labels:
    crossplane.io/composite: orders
  name: orders-addbe4832a77
  namespace: shop
  ownerReferences:
  - apiVersion: example.org/v1
    blockOwnerDeletion: true
    controller: true
    kind: Inbox
    name: orders
    uid: b3974367-186b-55f5-a52d-faa6cbf33961
spec:
  forProvider:
    replicas: 3
    tags:
      owner: checkout
