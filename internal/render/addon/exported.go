package addon

import (
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// An object that kubectl get exported still holds what its cluster gave it. Only labels, annotations and
// content are ever applied, so its status and the rest of its metadata need no care. Nor is a working pod
// template or Job spec touched here: a change to one would roll pods or run the Job again.

const (
	boundByController = "pv.kubernetes.io/bound-by-controller"
	selectedNode      = "volume.kubernetes.io/selected-node"
)

// controllersAnnotations hold a controller's own state, which it would write back as often as we wrote ours.
var controllersAnnotations = []string{
	"deployment.kubernetes.io/revision",
	"deprecated.daemonset.template.generation",
	"autoscaling.alpha.kubernetes.io/conditions",
	"autoscaling.alpha.kubernetes.io/current-metrics",
	"control-plane.alpha.kubernetes.io/leader",

	boundByController,
	"pv.kubernetes.io/bind-completed",
	"pv.kubernetes.io/migrated-to",
	"volume.beta.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/storage-provisioner",
	"volume.kubernetes.io/storage-resizer",

	"cloud.google.com/neg-status",
	"ingress.kubernetes.io/backends",
	"ingress.kubernetes.io/forwarding-rule",
	"ingress.kubernetes.io/https-forwarding-rule",
	"ingress.kubernetes.io/https-target-proxy",
	"ingress.kubernetes.io/target-proxy",
	"ingress.kubernetes.io/url-map",
	"metallb.io/ip-allocated-from-pool",
	"metallb.universe.tf/ip-allocated-from-pool",
	"field.cattle.io/publicEndpoints",
	"openshift.io/internal-registry-pull-secret-ref",
	"service.alpha.openshift.io/serving-cert-signed-by",
	"service.beta.openshift.io/serving-cert-signed-by",
}

var (
	jobUIDLabels  = []string{batchv1.ControllerUidLabel, "controller-uid"}
	jobNameLabels = []string{batchv1.JobNameLabel, "job-name"}
)

// dropClusterState removes what belongs to the object that was exported, and cannot be true of a new one.
func dropClusterState(body object.Object, found *warnings) {
	switch body := body.(type) {
	case *corev1.Service:
		dropAllocations(body, found)
	case *corev1.PersistentVolumeClaim:
		dropBinding(body, found)
	case *batchv1.Job:
		dropGeneratedSelector(body)
	}
	if annotations := body.GetAnnotations(); len(annotations) > 0 {
		deleteKeys(annotations, controllersAnnotations)
		body.SetAnnotations(annotations)
	}
}

// wasExported is false for an object that someone wrote, in which an address, a node port or a node is meant.
func wasExported(body object.Object) bool {
	return body.GetUID() != "" || body.GetResourceVersion() != ""
}

func deleteKeys(set map[string]string, keys []string) {
	maps.DeleteFunc(set, func(key, _ string) bool { return slices.Contains(keys, key) })
}

// dropAllocations leaves a Service that exists as it is: on an update, the API server keeps what it allocated.
func dropAllocations(service *corev1.Service, found *warnings) {
	if !wasExported(service) {
		return
	}
	var dropped []string
	spec := &service.Spec
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone {
		spec.ClusterIP, spec.ClusterIPs, dropped = "", nil, append(dropped, "clusterIP")
	}
	for i := range spec.Ports {
		if spec.Ports[i].NodePort != 0 {
			spec.Ports[i].NodePort, dropped = 0, append(dropped, "nodePort")
		}
	}
	if spec.HealthCheckNodePort != 0 {
		spec.HealthCheckNodePort, dropped = 0, append(dropped, "healthCheckNodePort")
	}
	if dropped != nil {
		found.add(v1alpha1.WarningAddonFieldIgnored, "Service/%s was exported from a cluster, so what that cluster allocated is ignored: %s. "+
			"Remove that from the Service, or remove metadata.uid and metadata.resourceVersion to ask for the same values",
			service.Name, strings.Join(slices.Compact(dropped), ", "))
	}
}

// dropBinding leaves a claim that exists with its volume, since only a new claim takes its spec from the add-on.
func dropBinding(claim *corev1.PersistentVolumeClaim, found *warnings) {
	_, chosen := claim.Annotations[boundByController]
	if chosen || wasExported(claim) {
		delete(claim.Annotations, selectedNode)
	}
	if chosen && claim.Spec.VolumeName != "" {
		claim.Spec.VolumeName = ""
		found.add(v1alpha1.WarningAddonFieldIgnored, "PersistentVolumeClaim/%s was exported from a cluster, so its volumeName is ignored, and a new claim gets "+
			"a volume of its own. Remove volumeName, or remove the annotation %s to ask for that very volume", claim.Name, boundByController)
	}
}

// dropGeneratedSelector changes only a Job that the API server would refuse, for bearing another Job's UID.
func dropGeneratedSelector(job *batchv1.Job) {
	hasUID := func(labels map[string]string) bool {
		return slices.ContainsFunc(jobUIDLabels, func(key string) bool { return labels[key] != "" })
	}
	spec := &job.Spec
	if spec.ManualSelector != nil && *spec.ManualSelector {
		return
	}
	if hasUID(spec.Template.Labels) || spec.Selector != nil && hasUID(spec.Selector.MatchLabels) {
		spec.Selector = nil
		deleteKeys(spec.Template.Labels, slices.Concat(jobUIDLabels, jobNameLabels))
		deleteKeys(job.Labels, slices.Concat(jobUIDLabels, jobNameLabels))
	}
}
