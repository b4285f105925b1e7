apiVersion: example.org/v1
kind: Network
metadata:
  name: main
  namespace: shop
spec:
  region: eu-north-1
  cidr: 10.0.0.0/16
  nat: true
  zones:
  - name: a
    block: 0
  - name: b
    block: 1
  database:
    storageGB: 50
