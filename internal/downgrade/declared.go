package downgrade

import (
	"context"
	"embed"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admission"
	"github.com/zoperator/zoperator/internal/paging"
)

// releasedCRDs are those of 0.1.0, unchanged. Judging by them needs no list of later fields that could fall behind.
//
//go:embed v0.1.0/*.yaml
var releasedCRDs embed.FS

// inSpecs reads the objects untyped, as they are stored.
func inSpecs(ctx context.Context, api client.Reader) (blockers []Blocker, _ error) {
	released := admission.MustLoad(releasedCRDs, "v0.1.0/*.yaml")
	for kind := range released {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		err := paging.Each(ctx, api, list, func(object *unstructured.Unstructured) {
			for _, problem := range released.Admit(ctx, object, nil) {
				if blocker, ok := asBlocker(problem); ok {
					blocker.Object = kind + "/" + object.GetName()
					blockers = append(blockers, blocker)
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return blockers, nil
}

func asBlocker(problem *field.Error) (_ Blocker, ok bool) {
	if problem.Type == field.ErrorTypeForbidden && problem.Detail == admission.UnknownField {
		return Blocker{Field: problem.Field, Problem: "0.1.0 would ignore this field; remove it"}, true
	}
	// The error with no field only says that other errors kept some rules from running.
	return Blocker{Field: problem.Field, Problem: "0.1.0 would refuse this: " + admission.Describe(problem)}, problem.Field != "<nil>"
}

// inStatuses finds tenants whose spec is plain, but which a later release treats with more care.
func inStatuses(ctx context.Context, api client.Reader) (blockers []Blocker, _ error) {
	profiles := sets.New("")
	if err := paging.Each(ctx, api, &v1alpha1.TenantProfileList{}, func(profile *v1alpha1.TenantProfile) { profiles.Insert(profile.Name) }); err != nil {
		return nil, err
	}
	err := paging.Each(ctx, api, &v1alpha1.UserConfigList{}, func(tenant *v1alpha1.UserConfig) {
		add := func(field, problem string) {
			blockers = append(blockers, Blocker{Object: "UserConfig/" + tenant.Name, Field: field, Problem: problem})
		}
		if !profiles.Has(string(tenant.Spec.Profile)) {
			add("spec.profile", "the profile is missing, and 0.1.0 could misread the copy that the namespace keeps of it; restore the profile, or remove this field")
		}
		if tenant.Status.ObservedGeneration != tenant.Generation {
			add("status.observedGeneration", "the manager has not seen the latest edit, so what that removed may still be in force; wait for the manager")
		}
		for _, warning := range tenant.Status.Warnings {
			switch warning.Reason {
			case v1alpha1.WarningAccountWithheld:
				add("status.warnings", "0.1.0 would grant the access that the warning AccountWithheld names; remove that member")
			case v1alpha1.WarningRemovalHeld:
				add("status.warnings", "the pause keeps in force what the spec no longer has; resume the tenant")
			}
		}
	})
	return blockers, err
}
