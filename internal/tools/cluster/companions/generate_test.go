package companions

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

type object = map[string]any

// dice generate requests, as JSON values.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) pick(values ...any) any { return values[d.IntN(len(values))] }

// rarely returns one of the rare values one time in twenty.
func (d dice) rarely(usual any, rare ...any) any {
	if d.IntN(20) == 0 {
		return d.pick(rare...)
	}
	return usual
}

// some drops each field one time in n.
func (d dice) some(n int, o object) object {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if d.IntN(n) == 0 {
			delete(o, key)
		}
	}
	return o
}

func (d dice) list(most int, item func() any) []any {
	items := make([]any, d.IntN(most+1))
	for i := range items {
		items[i] = item()
	}
	return items
}

func (d dice) data(depth int) object {
	o := object{}
	for range d.IntN(4) {
		v := d.pick(1, 2.5, "x", "", false, nil, []any{d.IntN(9)}, object{})
		if depth > 0 && d.IntN(2) == 0 {
			v = d.data(depth - 1)
		}
		o[d.rarely(d.pick("a", "b", "c"), "kind", "apiVersion").(string)] = v
	}
	return o
}

func (d dice) environmentRequest() object {
	label := func() any {
		if d.IntN(2) == 0 {
			return object{"type": "Value", "key": d.pick("k", "l"), "value": d.pick("v", "")}
		}
		l := d.some(2, object{"type": "FromCompositeFieldPath", "fromFieldPathPolicy": d.pick("Optional", "Optional", "Required")})
		l["key"], l["valueFromFieldPath"] = d.pick("k", "m"), d.rarely(d.pick("spec.text", "spec.text", "spec.text", "spec.none"), "spec.number", "spec[", "spec.text.x", "spec.empty")
		return l
	}
	config := func() any {
		c := d.some(10, object{"data": d.data(2)})
		c["apiVersion"], c["kind"] = "apiextensions.crossplane.io/v1beta1", "EnvironmentConfig"
		c["metadata"] = object{"name": fmt.Sprint("c", d.IntN(30)), "annotations": d.some(4, object{"rank": d.pick("1", "10", "2")})}
		c["order"] = d.some(5, object{"number": d.pick(-1, 2, 10, 2.5), "mixed": d.pick(1, "a", true, nil), "flag": d.pick(true, false)})
		return object{"resource": c}
	}
	sources, answers := []any{}, object{}
	for i := range d.IntN(4) {
		source, items := object{"ref": object{"name": "c"}}, d.rarely([]any{config()}, []any{})
		if d.IntN(2) == 0 {
			selector := d.some(2, object{
				"minMatch": d.IntN(2), "maxMatch": d.IntN(4),
				"sortByFieldPath": d.rarely(d.pick("metadata.annotations.rank", "order.number", "order.none", "order.mixed", "order.flag"), "", "order[", "order", "kind.x"),
			})
			selector["matchLabels"] = d.list(3, label)
			switch d.IntN(4) {
			case 0:
				selector["mode"], items = "Single", d.rarely(items, d.list(3, config))
			case 1, 2:
				selector["mode"], items = "Multiple", d.list(d.rarely(4, 20).(int), config)
			}
			source["type"], source["selector"] = "Selector", selector
		}
		if d.IntN(4) == 0 {
			source["toFieldPath"] = d.rarely(d.pick("a", "a.b", "c", "d[1]", "[x.y]"), "", "a[")
		}
		sources, answers[requirementName(i)] = append(sources, source), object{"items": items}
	}
	spec := d.some(2, object{"defaultData": d.data(2), "policy": d.some(4, object{"resolution": d.pick("Optional", "Required")})})
	spec["environmentConfigs"] = d.rarely(sources, nil)
	return object{
		"input":             object{"spec": spec},
		"observed":          object{"composite": object{"resource": object{"spec": object{"text": "t", "number": 1, "empty": ""}}}},
		"context":           d.some(2, object{"other": 1, program.EnvironmentKey: d.rarely(d.data(2), "text", nil)}),
		"requiredResources": d.rarely(d.some(30, answers), object{}, object{"other": object{}}),
	}
}

