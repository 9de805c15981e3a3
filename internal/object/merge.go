package object

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// PodSecurityEnforce is the label that sets a namespace's Pod Security level.
// It is never removed, since without it any pod is admitted.
const PodSecurityEnforce = "pod-security.kubernetes.io/enforce"

// PodSecurityWarn is the label for a level that the API server only warns of.
const PodSecurityWarn = "pod-security.kubernetes.io/warn"

// SetsPodSecurity reports whether the labels have either level.
func SetsPodSecurity(labels map[string]string) bool {
	return labels[PodSecurityEnforce] != "" || labels[PodSecurityWarn] != ""
}

// OpenShiftLabelSync is the label that, when "true", has OpenShift overwrite a Namespace's Pod Security level.
const OpenShiftLabelSync = "security.openshift.io/scc.podSecurityLabelSync"

// stopLabelSync ends what would be an endless exchange of writes.
func stopLabelSync(live, desired *corev1.Namespace) {
	if live.Labels[OpenShiftLabelSync] == "true" && SetsPodSecurity(desired.Labels) {
		live.Labels[OpenShiftLabelSync] = "false"
	}
}

// Merge returns live as it should be: with desired's content and metadata,
// and with the labels, annotations and owners that others gave it. A nil live
// gives the object to create.
func (k *Kind) Merge(live, desired Object) Object {
	// Only the API server can merge those.
	if k.Applied() {
		return Copy(desired)
	}
	var merged Object
	if live == nil {
		merged = k.New()
		merged.SetNamespace(desired.GetNamespace())
		merged.SetName(desired.GetName())
	} else {
		merged = Copy(live)
	}
	desired = Copy(desired)
	k.copyContent(merged, desired)
	mergeKeys(merged, desired)
	SetOwner(merged, desired.GetOwnerReferences())
	return merged
}

func mergeKeys(live, desired Object) {
	formerLabels := splitList(live.GetAnnotations()[v1alpha1.AnnotationLabels])
	formerAnnotations := splitList(live.GetAnnotations()[v1alpha1.AnnotationAnnotations])
	labels, annotations := desired.GetLabels(), desired.GetAnnotations()
	yieldToArgoCD(live, annotations)
	lists := map[string]string{
		v1alpha1.AnnotationLabels:      listOtherKeys(labels),
		v1alpha1.AnnotationAnnotations: listOtherKeys(annotations),
	}
	annotations = replaceKeys(live.GetAnnotations(), formerAnnotations, annotations)
	for key, list := range lists {
		if list != "" {
			annotations[key] = list
		}
	}
	live.SetLabels(replaceKeys(live.GetLabels(), formerLabels, labels))
	live.SetAnnotations(annotations)
}

func replaceKeys(live map[string]string, former []string, desired map[string]string) map[string]string {
	merged := make(map[string]string, len(live)+len(desired))
	for key, value := range live {
		if !isOurKey(key, value) {
			merged[key] = value
		}
	}
	for _, key := range former {
		delete(merged, key)
	}
	maps.Copy(merged, desired)
	return merged
}

// listOtherKeys names the keys that could not be told from other people's later on.
func listOtherKeys(set map[string]string) string {
	var keys []string
	for key, value := range set {
		if !isOurKey(key, value) && key != PodSecurityEnforce {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return strings.Join(keys, ",")
}

func isOurKey(key, value string) bool {
	if key == v1alpha1.LabelManagedBy {
		return value == v1alpha1.ManagedBy
	}
	return strings.Contains(key, v1alpha1.Domain+"/") && !slices.Contains(undeclaredKeys, key) && !strings.HasPrefix(key, v1alpha1.SleepPrefix)
}

// undeclaredKeys are in our domain, but are set by admins or outside a pass, as those of sleep are.
var undeclaredKeys = []string{v1alpha1.AnnotationAdopt, v1alpha1.AnnotationAllowDeletion, v1alpha1.AnnotationNudged}

func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, ",")
}
