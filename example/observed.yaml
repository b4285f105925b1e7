apiVersion: cloud.example.org/v1
kind: Bucket
metadata:
  name: photos-x7k2p
  namespace: shop
  annotations:
    crossplane.io/composition-resource-name: bucket
status:
  atProvider:
    url: https://photos.storage.example.com
  conditions:
  - type: Ready
    status: "True"
    reason: Available
