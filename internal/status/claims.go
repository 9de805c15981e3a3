package status

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/render"
)

// claimWarnings names the claims that are declared otherwise than they are. They hold data, so they are never made anew.
func claimWarnings(desired render.Desired, observed diff.Observed) (found warnings) {
	var claims []string
	for _, want := range desired.Objects {
		declared, _ := want.Body.(*corev1.PersistentVolumeClaim)
		if live, exists := observed.Ours(want.Ref).(*corev1.PersistentVolumeClaim); exists && declared != nil {
			fields := unchangeable(&live.Spec, &declared.Spec)
			if live.Status.Phase == corev1.ClaimPending && declared.Spec.Resources.Requests.Storage().Cmp(*live.Spec.Resources.Requests.Storage()) > 0 {
				fields = append(fields, "its size, until it is bound")
			}
			if len(fields) > 0 {
				claims = append(claims, want.String()+" ("+list(fields)+")")
			}
		}
	}
	if len(claims) > 0 {
		found.add(v1alpha1.WarningClaimUnchanged, "a claim that exists can only grow, so these fields are not as the add-on declares them: %s. "+
			"Declare them as they are, or give the claim a new name and copy its data", list(claims))
	}
	return found
}

// unchangeable passes over what is not declared, since Kubernetes and admission fill that in.
func unchangeable(live, declared *corev1.PersistentVolumeClaimSpec) (fields []string) {
	for field, differs := range map[string]bool{
		"accessModes":                !sets.New(live.AccessModes...).Equal(sets.New(declared.AccessModes...)),
		"dataSource":                 declaredOtherwise(live.DataSource, declared.DataSource),
		"dataSourceRef":              declaredOtherwise(live.DataSourceRef, declared.DataSourceRef),
		"resources.limits":           len(declared.Resources.Limits) > 0 && !equality.Semantic.DeepEqual(live.Resources.Limits, declared.Resources.Limits),
		"resources.requests.storage": declared.Resources.Requests.Storage().Cmp(*live.Resources.Requests.Storage()) < 0,
		"selector":                   declaredOtherwise(live.Selector, declared.Selector),
		"storageClassName":           declaredOtherwise(live.StorageClassName, declared.StorageClassName),
		"volumeAttributesClassName":  declaredOtherwise(new(ptr.Deref(live.VolumeAttributesClassName, "")), declared.VolumeAttributesClassName),
		"volumeMode":                 ptr.Deref(live.VolumeMode, corev1.PersistentVolumeFilesystem) != ptr.Deref(declared.VolumeMode, corev1.PersistentVolumeFilesystem),
		"volumeName":                 declared.VolumeName != "" && live.VolumeName != declared.VolumeName,
	} {
		if differs {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}

func declaredOtherwise[T any](live, declared *T) bool {
	return declared != nil && !equality.Semantic.DeepEqual(live, declared)
}
