# Readiness. Each case's resources are named for why they are ready or not.

- name: non-empty
  observed: {is-false: {v: false}, is-list: {v: []}, is-zero: {v: 0}, is-null: {v: null}, is-absent: {}}
  resource: {name: is, forEach: {in: "['false', 'list', 'zero', 'null', 'absent']"}, readinessChecks: [{type: NonEmpty, fieldPath: v}]}
  want: {ready: {is-false: true, is-list: true}}

- name: a-field-of-the-wrong-type-warns
  observed: {r: {v: "true"}}
  resource: {readinessChecks: [{type: MatchTrue, fieldPath: v}]}
  want: {ready: {}}
  warning: ["readinessChecks[0]", "v is a string, not a boolean"]

- name: zero-and-empty-text-can-be-matched
  observed: {r: {i: 0, s: ""}}
  resource: {readinessChecks: [{type: MatchInteger, fieldPath: i, matchInteger: 0}, {type: MatchString, fieldPath: s, matchString: ""}]}
  want: {ready: {r: true}}

- {name: absent-is-not-false, observed: {r: {}}, resource: {readinessChecks: [{type: MatchFalse, fieldPath: v}]}, want: {ready: {}}}
- {name: a-failing-expression-is-fatal, observed: {r: {}}, resource: {readinessChecks: [{type: Expression, expression: self.kind}]}, fatal: ["readinessChecks[0].expression"]}

- name: flags-of-earlier-steps
  observed: {replaced: {}, checked: {}, kept: {}, raised: {status: {conditions: [&ready {type: Ready, status: "True"}]}}}
  desired: {replaced: {}, checked: {}, kept: {}, raised: {}}
  request: {desired: {resources: {replaced: &up {ready: READY_TRUE}, checked: *up, kept: &down {ready: READY_FALSE}, raised: *down}}}
  input: {resources: [{name: replaced, base: {kind: Thing}}, {name: checked, readinessChecks: [{type: MatchCondition}]}, {name: kept}, {name: raised}]}
  want: {ready: {kept: false, raised: true}}

- name: auto-deployment
  observed:
    r-done: {<<: &deployment {apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 2}}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2}}
    r-none-wanted: {<<: *deployment, spec: {replicas: 0}, status: {observedGeneration: 2}}
    r-unseen: *deployment
    r-stale: {<<: *deployment, status: {observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2}}
    r-rolling: {<<: *deployment, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 2}}
    r-old-pods: {<<: *deployment, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 2, availableReplicas: 3}}
    r-starting: {<<: *deployment, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 1}}
    r-one-by-default: {<<: *deployment, spec: {}, status: {observedGeneration: 2}}
  resource: &auto {forEach: {in: "resources.map(name, name.substring(2))"}, readinessChecks: [{type: Auto}]}
  want: {ready: {r-done: true, r-none-wanted: true}}

- name: auto-stateful-set
  observed:
    r-done: {<<: &set {apiVersion: apps/v1, kind: StatefulSet, metadata: {generation: 2}, spec: {replicas: 2}}, status: &done {observedGeneration: 2, replicas: 2, readyReplicas: 2, updatedReplicas: 2, currentRevision: b, updateRevision: b}}
    r-partition: {<<: *set, spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: &half {<<: *done, updatedReplicas: 1, currentRevision: a}}
    r-on-delete: {<<: *set, spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: *half}
    r-rolling: {<<: *set, status: *half}
    r-rolling-back: {<<: *set, status: {<<: *done, updatedReplicas: 1}}
    r-old-revision: {<<: *set, status: {<<: *done, currentRevision: a}}
    r-shrinking: {<<: *set, status: {<<: *done, replicas: 3}}
    r-starting: {<<: *set, status: {<<: *done, readyReplicas: 1}}
    r-stale: {<<: *set, status: {<<: *done, observedGeneration: 1}}
  resource: *auto
  want: {ready: {r-done: true, r-partition: true, r-on-delete: true}}

- name: auto-daemon-set-and-replica-set
  observed:
    r-daemons: {<<: &daemons {apiVersion: apps/v1, kind: DaemonSet, metadata: {generation: 1}}, status: &all {observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}}
    r-daemons-rolling: {<<: *daemons, status: {<<: *all, updatedNumberScheduled: 1}}
    r-daemons-starting: {<<: *daemons, status: {<<: *all, numberAvailable: 1}}
    r-daemons-unseen: *daemons
    r-replicas: {<<: &replicas {apiVersion: apps/v1, kind: ReplicaSet, metadata: {generation: 1}}, status: {observedGeneration: 1, replicas: 1, availableReplicas: 1}}
    r-replicas-starting: {<<: *replicas, status: {observedGeneration: 1, replicas: 1}}
  resource: *auto
  want: {ready: {r-daemons: true, r-replicas: true}}

- name: auto-other-kinds
  observed:
    r-job: {apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: "True"}]}}
    r-job-running: {apiVersion: batch/v1, kind: Job, status: {active: 1}}
    r-job-failed: {apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True"}]}}
    r-pod: {apiVersion: v1, kind: Pod, status: {phase: Running, conditions: [*ready]}}
    r-pod-done: {apiVersion: v1, kind: Pod, status: {phase: Succeeded}}
    r-pod-failed: {apiVersion: v1, kind: Pod, status: {phase: Failed}}
    r-service: {apiVersion: v1, kind: Service}
    r-balancer: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: &address {loadBalancer: {ingress: [{hostname: example.org}]}}}
    r-balancer-pending: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {}}}
    r-ingress: {apiVersion: networking.k8s.io/v1, kind: Ingress, status: *address}
    r-ingress-pending: {apiVersion: networking.k8s.io/v1, kind: Ingress}
    r-claim: {apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound}}
    r-claim-pending: {apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}}
    r-crd: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, status: {conditions: [{type: Established, status: "True"}]}}
    r-crd-new: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}
    r-role: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
    r-config: {kind: ProviderConfig}
    r-thing: {status: {conditions: [*ready]}}
    r-namesake: {kind: Service}
    r-gateway: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
  resource: *auto
  want:
    ready: {r-job: true, r-pod: true, r-pod-done: true, r-service: true, r-balancer: true, r-ingress: true, r-claim: true, r-crd: true, r-role: true, r-config: true, r-thing: true}

- name: a-load-balancer-needs-a-real-address
  observed: {r: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{}]}}}}
  resource: {base: {apiVersion: v1, kind: Service}, readinessChecks: [{type: Auto}]}
  missing: [ready.r]
