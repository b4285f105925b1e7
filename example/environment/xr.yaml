apiVersion: example.org/v1
kind: Vault
metadata:
  name: ledger
  namespace: shop
spec:
  region: eu-north-1
