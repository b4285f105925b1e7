apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-patchwork
  annotations:
    # tools/xpkg --source adds meta.crossplane.io/source, which differs for each fork.
    meta.crossplane.io/maintainer: The function-patchwork maintainers
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Patch and transform, with conditions, loops and expressions.
    meta.crossplane.io/readme: |
      function-patchwork composes resources from bases, patches and transforms.
      It takes the input of function-patch-and-transform as it is, and adds CEL
      conditions, loops, dependencies between resources, and lifecycles.
spec:
  crossplane:
    # An older Crossplane ignores a function that marks the XR not ready. Without
    # its suffix, this would reject every version that has one, such as v1.20.0-up.1.
    version: ">=v1.18.0-rc.1"
  capabilities:
  - composition