func (d dice) autoReadyRequest() object {
	count := func() any { return d.pick(1, 1, 1, 1, 1, 1, 0, 2) }
	when := func() any { return d.pick("2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z") }
	apiVersion, kind, _ := strings.Cut(d.pick(
		"v1 Pod", "v1 Service", "v1 Namespace", "v1 ConfigMap", "v1 Secret", "v1 ServiceAccount", "v1 PersistentVolumeClaim",
		"v1 PersistentVolume", "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "apps/v1 ReplicaSet",
		"batch/v1 Job", "batch/v1 CronJob", "autoscaling/v2 HorizontalPodAutoscaler", "autoscaling/v1 HorizontalPodAutoscaler",
		"networking.k8s.io/v1 Ingress", "rbac.authorization.k8s.io/v1 Role", "example.org/v1 Deployment", "example.org/v1 ConfigMap",
	).(string), " ")
	types := []string{
		"Ready", "Available", "Progressing", "ReplicaFailure", "Complete", "Failed", "Suspended", "AbleToScale", "ScalingActive",
		"ScalingLimited", "FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "InvalidSelector",
	}
	d.Shuffle(len(types), func(i, j int) { types[i], types[j] = types[j], types[i] })
	conditions := []any{}
	for _, t := range types[:d.IntN(9)] {
		conditions = append(conditions, object{"type": t, "status": d.pick("True", "True", "False", "Unknown"), "reason": d.pick("Fine", "FailedGetScale", "ProgressDeadlineExceeded")})
	}
	status := object{
		"conditions": conditions, "phase": d.pick("Bound", "Pending", "Running", "Succeeded", "Failed"),
		"loadBalancer":    d.some(4, object{"ingress": d.list(1, func() any { return d.some(2, object{"hostname": "lb"}) })}),
		"currentRevision": d.pick("a", "a", "b", ""), "updateRevision": d.pick("a", "a", ""), "lastScheduleTime": when(), "lastSuccessfulTime": when(),
	}
	for _, field := range []string{"observedGeneration", "replicas", "readyReplicas", "availableReplicas", "updatedReplicas", "currentReplicas", "desiredNumberScheduled", "currentNumberScheduled", "numberReady", "updatedNumberScheduled", "numberAvailable", "succeeded"} {
		status[field] = count()
	}
	if kind == "CronJob" {
		status["active"] = d.list(1, func() any { return object{"name": "job"} })
	}
	observed := d.some(10, object{
		"status": d.some(d.pick(2, 8, 30).(int), status),
		"spec": d.some(4, object{
			"replicas": count(), "type": d.pick("LoadBalancer", "ClusterIP", "NodePort", "ExternalName"), "suspend": d.pick(true, false, false),
			"restartPolicy": d.pick("Always", "Never", "OnFailure"), "paused": d.pick(true, false),
		}),
	})
	observed["apiVersion"], observed["kind"], observed["metadata"] = apiVersion, kind, d.some(5, object{"name": "n", "generation": count()})
	desired := object{"resource": d.rarely(object{"apiVersion": apiVersion, "kind": kind}, object{"apiVersion": "v1", "kind": "Secret"}), "ready": d.rarely(nil, "READY_TRUE", "READY_FALSE")}
	return object{
		"input":    d.rarely(nil, object{}, object{"ttl": "5m"}, object{"ttl": "soon"}),
		"observed": object{"composite": object{"resource": object{"kind": "App"}}, "resources": d.some(20, object{"r": object{"resource": observed}})},
		"desired":  object{"resources": d.some(20, object{"r": desired})},
		"context":  d.data(0),
	}
}

// state returns a request with no input, whose resources have the names that the patterns match.
func (d dice) state() object {
	observed, desired := object{}, object{}
	for _, name := range []string{"a", "b", "c", "a-1", "a-2", "Big-b"} {
		metadata := d.some(2, object{"namespace": d.pick("one", "two")})
		metadata["name"] = strings.ToLower(name) + d.rarely("", ":X", strings.Repeat("-x", 10+d.IntN(20)), strings.Repeat(".x", 10+d.IntN(20))).(string)
		resource := d.rarely(object{"apiVersion": "example.org/v1", "kind": d.pick("Bucket", "Queue"), "metadata": metadata},
			object{"apiVersion": d.pick("protection.crossplane.io/v1beta1", "apiextensions.crossplane.io/v1beta1", "apiextensions.crossplane.io/v1alpha1", "example.org/v1"), "kind": d.pick("Usage", "ClusterUsage"), "metadata": metadata})
		observed[name] = object{"resource": resource, "connectionDetails": object{"user": []byte("admin")}}
		desired[name] = object{"resource": object{"kind": "Bucket"}, "ready": d.pick("READY_TRUE", "READY_TRUE", "READY_TRUE", "READY_FALSE", nil)}
	}
	return object{
		"observed": object{"composite": object{"resource": object{"spec": object{"on": d.pick(true, false), "size": d.IntN(3), "zones": []any{"x"}}}}, "resources": d.some(2, observed)},
		"desired":  object{"composite": d.some(2, object{"resource": object{"kind": "App"}, "ready": "READY_TRUE"}), "resources": d.some(6, desired)},
		"context":  d.rarely(object{"stage": d.pick("prod", "test")}, nil, object{}),
	}
}

func (d dice) pattern() any {
	return d.rarely(d.pick("a", "b", "c", "a-1", "a-.*", "Big-b", "^a", "b$", "a|b", "(b|c)", "none"), ".*", "", "^c$", "(", ".*-usage")
}

func (d dice) expression() any {
	const spec = "observed.composite.resource.spec"
	return d.rarely(
		d.pick("true", "false", spec+".on == true", spec+".size == 1", spec+".size > 0", "has("+spec+".none)", "'a' in desired.resources",
			"size(observed.resources) > 2", "size(desired.resources) > 4", "context.stage == 'prod'", spec+".zones.exists(z, z.startsWith('x'))",
			"'a' in observed.resources && observed.resources.a.connection_details['user'] == b'admin'", "desired.resources.all(n, desired.resources[n].ready == 1)"),
		spec+".on", spec+".size", spec+".none == 1", spec+".size + 1 == 2", "1", "(", "", "xr.on", "'A'.lowerAscii() == 'a'", spec+".?on.orValue(false) == true", "1 < 1.5", "'stage' in context")
}

func (d dice) sequencerRequest() object {
	req := d.state()
	input := d.some(3, object{
		"enableDeletionSequencing": d.pick(true, true, false), "replayDeletion": d.pick(true, false), "resetCompositeReadiness": d.pick(true, false),
		"usageVersion": d.pick("v1", "v2", ""), "cacheTTL": d.rarely("5m", "soon", "", "0s"),
	})
	input["rules"] = d.list(3, func() any {
		rule := object{"sequence": d.list(4, d.pattern), "createOnly": d.IntN(8) == 0, "deleteOnly": d.IntN(8) == 0}
		if d.IntN(3) == 0 {
			rule["condition"] = d.expression()
		}
		return rule
	})
	req["input"] = input
	return req
}

func (d dice) celFilterRequest() object {
	req := d.state()
	req["input"] = d.rarely(object{"filters": d.list(3, func() any { return object{"name": d.pattern(), "expression": d.expression()} })}, nil)
	return req
}
