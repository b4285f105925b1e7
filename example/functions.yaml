# For "crossplane composition render", with the function running on this machine.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-patchwork
  annotations:
    render.crossplane.io/runtime: Development
spec:
  package: registry.example.com/platform/function-patchwork:v0.1.0
