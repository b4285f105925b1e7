apiVersion: example.org/v1
kind: Inbox
metadata:
  name: orders
  namespace: shop
spec:
  stage: prod
  owner: checkout
