package sleep

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/amounts"
	"github.com/zoperator/zoperator/internal/object"
)

// Members write the workloads, so all that is kept of them is bounded.
const (
	MostWorkloads                             = 5000
	mostStayingAwake, mostCronJobs, mostFreed = 100, 16, 8
)

// Kinds are the workloads that sleep, with Deployments before their ReplicaSets.
var Kinds = []string{"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "CronJob"}

// Roster sorts a namespace's workloads, in the order of Kinds, and then its pods. The zero Roster is empty.
type Roster struct {
	count int
	// exempt has the keys of those that stay awake though their pods do not show it.
	exempt map[string]bool
	// rolling has the Deployments whose pods show it, but whose earlier pods may not.
	rolling  map[string]bool
	sleeping map[types.UID]bool
	cronJobs []string
}

// Key names a workload in State.StaysAwake. A Deployment's name stands for its ReplicaSets.
func Key(kind string, workload metav1.Object) string {
	if owner := metav1.GetControllerOfNoCopy(workload); kind == "ReplicaSet" && owner != nil && owner.APIVersion == "apps/v1" && owner.Kind == "Deployment" {
		return "Deployment/" + owner.Name
	}
	return kind + "/" + workload.GetName()
}

// Add reports false once there are too many.
func (r *Roster) Add(kind string, workload object.Object) bool {
	if r.count++; r.exempt == nil {
		r.exempt, r.rolling, r.sleeping = map[string]bool{}, map[string]bool{}, map[types.UID]bool{}
	}
	cronJob, isCronJob := workload.(*batchv1.CronJob)
	set, isReplicaSet := workload.(*appsv1.ReplicaSet)
	switch key := Key(kind, workload); {
	case workload.GetDeletionTimestamp() != nil, isReplicaSet && ptr.Deref(set.Spec.Replicas, 1) == 0, r.exempt[key]:
	case podsStayAwake(workload):
		r.rolling[key] = r.rolling[key] || kind == "Deployment"
	case r.rolling[key] || labelled(workload) || ownedByCustomResource(workload):
		r.exempt[key] = true
	case isCronJob && !ptr.Deref(cronJob.Spec.Suspend, false):
		r.cronJobs = append(r.cronJobs, cronJob.Name)
	case !isCronJob && kind != "Deployment":
		r.sleeping[workload.GetUID()] = true
	}
	return r.count <= MostWorkloads
}

func labelled(obj metav1.Object) bool { return obj.GetLabels()[v1alpha1.LabelStayAwake] == "true" }

// ownedByCustomResource goes by the dot that only such a group must have. A UserConfig may own an add-on, which sleeps.
func ownedByCustomResource(workload metav1.Object) bool {
	return slices.ContainsFunc(workload.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		group := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).Group
		return strings.Contains(group, ".") && group != v1alpha1.GroupVersion.Group
	})
}

// podsStayAwake is what the admission policy can tell from a pod or a Job itself. Deleting a pod would delete its ephemeral claim.
func podsStayAwake(workload object.Object) bool {
	template := object.LiveTemplate(workload)
	if cronJob, is := workload.(*batchv1.CronJob); is {
		return labelled(&cronJob.Spec.JobTemplate) || labelled(template)
	}
	return template == nil || labelled(template) || slices.ContainsFunc(template.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Ephemeral != nil })
}

// Stops reports whether a pod is to be deleted. Only one that a sleeping workload makes again is.
func (r *Roster) Stops(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && r.sleeping[owner.UID] && Runs(pod) && !podsStayAwake(pod)
}

// Runs is false for a pod that has ended or is being deleted.
func Runs(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && object.LiveTemplate(pod) != nil
}

// StaysAwake returns the keys for the admission policy, and says if some do not fit.
func (r *Roster) StaysAwake() (keys []string, problem string) {
	if keys = slices.Sorted(maps.Keys(r.exempt)); len(keys) > mostStayingAwake {
		return keys[:mostStayingAwake], fmt.Sprintf("more than %d workloads stay awake by their own label or their owner, so the pods of %s and those after it are not replaced "+
			"until the namespace wakes. Put the label %s on their pod templates", mostStayingAwake, keys[mostStayingAwake], v1alpha1.LabelStayAwake)
	}
	return keys, ""
}

// HeldCronJobs names those that start no Job.
func (r *Roster) HeldCronJobs() []string {
	names := slices.Sorted(slices.Values(r.cronJobs))
	if len(names) > mostCronJobs {
		return append(names[:mostCronJobs], fmt.Sprintf("and %d more", len(r.cronJobs)-mostCronJobs))
	}
	return names
}

// Holds reports whether the admission policy refuses what a workload makes, while the namespace is asleep.
func (s State) Holds(kind string, workload object.Object) bool {
	return slices.Contains(Kinds, kind) && !podsStayAwake(workload) && !slices.Contains(s.StaysAwake, Key(kind, workload))
}

// HoldsDeclared is Holds for a managed object, which may be of any Go type.
func (s State) HoldsDeclared(kind schema.GroupKind, body object.Object) bool {
	if !s.Marked || kind.Group != appsv1.GroupName {
		return false
	}
	// All workloads of that group have their pod template in the same place.
	var workload appsv1.ReplicaSet
	encoded, err := json.Marshal(body)
	return err == nil && json.Unmarshal(encoded, &workload) == nil && s.Holds(kind.Kind, &workload)
}

// Requests returns what stopping a pod frees, by quota key.
func Requests(pod *corev1.Pod) corev1.ResourceList {
	requests := amounts.OfPod(pod)
	maps.DeleteFunc(requests, func(key corev1.ResourceName, amount resource.Quantity) bool {
		return key != corev1.ResourcePods && !strings.HasPrefix(string(key), "requests.") || amount.IsZero()
	})
	return Bounded(requests)
}

// Bounded keeps pods, CPU and memory, and the first few other keys.
func Bounded(requests corev1.ResourceList) corev1.ResourceList {
	usual := []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(requests)), func(key corev1.ResourceName) bool { return slices.Contains(usual, key) })
	for _, key := range others[min(len(others), mostFreed-len(usual)):] {
		delete(requests, key)
	}
	return requests
}

// AddFreed returns a report's Freed with more in it.
func AddFreed(freed map[string]string, more corev1.ResourceList) map[string]string {
	if len(more) == 0 {
		return freed
	}
	sum := more.DeepCopy()
	for key, text := range freed {
		if amount, err := resource.ParseQuantity(text); err == nil {
			amount.Add(sum[corev1.ResourceName(key)])
			sum[corev1.ResourceName(key)] = amount
		}
	}
	freed = map[string]string{}
	for key, amount := range Bounded(sum) {
		freed[string(key)] = amount.String()
	}
	return freed
}

// DescribeFreed words a report's Freed, such as "pods 3, requests.cpu 600m".
func DescribeFreed(freed map[string]string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(freed)) {
		parts = append(parts, key+" "+freed[key])
	}
	if len(parts) == 0 {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}
