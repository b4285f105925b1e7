reason: A new connection detail changes the XR's Secret, which only one who reads Secrets can tell.
start:
  compositions:
    Site:
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 1, writeConnectionSecretToRef: {name: from-provider}}}
        connectionDetails:
        - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
  files:
  - {apiVersion: v1, kind: Secret, metadata: {name: from-provider}, stringData: {user: hunter2-user, password: hunter2}}
  - {apiVersion: plan.example.org/v1, kind: Site, metadata: {name: shop}, spec: {}}
change:
  compositions:
    Site:
      resources:
      - name: db
        base: {apiVersion: plan.example.org/v1, kind: Store, spec: {size: 2, writeConnectionSecretToRef: {name: from-provider}}}
        connectionDetails:
        - {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
        - {name: user, type: FromConnectionSecretKey, fromConnectionSecretKey: user}
want: [update Store shop/db, update Secret shop/shop-connection-secret]
blind:
- {without: access to Secrets, says: secrets, unknown: [shop/shop-connection-secret]}
- {without: secrets, says: Secret, unknown: [shop/shop-connection-secret]}
