package downgrade

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admission"
	"github.com/zoperator/zoperator/internal/paging"
)

// releasedCRDs are those of 0.2.0, unchanged. Judging by them needs no list of later fields that could fall behind.
//
//go:embed v0.2.0/*.yaml
var releasedCRDs embed.FS

// inSpecs reads the objects untyped, as they are stored.
func inSpecs(ctx context.Context, api client.Reader) (blockers []Blocker, _ error) {
	released := admission.MustLoad(releasedCRDs, "v0.2.0/*.yaml")
	for kind := range released {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		err := paging.Each(ctx, api, list, func(object *unstructured.Unstructured) {
			name := path.Join(kind, object.GetNamespace(), object.GetName())
			for _, problem := range released.Admit(ctx, object, nil) {
				if blocker, ok := asBlocker(problem); ok {
					blocker.Object = name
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
	switch value := fmt.Sprint(problem.BadValue); {
	case value == string(v1alpha1.DeletionPolicyRetain):
		return Blocker{Field: problem.Field, Problem: "0.2.0 would take Retain for Delete; replace it with Orphan"}, true
	case strings.Contains(value, "{namespace}"):
		return Blocker{Field: problem.Field, Problem: "0.2.0 does not fill in {namespace}; write the names out, in each entry's own policy"}, true
	}
	// The error with no field only says that other errors kept some rules from running.
	return Blocker{Field: problem.Field, Problem: "0.2.0 would refuse this: " + admission.Describe(problem)}, problem.Field != "<nil>"
}

// advice is for the fields that take more than a plain removal, by their own names.
var advice = map[string]string{
	"budgetSharing":       "0.2.0 divides a budget into fixed shares; give a resourceQuota to each namespace that needs more than an equal part, and remove this",
	"reserved":            "0.2.0 reserves nothing; give the namespace a resourceQuota, and remove this",
	"commonLabels":        "0.2.0 would take them off the Namespaces; move them to each namespace.labels",
	"commonAnnotations":   "0.2.0 would take them off the Namespaces; move them to each namespace.annotations",
	"deletionGracePeriod": "0.2.0 deletes a requested namespace as soon as its request ends; remove this",
	"deviceClasses":       "0.2.0 would not enforce this list; enforce it in another way before you remove it",
	"runtimeClasses":      "0.2.0 would not enforce this list; enforce it in another way before you remove it",
	"exceptions":          "0.2.0 has no baseline, but isolates each namespace that it made, and refuses nodeName and externalIPs under a policy; declare what must stay open, and remove this",
	"profiles":            "0.2.0 would not apply these; copy their settings to this place before you remove them",
	"setByCommand":        "0.2.0 would let any edit lift this quarantine; go back only once you have lifted it",
	"sleep":               "0.2.0 has no sleep; remove this, and wait until the namespace is awake",
	"takesOverFrom":       "0.2.0 takes nothing over; remove this once the tenant is ready",
	"templates":           "0.2.0 would neither keep their objects nor revoke the access that those give; remove this, which deletes them",
}

func adviceFor(field string) string {
	return cmp.Or(advice[field[strings.LastIndex(field, ".")+1:]], "0.2.0 would ignore this field; remove it")
}

// inStatus finds what a tenant relies on that its spec does not show.
func inStatus(tenant *v1alpha1.UserConfig) (blockers []Blocker) {
	add := func(field, problem string) {
		blockers = append(blockers, Blocker{Object: "UserConfig/" + tenant.Name, Field: field, Problem: problem})
	}
	if tenant.Status.ObservedGeneration != tenant.Generation {
		add("status.observedGeneration", "the manager has not seen the latest edit, so what that removed may still be in force; wait for the manager")
	}
	for short, name := range tenant.Status.TakenOver {
		if short == v1alpha1.HomeName {
			add("status.takenOver.home", "0.2.0 would give this tenant a new, empty home; delete it with deletionPolicy Orphan, and create it again with spec.namespace.name: "+name)
		} else {
			add("status.takenOver."+short, "0.2.0 would give this entry a new, empty namespace; set its namespace.name to "+name)
		}
	}
	return blockers
}
