# Required resources, status conditions and the TTL.

- name: an-unanswered-step-does-nothing-else
  environment: {a: 1}
  desired: {theirs: {}}
  input: &vpc
    requiredResources: [&main {name: vpc, apiVersion: example.org/v1, kind: VPC, nameExpression: "'main'"}]
    condition: required.vpc.size() >= 0
    statusConditions: [{type: Up, expression: "true"}]
  resource: &shows {patches: [{expression: required, toFieldPath: seen}]}
  want: {resources: {theirs: {apiVersion: example.org/v1, kind: Thing}}, context: {apiextensions.crossplane.io/environment: {a: 1}}, conditions: {}, requirements.resources.vpc-220e8292.matchName: main}

- name: an-answer-to-another-selector-is-no-answer
  request: {requiredResources: {vpc-00000000: {items: [{resource: {id: stale}}]}, vpc: {}}}
  input: *vpc
  resource: *shows
  missing: [resources.r]

- name: answers-go-by-their-plain-names-beside-the-steps-own
  request: {requiredResources: {vpc-220e8292: {}, vpc-00000000: {items: [{resource: {id: stale}}]}, own: {items: [{resource: {id: a}}]}}}
  input: *vpc
  resource: *shows
  want: {resources.r.seen: {vpc: [], own: [{id: a}]}}

- name: crossplane-v1-answers-in-extra-resources
  request: {extraResources: {vpc-220e8292: {items: [{resource: {id: a}}]}}}
  input: *vpc
  resource: *shows
  want: {resources.r.seen: {vpc: [{id: a}]}, requirements.extraResources.vpc-220e8292.kind: VPC}

- name: a-false-step-still-asks
  request: {requiredResources: {vpc-220e8292: {}}}
  input: {requiredResources: [*main], condition: "false"}
  resource: {}
  want: {requirements.resources.vpc-220e8292.kind: VPC}

- name: labels-and-namespace
  xr: {metadata: {namespace: team}}
  input: {requiredResources: [{name: c, apiVersion: v1, kind: ConfigMap, labelsExpression: "{'b': 2, 'a': 'x'}", namespaceExpression: xr.metadata.namespace}]}
  resource: {}
  want: {requirements.resources: {c-68d26f19: {apiVersion: v1, kind: ConfigMap, namespace: team, matchLabels: {labels: {a: x, b: "2"}}}}}

- name: an-unknown-namespace-is-not-all-namespaces
  input: {requiredResources: [{<<: *main, namespaceExpression: xr.metadata.namespace}]}
  resource: {patches: [{expression: required.vpc, default: unknown, toFieldPath: seen}]}
  want: {resources.r.seen: unknown, requirements: {}}

- name: selectors-do-not-see-patches
  input: {requiredResources: [{<<: *main, nameExpression: environment.vpc}], environment: {patches: [{value: main, toFieldPath: vpc}]}}
  want: {requirements: {}, environment.vpc: main}

- name: a-selector-may-read-any-other-answer
  request: {requiredResources: {config-78e48583: {items: [{resource: {data: {vpc: main}}}]}}}
  input:
    requiredResources:
    - {<<: *main, nameExpression: "required.config[0].data.vpc"}
    - {name: config, apiVersion: v1, kind: ConfigMap, nameExpression: "'c'"}
  resource: {}
  want: {requirements.resources.vpc-220e8292.matchName: main, requirements.resources.config-78e48583.matchName: c}
  missing: [resources.r]

- name: a-name-must-be-text
  input: {requiredResources: [{<<: *main, nameExpression: xr.metadata}]}
  resource: {}
  fatal: ["requiredResources[0].nameExpression", must give a string]

- name: three-statuses
  input:
    statusConditions:
    - {type: A, expression: "true", messageExpression: xr.absent}
    - {type: B, expression: "false", reason: Own, messageExpression: "1 + 1"}
    - {type: C, expression: xr.absent}
  resource: {}
  want:
    conditions:
      A: {type: A, status: STATUS_CONDITION_TRUE, reason: Available, target: TARGET_COMPOSITE}
      B: {type: B, status: STATUS_CONDITION_FALSE, reason: Own, message: "2", target: TARGET_COMPOSITE}
      C: {type: C, status: STATUS_CONDITION_UNKNOWN, reason: Pending, target: TARGET_COMPOSITE}

- name: a-condition-that-crossplane-drops-is-pointed-out
  input: {statusConditions: [{type: Healthy, expression: "true"}]}
  resource: {}
  want: {conditions.Healthy.reason: Available}
  normal: ["statusConditions[0]", Healthy]

- {name: a-failing-status-is-fatal, input: {statusConditions: [{type: A, expression: xr.kind}]}, resource: {}, fatal: ["statusConditions[0].expression"]}
- {name: ttl-with-a-fraction, input: {ttl: 1.5s}, resource: {}, want: {ttl: 1.5s}}
