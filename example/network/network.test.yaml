# yaml-language-server: $schema=../../schema/test.schema.json
apiVersion: test.pt.fn.crossplane.io/v1beta1
kind: PatchworkTest
name: the network comes up in order, and follows its zones
composition: composition.yaml
xr: xr.yaml
definitions: [xrd.yaml, crds.yaml]
steps:
- name: the VPC comes first
  expect:
    resourceNames: [vpc]
    resources:
      vpc:
        fields:
          spec.forProvider: {region: eu-north-1, cidrBlock: 10.0.0.0/16}
    results:
    - {severity: Normal, contains: waits for vpc to be ready}
    noOtherWarnings: true

- name: then a subnet in each zone
  given:
    resources:
      vpc: {ready: true, status: {atProvider: {id: vpc-1}}}
  expect:
    created: [subnet-a, subnet-b]
    resources:
      subnet-b:
        fields:
          spec.forProvider:
            region: eu-north-1
            availabilityZone: eu-north-1b
            cidrBlock: 10.0.1.0/24
            vpcId: vpc-1
    xr:
      fields: {status.vpcId: vpc-1}

- name: one subnet is not enough
  given:
    resources:
      subnet-a: {ready: true, status: {atProvider: {id: subnet-1a}}}
  expect:
    created: []

- name: both are
  given:
    resources:
      subnet-b: {ready: true, status: {atProvider: {id: subnet-2b}}}
  expect:
    created: [nat-a, nat-b, db-subnets]
    resources:
      nat-b:
        fields: {spec.forProvider.subnetId: subnet-2b}
      db-subnets:
        fields: {spec.forProvider.subnetIds: [subnet-1a, subnet-2b]}

- name: the database comes last
  given:
    resources:
      nat-a: {ready: true, status: {atProvider: {id: nat-1a}}}
      nat-b: {ready: true, status: {atProvider: {id: nat-2b}}}
      db-subnets: {ready: true}
  expect:
    created: [database]
    resources:
      database:
        fields: {spec.forProvider.storageGB: 50}
    connectionDetails: {}
    xr: {ready: false}

- name: everything is ready, and there is a connection string
  given:
    resources:
      database:
        ready: true
        status:
          atProvider: {id: db-1, address: db.example.com, port: 5432}
        connectionDetails: {username: admin, password: hunter2}
  settle: true
  expect:
    created: [main-connection-secret]
    connectionDetails:
      url: postgres://admin:hunter2@db.example.com:5432
    xr:
      ready: true
      fields:
        status.subnetIds: [subnet-1a, subnet-2b]
        status.natGatewayIds: [nat-1a, nat-2b]
        status.databaseId: db-1
    noOtherWarnings: true

- name: reordering the zones changes nothing
  given:
    xr:
      spec:
        zones: [{name: b, block: 1}, {name: a, block: 0}]
  expect:
    created: []
    updated: []
    deleted: []
    xr: {ready: true}

- name: a new zone affects no other resource while its subnet has no id
  given:
    xr:
      spec:
        zones: [{name: b, block: 1}, {name: c, block: 2}, {name: a, block: 0}]
  settle: true
  expect:
    created: [subnet-c]
    updated: []
    deleted: []
    xr:
      ready: false
      fields:
        status.subnetIds: [subnet-1a, subnet-2b]
        status.natGatewayIds: [nat-1a, nat-2b]

- name: then it joins the others
  given:
    resources:
      subnet-c: {ready: true, status: {atProvider: {id: subnet-3c}}}
  expect:
    created: [nat-c]
    updated: [db-subnets]
    resources:
      db-subnets:
        fields: {spec.forProvider.subnetIds: [subnet-1a, subnet-2b, subnet-3c]}

- name: removing a zone deletes only its own resources
  given:
    resources:
      nat-c: {ready: true, status: {atProvider: {id: nat-3c}}}
    xr:
      spec:
        zones: [{name: b, block: 1}, {name: c, block: 2}]
  settle: true
  expect:
    created: []
    updated: [db-subnets]
    deleted: [subnet-a, nat-a]
    connectionDetails:
      url: postgres://admin:hunter2@db.example.com:5432
    xr:
      ready: true
      fields:
        status.subnetIds: [subnet-2b, subnet-3c]
        status.natGatewayIds: [nat-2b, nat-3c]
    noOtherWarnings: true

- name: turning NAT off deletes the gateways
  given:
    xr:
      spec: {nat: false}
  expect:
    deleted: [nat-b, nat-c]
    xr:
      ready: true
      fields: {status.natGatewayIds: []}
