apiVersion: example.org/v1
kind: Storage
metadata:
  name: photos
  namespace: shop
spec:
  location: EU
  retentionDays: 30
  tags:
    team: checkout
