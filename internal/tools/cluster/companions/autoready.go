package companions

import (
	"context"
	"errors"
	"reflect"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// autoReady is the input of function-auto-ready.
type autoReady struct {
	TTL        string            `json:"ttl"`
	Checks     map[string]string `json:"celHealthCheckCustomization"`
	ChecksFrom string            `json:"celHealthCheckCustomizationFrom"`
}

func (in *autoReady) prepare() error {
	if len(in.Checks) > 0 || in.ChecksFrom != "" {
		return errors.New("what celHealthCheckCustomization and celHealthCheckCustomizationFrom do depends on a feature gate")
	}
	return nil
}

func (in *autoReady) run(_ context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	for name, desired := range req.GetDesired().GetResources() {
		observed, exists := req.GetObserved().GetResources()[name]
		if !exists || desired.GetReady() != fnv1.Ready_READY_UNSPECIFIED {
			continue
		}
		u := &unstructured.Unstructured{Object: observed.GetResource().AsMap()}
		if conditions := conditionsOf(u); healthy(u, conditions) || conditions.isTrue("Ready") {
			rsp.Desired.Resources[name] = withReady(desired, fnv1.Ready_READY_TRUE)
		}
	}
	return setTTL(rsp, "ttl", in.TTL)
}

// AutoReadyKnows reports whether function-auto-ready can find a kind ready that has no Ready condition.
func AutoReadyKnows(apiVersion, kind string) bool { return healthChecks[apiVersion+" "+kind] != nil }

func healthy(u *unstructured.Unstructured, c conditions) bool {
	isHealthy := healthChecks[u.GetAPIVersion()+" "+u.GetKind()]
	return isHealthy != nil && isHealthy(u, c)
}

func always(*unstructured.Unstructured, conditions) bool { return true }

// healthChecks are the function's checks of built-in kinds.
var healthChecks = map[string]func(*unstructured.Unstructured, conditions) bool{
	"v1 ConfigMap": always, "v1 Namespace": always, "v1 Secret": always, "v1 ServiceAccount": always,
	"v1 PersistentVolumeClaim": func(u *unstructured.Unstructured, _ conditions) bool {
		return check(u, func(p *corev1.PersistentVolumeClaim) bool { return p.Status.Phase == corev1.ClaimBound })
	},
	"v1 Pod": func(u *unstructured.Unstructured, _ conditions) bool {
		return check(u, func(p *corev1.Pod) bool { return p.Status.Phase == corev1.PodSucceeded })
	},
	"v1 Service": func(u *unstructured.Unstructured, _ conditions) bool {
		return check(u, func(s *corev1.Service) bool {
			return s.Spec.Type != corev1.ServiceTypeLoadBalancer || len(s.Status.LoadBalancer.Ingress) > 0
		})
	},
	"apps/v1 DaemonSet": func(u *unstructured.Unstructured, _ conditions) bool {
		return statusHas(u, field(u, "status", "desiredNumberScheduled"), "numberReady", "updatedNumberScheduled", "numberAvailable")
	},
	"apps/v1 Deployment": func(u *unstructured.Unstructured, c conditions) bool {
		return statusHas(u, replicas(u), "updatedReplicas", "availableReplicas") && c.isTrue("Available")
	},
	"apps/v1 ReplicaSet": func(u *unstructured.Unstructured, c conditions) bool {
		return check(u, func(r *appsv1.ReplicaSet) bool {
			return r.Status.ObservedGeneration >= r.Generation && float64(r.Status.AvailableReplicas) >= replicas(u) && !c.isTrue("ReplicaFailure")
		})
	},
	"apps/v1 StatefulSet": func(u *unstructured.Unstructured, _ conditions) bool {
		return statusHas(u, replicas(u), "readyReplicas", "currentReplicas") && statusHas(u, field(u, "status", "currentRevision"), "updateRevision")
	},
	"autoscaling/v2 HorizontalPodAutoscaler": func(_ *unstructured.Unstructured, c conditions) bool {
		first := c.firstOf("ScalingActive", "ScalingLimited", "FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "InvalidSelector")
		return first == "ScalingActive" || first == "ScalingLimited"
	},
	"batch/v1 CronJob": func(u *unstructured.Unstructured, _ conditions) bool {
		return check(u, func(j *batchv1.CronJob) bool {
			scheduled, succeeded := j.Status.LastScheduleTime, j.Status.LastSuccessfulTime
			return j.Spec.Suspend != nil && *j.Spec.Suspend || scheduled != nil && (len(j.Status.Active) > 0 || succeeded != nil && !succeeded.Before(scheduled))
		})
	},
	"batch/v1 Job": func(_ *unstructured.Unstructured, c conditions) bool {
		return c.firstOf("Complete", "Failed", "Suspended") == "Complete"
	},
	"networking.k8s.io/v1 Ingress": func(u *unstructured.Unstructured, _ conditions) bool {
		return check(u, func(i *networkingv1.Ingress) bool { return len(i.Status.LoadBalancer.Ingress) > 0 })
	},
}

// check reports whether an object can be read as a T that passes a test.
func check[T any](u *unstructured.Unstructured, test func(*T) bool) bool {
	typed := new(T)
	return runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, typed) == nil && test(typed)
}

// field returns nil for a field that is missing.
func field(u *unstructured.Unstructured, path ...string) any {
	v, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	return v
}

func replicas(u *unstructured.Unstructured) float64 {
	if n, ok := field(u, "spec", "replicas").(float64); ok {
		return n
	}
	return 1
}

// statusHas reports whether these fields of the status all have a value. One that is missing does not count as 0.
func statusHas(u *unstructured.Unstructured, want any, names ...string) bool {
	return want != nil && !slices.ContainsFunc(names, func(name string) bool { return !reflect.DeepEqual(field(u, "status", name), want) })
}

// conditions are the types of the conditions that are True, in the resource's order.
type conditions []string

func conditionsOf(u *unstructured.Unstructured) (c conditions) {
	list, _ := field(u, "status", "conditions").([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		if name, ok := fields["type"].(string); ok && fields["status"] == "True" {
			c = append(c, name)
		}
	}
	return c
}

func (c conditions) isTrue(name string) bool { return slices.Contains(c, name) }

// firstOf returns whichever of these comes first, or "".
func (c conditions) firstOf(names ...string) string {
	for _, name := range c {
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}
