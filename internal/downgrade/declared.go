package downgrade

import (
	"cmp"
	"context"
	"embed"
	"strings"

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
		return Blocker{Field: problem.Field, Problem: adviceFor(problem.Field)}, true
	}
	if problem.Type == field.ErrorTypeTooMany && strings.Contains(problem.Field, "limitRange") {
		return Blocker{Field: problem.Field, Problem: "0.1.0 knows only cpu and memory here; remove ephemeral-storage"}, true
	}
	// The error with no field only says that other errors kept some rules from running.
	return Blocker{Field: problem.Field, Problem: "0.1.0 would refuse this: " + admission.Describe(problem)}, problem.Field != "<nil>"
}

// advice is for the fields whose plain removal would itself lose data or widen access, by their own names.
var advice = map[string]string{
	"namespaces":          "0.1.0 would not serve these; set each entry's deletionPolicy to Orphan and apply that before you remove them, or their data may be deleted",
	"selfService":         "0.1.0 would not serve requests; remove this once the requested namespaces have ended",
	"budget":              "0.1.0 would not enforce it; replace it with a resourceQuota",
	"budgetSharing":       "0.1.0 has no budget; remove this",
	"reserved":            "0.1.0 has no budget; remove this",
	"except":              "0.1.0 would allow the whole range; replace it with cidrs that leave these addresses out",
	"siblings":            "0.1.0 would ignore these peers; name them in namespaces, or remove the whole rule",
	"workloads":           "0.1.0 would ignore these peers; remove them, and remove the whole rule if it has no other peer",
	"subject":             "0.1.0 would give these roles to identity.username; make the subject a member, set clusterRoles to [] and remove permissions",
	"copies":              "0.1.0 would delete the copies, and so does removing this; first give the tenant such Secrets in secrets, under other names",
	"serviceAccounts":     "0.1.0 would ignore them in a profile; list them in each UserConfig before you remove them here",
	"name":                "0.1.0 knows no named ports; give the port's number, since a rule with no ports allows all of them",
	"policy":              "0.1.0 would not enforce it; enforce these limits in another way before you remove it",
	"templates":           "0.1.0 would neither keep their objects nor revoke the access that those give; remove this, which deletes them",
	"takesOverFrom":       "0.1.0 takes nothing over; remove this once the tenant is ready",
	"commonLabels":        "0.1.0 would take them off the Namespace; move them to namespace.labels",
	"commonAnnotations":   "0.1.0 would take them off the Namespace; move them to namespace.annotations",
	"sleep":               "0.1.0 has no sleep; remove this, and wait until the namespace is awake",
	"exceptions":          "0.1.0 has no baseline; remove this",
	"quarantine":          "0.1.0 would lift it; go back only when the incident is over",
	"default":             "0.1.0 would not apply this profile; copy its settings into each tenant's spec or spec.profile before you remove this",
	"profiles":            "0.1.0 would not apply these; copy their settings into the spec or into spec.profile before you remove this",
	"deletionPolicy":      "0.1.0 would delete namespaces in spite of it; set it in each UserConfig before you remove it here",
	"deletionGracePeriod": "0.1.0 would delete namespaces in spite of it; set it in each UserConfig before you remove it here",
}

func adviceFor(path string) string {
	return cmp.Or(advice[path[strings.LastIndex(path, ".")+1:]], "0.1.0 would ignore this field; remove it")
}

// warningAdvice is for the warnings that show a later release to be taking more care than 0.1.0 would.
var warningAdvice = map[string]string{
	v1alpha1.WarningAccountWithheld:         "0.1.0 would grant the access that the warning AccountWithheld names; remove that member",
	v1alpha1.WarningAccountNamespaceMissing: "0.1.0 would grant access to whoever gets the namespace that the warning AccountNamespaceMissing names; remove that member",
	v1alpha1.WarningStatusTruncated:         "the status was too large to hold every warning, so this tenant cannot be checked; make it smaller",
}

// inStatuses finds tenants whose spec is plain, but which a later release treats with more care.
func inStatuses(ctx context.Context, api client.Reader, tenants []*v1alpha1.UserConfig) (blockers []Blocker, _ error) {
	profiles := sets.New("")
	if err := paging.Each(ctx, api, &v1alpha1.TenantProfileList{}, func(profile *v1alpha1.TenantProfile) { profiles.Insert(profile.Name) }); err != nil {
		return nil, err
	}
	for _, tenant := range tenants {
		add := func(field, problem string) {
			blockers = append(blockers, Blocker{Object: "UserConfig/" + tenant.Name, Field: field, Problem: problem})
		}
		if !profiles.Has(string(tenant.Spec.Profile)) {
			add("spec.profile", "the profile is missing, and 0.1.0 could misread the copy that the namespace keeps of it; restore the profile, or remove this field")
		}
		if home := tenant.Status.TakenOver[v1alpha1.HomeName]; home != "" {
			add("status.takenOver", "0.1.0 would give this tenant a new, empty home; orphan it, and create it again with spec.namespace.name: "+home)
		}
		if tenant.Status.ObservedGeneration != tenant.Generation {
			add("status.observedGeneration", "the manager has not seen the latest edit, so what that removed may still be in force; wait for the manager")
		}
		for _, warning := range tenant.Status.Warnings {
			if problem := warningAdvice[warning.Reason]; problem != "" {
				add("status.warnings", problem)
			}
		}
	}
	return blockers, nil
}
