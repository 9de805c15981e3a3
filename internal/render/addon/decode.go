package addon

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// decode returns the objects in the table's order, which puts what pods need before the pods.
func decode(resources resmap.ResMap, outlines []*outline, found *warnings) ([]Object, error) {
	if count := resources.Size(); count == 0 || count > MostObjects {
		return nil, fmt.Errorf("renders to %d objects, and must have from 1 to %d", count, MostObjects)
	}
	var objects []Object
	size := 0
	for _, rendered := range resources.Resources() {
		encoded, err := rendered.MarshalJSON()
		if size += len(encoded); size > MostBytes {
			return nil, fmt.Errorf("renders to more than the limit of %d KiB", MostBytes>>10)
		}
		var obj Object
		if err == nil {
			obj, err = decodeOne(rendered, encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", rendered.GetKind(), rendered.GetName(), err)
		}
		dropClusterState(obj.Body, found)
		retainClaims(obj.Body, found)
		if o := outlineFor(rendered, outlines); o != nil {
			o.ports.warnOfLost(rendered.YNode(), found)
			// If the shared namespace is not the tenant's, the refusal must name an object that asked for it.
			if o.namespace == "" && sharedNamespace(outlines) != "" {
				obj.Body.SetNamespace("")
			}
		}
		objects = append(objects, obj)
	}
	slices.SortStableFunc(objects, func(a, b Object) int { return placeOf(a.Kind) - placeOf(b.Kind) })
	return objects, nil
}

// placeOf puts the applied kinds last.
func placeOf(kind *object.Kind) int {
	if kind.Applied() {
		return len(object.All)
	}
	return slices.Index(object.All, kind)
}

// outlineFor returns the outline of a rendered object, or nil if the forecast has lost track of it.
func outlineFor(rendered *resource.Resource, outlines []*outline) *outline {
	kind, name := rendered.GetKind(), rendered.GetName()
	if hash := strings.LastIndex(name, "-"); kind == configMapKind && hash >= 0 {
		name = name[:hash]
	}
	if i := slices.IndexFunc(outlines, func(o *outline) bool { return o.kind == kind && o.name == name }); i >= 0 {
		return outlines[i]
	}
	return nil
}

// retainClaims keeps data when a version, a patch or the repair of drift lowers a StatefulSet's replicas.
// The policy is no part of the pod template, so setting it rolls no pod.
func retainClaims(body object.Object, found *warnings) {
	set, ok := body.(*appsv1.StatefulSet)
	if !ok {
		return
	}
	if policy := set.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		policy.WhenScaled = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
		found.add(v1alpha1.WarningAddonFieldIgnored, "StatefulSet/%s: persistentVolumeClaimRetentionPolicy.whenScaled is applied as Retain, since Delete would "+
			"delete data whenever the replicas go down. Set it to Retain, and delete unwanted claims by hand", set.Name)
	}
}

func decodeOne(rendered *resource.Resource, encoded []byte) (Object, error) {
	kind := object.KindOf(schema.FromAPIVersionAndKind(rendered.GetApiVersion(), rendered.GetKind()).GroupKind())
	// A row's kind in another of Kubernetes' own groups is a slip, or an API that is gone.
	if row := object.Named(rendered.GetKind()); row != nil && row.InAddons && (kind.Group == "networking.k8s.io" || !strings.Contains(kind.Group, ".")) {
		kind = row
	}
	if !kind.InAddons {
		return decodeApplied(encoded)
	}
	if schema.FromAPIVersionAndKind(rendered.GetApiVersion(), kind.Name()) != kind.GroupVersionKind {
		return Object{}, fmt.Errorf("the apiVersion must be %s", kind.GroupVersion())
	}
	body := kind.New()
	if untyped, ok := body.(*unstructured.Unstructured); ok {
		if err := untyped.UnmarshalJSON(encoded); err != nil {
			return Object{}, err
		}
	} else if unknown, err := json.UnmarshalStrict(encoded, body); err != nil || len(unknown) > 0 {
		return Object{}, errors.Join(append(unknown, err)...)
	}
	body.SetOwnerReferences(nil)
	return Object{kind, body}, check(body)
}

// decodeApplied takes any other namespaced kind that a template may hold.
func decodeApplied(encoded []byte) (Object, error) {
	body := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(encoded, &body.Object); err != nil {
		return Object{}, err
	}
	switch kind, err := object.ParseKind(body.GetAPIVersion(), body.GetKind()); {
	case err != nil:
		return Object{}, err
	case object.KnownClusterScoped(kind):
		return Object{}, errors.New("this kind is cluster-scoped, and so is not allowed in an add-on; put it in a TenantTemplate of scope Tenant")
	case object.IsRoleBinding(kind):
		return Object{}, object.ErrBindsInTenant
	default:
		return Object{object.AppliedKind(kind.GroupKind()), body}, object.Prepare(body)
	}
}

func check(body object.Object) error {
	if len(validation.IsDNS1123Subdomain(body.GetName())) > 0 {
		return errors.New("metadata.name must be a DNS subdomain")
	}
	keys := slices.AppendSeq(slices.Sorted(maps.Keys(body.GetLabels())), slices.Values(slices.Sorted(maps.Keys(body.GetAnnotations()))))
	if i := slices.IndexFunc(keys, func(key string) bool {
		return strings.Contains(key, v1alpha1.Domain+"/") && key != v1alpha1.LabelStayAwake
	}); i >= 0 {
		return fmt.Errorf("the key %s is the operator's", keys[i])
	}
	switch body := body.(type) {
	case *corev1.ServiceAccount:
		if body.Name == "default" {
			return errors.New("the name is Kubernetes' own; choose another")
		}
	case *appsv1.StatefulSet:
		if policy := body.Spec.PersistentVolumeClaimRetentionPolicy; policy != nil && policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
			return errors.New("spec.persistentVolumeClaimRetentionPolicy.whenDeleted must be Retain, or pruning would delete claims")
		}
	case *batchv1.Job:
		if body.Spec.TTLSecondsAfterFinished != nil {
			return errors.New("spec.ttlSecondsAfterFinished must be unset, or the Job would be put back and run for ever")
		}
	}
	return nil
}
