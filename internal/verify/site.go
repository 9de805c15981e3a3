package verify

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// site is the trial in one of the tenant's namespaces.
type site struct {
	*trial
	ns       resolve.Namespace
	declared render.Desired
	// subjects has only this namespace's.
	subjects []subject
}

// findSites returns home first, and leaves out the namespaces that are terminating. It also gathers their subjects.
func (t *trial) findSites(ctx context.Context) (sites []site, _ error) {
	templates := t.world.CompiledTemplates()
	for _, ns := range t.tenant.Namespaces() {
		if !ns.Claim.Held() || ns.Live.DeletionTimestamp == nil {
			sites = append(sites, site{trial: t, ns: *ns, declared: render.Namespace(*ns, render.Sources{Templates: templates})})
		}
	}
	err := parallel.Each(len(sites), sitesAtOnce, func(i int) (err error) {
		if sites[i].ns.Claim.Held() {
			sites[i].subjects, err = t.subjectsIn(ctx, sites[i].ns.Name)
		}
		return err
	})
	var all []subject
	for _, one := range sites {
		all = append(all, one.subjects...)
	}
	t.subjects = distinct(all)
	return sites, err
}

// subjectsIn takes whom our bindings name, and every service account of the namespace, since a pod can run as any.
func (t *trial) subjectsIn(ctx context.Context, namespace string) ([]subject, error) {
	var accounts corev1.ServiceAccountList
	if err := t.api.List(ctx, &accounts, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	var all []subject
	for _, binding := range t.bindings {
		if binding.Namespace == namespace && isOurs(&binding) {
			for _, named := range binding.Subjects {
				all = append(all, subject{named})
			}
		}
	}
	for _, account := range accounts.Items {
		all = append(all, subject{rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: account.Name}})
	}
	return distinct(all), nil
}

func distinct(all []subject) (subjects []subject) {
	seen := map[subject]bool{}
	for _, one := range all {
		if !seen[one] {
			seen[one], subjects = true, append(subjects, one)
		}
	}
	return subjects
}

// checks tries a further namespace. Nothing declares the guardrails of a dropped one, so only its access is judged.
func (t site) checks(ctx context.Context) []Check {
	switch see := "; see zoperator status " + t.ns.Config.Name; {
	case !t.ns.Claim.Held():
		return []Check{failed("namespace", "could not be checked, since the tenant does not have it"+see)}
	case t.ns.Dropped:
		return []Check{t.undeclaredAccess(), t.guardrailAccess(ctx), t.guard(ctx)}
	case t.ns.Mode.LacksSpec(), !t.ns.Mode.Compared():
		return []Check{failed("namespace", "could not be checked, since what it is to have is not known in full"+see)}
	default:
		return append([]Check{t.undeclaredAccess()}, t.guardrails(ctx)...)
	}
}

func (t site) guardrails(ctx context.Context) []Check {
	return slices.Concat([]Check{t.guardrailAccess(ctx), t.guard(ctx)}, t.baseline(ctx), []Check{
		t.podSecurity(ctx),
		t.guardrail(ctx, "resourceQuota", object.ResourceQuota), t.guardrail(ctx, "limitRange", object.LimitRange), t.networkPolicy(ctx),
	}, t.policy(ctx))
}

// isTemplated reports whether a record lists the object as a template's. The namespace is empty for the record's own.
func isTemplated(record tenancy.Record, kind *object.Kind, namespace string, obj object.Object) bool {
	_, listed := record.Templated[object.Ref{Kind: object.AppliedKind(kind.GroupKind()), Namespace: namespace, Name: obj.GetName()}]
	return listed && obj.GetLabels()[v1alpha1.LabelApplied] == "true"
}
