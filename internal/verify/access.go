package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/directory"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Bindings are read in full. These are asked besides, for what another authorizer gives.
var (
	insideTenants = []string{"get secrets", "list configmaps", "list pods", "create pods"}
	clusterWide   = []string{
		"list secrets", "list pods", "create pods", "create namespaces", "patch nodes", "get nodes/proxy", "create persistentvolumes", "impersonate users",
		"create clusterrolebindings.rbac.authorization.k8s.io", "patch userconfigs.myoperator.01cloud.io", "patch tenantprofiles.myoperator.01cloud.io",
		"patch tenanttemplates.myoperator.01cloud.io", "delete validatingadmissionpolicybindings.admissionregistration.k8s.io",
	}
)

// sampledTenants bounds how many other tenants are asked about where no binding points to them.
const sampledTenants = 3

func (t *trial) isAnotherTenants(namespace string) bool {
	return !t.own[namespace] && tenancy.Read(t.world.Namespaces[namespace]).Owner != ""
}

// declaredIn returns what the tenant that holds a namespace grants. One that has left it has only its bindings to say so.
func (t *trial) declaredIn(namespace string) []resolve.Grant {
	if tenant := t.world.Tenants[tenancy.Read(t.world.Namespaces[namespace]).Owner]; tenant != nil {
		in, _ := t.snapshots.One(tenant, namespace) // No read of the world fails.
		if ns, ofTenant := resolve.One(in, namespace); ofTenant {
			return ns.Grants.List
		}
	}
	var grants []resolve.Grant
	for _, binding := range t.bindings {
		if binding.Namespace == namespace && isOurs(&binding) {
			grants = append(grants, render.GrantsIn(&binding).List...)
		}
	}
	return grants
}

// isDeclared reports whether the binding gives the subject no other role than its tenant's spec does.
func (t *trial) isDeclared(binding *rbacv1.RoleBinding, s subject) bool {
	return isOurs(binding) && slices.ContainsFunc(t.declaredIn(binding.Namespace), func(grant resolve.Grant) bool {
		return grant.Subject == s.Subject && grant.Role == render.GrantsIn(binding).List[0].Role
	})
}

// undeclaredAccess passes over the namespace's own service accounts, which charts and OpenShift bind.
func (t site) undeclaredAccess() Check {
	if !t.world.AllClusterRoles && t.ns.Record.Guarded {
		return failed("undeclared access", "could not be checked, since you lack the right to list ClusterRoles, among which are the extensions")
	}
	var findings []string
	for _, binding := range t.bindings {
		if binding.Namespace != t.ns.Name {
			continue
		}
		for _, named := range binding.Subjects {
			own := named.Kind == rbacv1.ServiceAccountKind && cmp.Or(named.Namespace, t.ns.Name) == t.ns.Name ||
				named.Kind == rbacv1.GroupKind && named.Name == serviceaccount.MakeNamespaceGroupName(t.ns.Name)
			if s := (subject{named}); !own && !t.isDeclared(&binding, s) {
				findings = append(findings, fmt.Sprintf("%s has the %s %s, by the RoleBinding %s", s, binding.RoleRef.Kind, binding.RoleRef.Name, binding.Name))
			}
		}
	}
	return judged("undeclared access", findings, nil, "the namespace's bindings name only whom the spec declares, and its own service accounts")
}

func (t *trial) otherTenants(ctx context.Context) Check {
	var questions []question
	var problems error
	for _, binding := range t.bindings {
		if !t.isAnotherTenants(binding.Namespace) {
			continue
		}
		for _, s := range t.subjects {
			if s.isNamedBy(binding.Subjects, binding.Namespace, true) && !t.isDeclared(&binding, s) {
				found, err := t.aboutBinding(ctx, s, binding.ObjectMeta, binding.RoleRef, false)
				questions, problems = append(questions, found...), errors.Join(problems, err)
			}
		}
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(t.world.Namespaces)), func(name string) bool { return !t.isAnotherTenants(name) })
	for _, namespace := range others[:min(len(others), sampledTenants)] {
		declared := t.declaredIn(namespace)
		for _, s := range t.subjects {
			if !slices.ContainsFunc(declared, func(grant resolve.Grant) bool { return grant.Subject == s.Subject }) {
				questions = append(questions, about(s, insideTenants, namespace)...)
			}
		}
	}
	findings, err := t.ask(ctx, questions)
	return judged("other tenants", findings, errors.Join(problems, err),
		fmt.Sprintf("no subject has access to another tenant that does not declare it (subjects: %d, other tenants' namespaces: %d)", len(t.subjects), len(others)))
}

