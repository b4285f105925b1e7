# A VPC with a subnet in each zone, optional NAT gateways, and a database.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: network
spec:
  compositeTypeRef:
    apiVersion: example.org/v1
    kind: Network
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef:
      name: function-patchwork
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      patchSets:
      - name: region
        patches:
        - fromFieldPath: spec.region
          toFieldPath: spec.forProvider.region
      resources:
      - name: vpc
        base:
          apiVersion: cloud.example.org/v1
          kind: VPC
        patches:
        - type: PatchSet
          patchSetName: region
        - fromFieldPath: spec.cidr
          toFieldPath: spec.forProvider.cidrBlock
        - type: ToCompositeFieldPath
          fromFieldPath: status.atProvider.id
          toFieldPath: status.vpcId

      # subnet-a, subnet-b and so on, by each zone's name. A zone states its own
      # block, as each.index would move the addresses when the list is reordered.
      - name: subnet
        forEach:
          in: xr.spec.zones
        dependsOn: [vpc]
        base:
          apiVersion: cloud.example.org/v1
          kind: Subnet
        patches:
        - type: PatchSet
          patchSetName: region
        - expression: xr.spec.region + each.key
          toFieldPath: spec.forProvider.availabilityZone
        - expression: cidrSubnet(xr.spec.cidr, 8, each.value.block)
          toFieldPath: spec.forProvider.cidrBlock
        - expression: resources.vpc.status.atProvider.id
          toFieldPath: spec.forProvider.vpcId

      - name: nat
        condition: xr.spec.?nat.orValue(false)
        forEach:
          in: xr.spec.zones
        dependsOn: [subnet]
        base:
          apiVersion: cloud.example.org/v1
          kind: NATGateway
        patches:
        - type: PatchSet
          patchSetName: region
        - expression: resources["subnet-" + each.key].status.atProvider.id
          toFieldPath: spec.forProvider.subnetId

      # While a new zone's subnet has no id, the expressions on items are unknown,
      # and their fields keep the values that they have.
      - name: db-subnets
        dependsOn: [subnet]
        base:
          apiVersion: cloud.example.org/v1
          kind: SubnetGroup
        patches:
        - type: PatchSet
          patchSetName: region
        - expression: items.subnet.map(s, s.status.atProvider.id)
          toFieldPath: spec.forProvider.subnetIds
        - type: ToCompositeFieldPath
          expression: items.subnet.map(s, s.status.atProvider.id)
          toFieldPath: status.subnetIds
        - type: ToCompositeFieldPath
          expression: items.nat.map(n, n.status.atProvider.id)
          toFieldPath: status.natGatewayIds

      - name: database
        dependsOn: [db-subnets]
        base:
          apiVersion: cloud.example.org/v1
          kind: Database
          spec:
            forProvider:
              engine: postgres
        patches:
        - type: PatchSet
          patchSetName: region
        - fromFieldPath: spec.database.storageGB
          default: 20
          toFieldPath: spec.forProvider.storageGB
        - expression: resources["db-subnets"].metadata.name
          toFieldPath: spec.forProvider.subnetGroupName
        - expression: xr.metadata.name + "-database"
          toFieldPath: spec.writeConnectionSecretToRef.name
        - type: ToCompositeFieldPath
          fromFieldPath: status.atProvider.id
          toFieldPath: status.databaseId
        connectionDetails:
        - name: url
          type: FromExpression
          expression: >-
            "postgres://%s:%s@%s:%d".format([
              secrets.database.username, secrets.database.password,
              self.status.atProvider.address, self.status.atProvider.port])
