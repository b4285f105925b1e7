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
      vars:
        # Unknown while a new zone's subnet has no id, so resources that read it are kept as they are.
        subnetIds: ${items.subnet.map(s, s.status.atProvider.id)}
      resources:
      - name: vpc
        template:
          apiVersion: cloud.example.org/v1
          kind: VPC
          spec:
            forProvider:
              region: ${xr.spec.region}
              cidrBlock: ${xr.spec.cidr}

      # subnet-a, subnet-b and so on, by each zone's name. A zone states its own
      # block, because each.index would change the addresses when the list is reordered.
      - name: subnet
        forEach: {in: xr.spec.zones}
        dependsOn: [vpc]
        template:
          apiVersion: cloud.example.org/v1
          kind: Subnet
          spec:
            forProvider:
              region: ${xr.spec.region}
              availabilityZone: ${xr.spec.region}${each.key}
              cidrBlock: ${cidrSubnet(xr.spec.cidr, 8, each.value.block)}
              vpcId: ${resources.vpc.status.atProvider.id}

      - name: nat
        condition: xr.spec.?nat.orValue(false)
        forEach: {in: xr.spec.zones}
        dependsOn: [subnet]
        template:
          apiVersion: cloud.example.org/v1
          kind: NATGateway
          spec:
            forProvider:
              region: ${xr.spec.region}
              subnetId: ${resources['subnet-' + each.key].status.atProvider.id}

      - name: db-subnets
        dependsOn: [subnet]
        template:
          apiVersion: cloud.example.org/v1
          kind: SubnetGroup
          spec:
            forProvider:
              region: ${xr.spec.region}
              subnetIds: ${vars.subnetIds}

      - name: database
        dependsOn: [db-subnets]
        template:
          apiVersion: cloud.example.org/v1
          kind: Database
          spec:
            forProvider:
              region: ${xr.spec.region}
              engine: postgres
              storageGB: ${xr.spec.?database.?storageGB.orValue(20)}
              subnetGroupName: ${resources['db-subnets'].metadata.name}
            writeConnectionSecretToRef:
              name: ${xr.metadata.name}-database
        connectionDetails:
        - name: url
          type: FromExpression
          expression: >-
            "postgres://%s:%s@%s:%d".format([
              secrets.database.username, secrets.database.password,
              self.status.atProvider.address, self.status.atProvider.port])

      status:
        vpcId: ${resources.vpc.status.atProvider.id}
        subnetIds: ${vars.subnetIds}
        natGatewayIds: ${items.nat.map(n, n.status.atProvider.id)}
        databaseId: ${resources.database.status.atProvider.id}