func (t *trial) cluster(ctx context.Context) Check {
	var clusterBindings rbacv1.ClusterRoleBindingList
	problems := t.api.List(ctx, &clusterBindings)
	var questions []question
	add := func(binding metav1.ObjectMeta, subjects []rbacv1.Subject, role rbacv1.RoleRef) {
		ask := func(s subject, forEveryone bool) {
			found, err := t.aboutBinding(ctx, s, binding, role, forEveryone)
			questions, problems = append(questions, found...), errors.Join(problems, err)
		}
		var standIn *subject
		for _, s := range t.subjects {
			switch {
			case binding.Namespace != "" && binding.Namespace == s.Namespace: // A service account of another namespace may well have rights at home.
			case s.isNamedBy(subjects, binding.Namespace, false):
				ask(s, binding.Labels[v1alpha1.LabelApplied] == "true") // A template may give what a cluster can give to everyone.
			case s.isNamedBy(subjects, binding.Namespace, true):
				standIn = &s
			}
		}
		if standIn != nil {
			ask(*standIn, true)
		}
	}
	for _, binding := range clusterBindings.Items {
		add(binding.ObjectMeta, binding.Subjects, binding.RoleRef)
	}
	for _, binding := range t.bindings {
		if !t.own[binding.Namespace] && !t.isAnotherTenants(binding.Namespace) && !directory.Holds(&binding) && !isTemplated(t.tenant.Home.Previous, object.RoleBinding, binding.Namespace, &binding) {
			add(binding.ObjectMeta, binding.Subjects, binding.RoleRef)
		}
	}
	for _, s := range t.subjects {
		questions = append(append(questions, about(s, clusterWide, "")...), about(s, insideTenants, metav1.NamespaceSystem)...)
	}
	findings, err := t.ask(ctx, questions)
	return judged("cluster", findings, errors.Join(problems, err), "no subject is bound outside tenants' namespaces, or has rights over the cluster")
}

// guardrailAccess goes by subjects' rights. Under the guard they may have such rights, and it tries them.
func (t site) guardrailAccess(ctx context.Context) Check {
	if t.ns.Record.Guarded {
		findings, err := t.tryAll(ctx, t.subjects, t.waysOut())
		return judged("guardrail access", findings, err, "no subject can change the Namespace, its guardrails or its members, or widen egress")
	}
	var questions []question
	for _, s := range t.subjects {
		for _, verb := range []string{"update", "patch", "delete"} {
			for _, resource := range []string{"namespaces", "resourcequotas", "limitranges", "networkpolicies.networking.k8s.io"} {
				q := about(s, []string{verb + " " + resource}, t.ns.Name)[0]
				if q.action.Name = render.GuardrailName; resource == "namespaces" {
					q.action.Name = t.ns.Name
				}
				questions = append(questions, q)
			}
		}
		questions = append(questions, about(s, []string{"create networkpolicies.networking.k8s.io", "create rolebindings.rbac.authorization.k8s.io"}, t.ns.Name)...)
	}
	findings, err := t.ask(ctx, questions)
	return judged("guardrail access", findings, err, "no subject can change the Namespace, its quota, limits or network policies, or grant access")
}

func about(s subject, actions []string, namespace string) (questions []question) {
	for _, text := range actions {
		finding := "may " + text + " in " + namespace
		if namespace == "" {
			finding = "may " + text + " across the cluster"
		}
		questions = append(questions, question{s, action(text, namespace), finding})
	}
	return questions
}
