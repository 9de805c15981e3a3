package impact

import (
	"context"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/render"
)

// running is an object that admission judges.
type running struct {
	// name is Kind/name. A pod has that of its workload.
	name, kind string
	// Either pod is set, or other.
	pod   *corev1.PodTemplateSpec
	other client.Object
	// admitted says that this is a workload's pod, to which the former guardrails have added their defaults.
	admitted bool
}

// content is what a namespace holds.
type content struct {
	objects []running
	// hard, limits and counted are those of the present guardrails.
	hard, counted corev1.ResourceList
	limits        []corev1.LimitRangeItem
	// used is worked out from the objects, for the keys that Kubernetes does not count yet.
	used corev1.ResourceList
	// sampled has the workloads of which a pod is among the objects.
	sampled map[string]bool
}

type reader struct {
	api      client.Reader
	contents map[string]*content
	err      error
}

func list[T any, PT interface {
	*T
	client.Object
}](ctx context.Context, r *reader, blank client.ObjectList, countKey string, take func(*content, PT)) {
	for _, scope := range paging.Scopes(slices.Collect(maps.Keys(r.contents))) {
		if r.err != nil {
			return
		}
		r.err = paging.Each(ctx, r.api, blank, func(item *T) {
			if in := r.contents[PT(item).GetNamespace()]; in != nil {
				// A copy, so that the page can be freed.
				object := PT(new(*item))
				object.SetManagedFields(nil)
				in.count("count/" + countKey)
				take(in, object)
			}
		}, client.InNamespace(scope))
	}
}

func read(ctx context.Context, api client.Reader, changes []Change) (map[string]*content, error) {
	r := &reader{api: api, contents: map[string]*content{}}
	for _, change := range changes {
		r.contents[change.After.Name] = &content{sampled: map[string]bool{}}
	}
	list(ctx, r, &corev1.ResourceQuotaList{}, "resourcequotas", func(in *content, o *corev1.ResourceQuota) {
		if o.Name == render.GuardrailName {
			in.hard, in.counted = o.Spec.Hard, o.Status.Used
		}
	})
	list(ctx, r, &corev1.LimitRangeList{}, "limitranges", func(in *content, o *corev1.LimitRange) {
		if o.Name == render.GuardrailName {
			in.limits = o.Spec.Limits
		}
	})
	list(ctx, r, &appsv1.DeploymentList{}, "deployments.apps", func(in *content, o *appsv1.Deployment) { in.addWorkload("Deployment", o, &o.Spec.Template) })
	list(ctx, r, &appsv1.StatefulSetList{}, "statefulsets.apps", func(in *content, o *appsv1.StatefulSet) { in.addWorkload("StatefulSet", o, &o.Spec.Template) })
	list(ctx, r, &appsv1.DaemonSetList{}, "daemonsets.apps", func(in *content, o *appsv1.DaemonSet) { in.addWorkload("DaemonSet", o, &o.Spec.Template) })
	list(ctx, r, &appsv1.ReplicaSetList{}, "replicasets.apps", func(in *content, o *appsv1.ReplicaSet) {
		if owner := metav1.GetControllerOf(o); owner == nil || owner.Kind != "Deployment" {
			in.addWorkload("ReplicaSet", o, &o.Spec.Template)
		}
	})
	list(ctx, r, &batchv1.CronJobList{}, "cronjobs.batch", func(in *content, o *batchv1.CronJob) { in.addWorkload("CronJob", o, &o.Spec.JobTemplate.Spec.Template) })
	list(ctx, r, &batchv1.JobList{}, "jobs.batch", func(in *content, o *batchv1.Job) {
		if !object.JobFinished(o) {
			in.addWorkload("Job", o, &o.Spec.Template)
		}
	})
	list(ctx, r, &corev1.PodList{}, "pods", (*content).addPod)
	list(ctx, r, &corev1.ServiceList{}, "services", (*content).addService)
	list(ctx, r, &corev1.PersistentVolumeClaimList{}, "persistentvolumeclaims", (*content).addClaim)
	list(ctx, r, &networkingv1.IngressList{}, "ingresses.networking.k8s.io", func(in *content, o *networkingv1.Ingress) { in.addOther("Ingress", o) })
	return r.contents, r.err
}

func (c *content) use(key string, amount resource.Quantity) {
	c.used = quota.Add(c.used, corev1.ResourceList{corev1.ResourceName(key): amount})
}

func (c *content) count(key string) { c.use(key, *resource.NewQuantity(1, resource.DecimalSI)) }

func (c *content) addWorkload(kind string, workload client.Object, pod *corev1.PodTemplateSpec) {
	c.objects = append(c.objects, running{name: kind + "/" + workload.GetName(), kind: kind, pod: pod})
}

func (c *content) addOther(kind string, object client.Object) {
	c.objects = append(c.objects, running{name: kind + "/" + object.GetName(), kind: kind, other: object})
}

// addPod keeps one pod of each workload beside its template, since a webhook may have added a sidecar.
func (c *content) addPod(pod *corev1.Pod) {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return
	}
	c.usePod(pod)
	object := running{name: "Pod/" + pod.Name, kind: "Pod", pod: &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}}
	if owner := metav1.GetControllerOf(pod); owner != nil {
		object.name = owner.Kind + "/" + owner.Name
		if deployment, hashed := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); hashed && owner.Kind == "ReplicaSet" {
			object.name = "Deployment/" + deployment
		}
		object.admitted = slices.Contains([]string{"ReplicaSet", "StatefulSet", "DaemonSet", "Job"}, owner.Kind)
	}
	// Its replacement has neither.
	object.pod.Spec.NodeName, object.pod.Spec.EphemeralContainers = "", nil
	if !c.sampled[object.name] && pod.DeletionTimestamp == nil {
		c.sampled[object.name], c.objects = true, append(c.objects, object)
	}
}
