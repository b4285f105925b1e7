apiVersion: cloud.example.org/v1
kind: Key
metadata:
  name: ledger-m4q9d
  namespace: shop
  annotations:
    crossplane.io/composition-resource-name: key
status:
  atProvider:
    id: key-0a1b2c
  conditions:
  - type: Ready
    status: "True"
    reason: Available
