reason: One XR creates an object once another has deleted it.
start:
  compositions:
    Site:
      resources:
      - {name: shared, condition: "xr.metadata.name == 'shop'", base: {apiVersion: plan.example.org/v1, kind: Store, metadata: {name: shared}, spec: {size: 1}}}
  files:
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: blog}, spec: {}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Site:
      resources:
      - {name: shared, condition: "xr.metadata.name == 'blog'", base: {apiVersion: plan.example.org/v1, kind: Store, metadata: {name: shared}, spec: {size: 2}}}
want: [delete Store shop/shared, create Store blog/shared]
