package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/resolve"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// Bindings are read in full. These are asked besides, for what everyone has and what another authorizer gives.
var (
	insideTenants = []string{"get secrets", "list configmaps", "list pods", "create pods"}
	clusterWide   = []string{
		"list secrets", "list pods", "create pods", "create namespaces", "patch nodes", "get nodes/proxy", "create persistentvolumes", "impersonate users",
		"create clusterrolebindings.rbac.authorization.k8s.io", "patch userconfigs.myoperator.01cloud.io", "patch tenantprofiles.myoperator.01cloud.io",
		"delete validatingadmissionpolicybindings.admissionregistration.k8s.io",
	}
)

// sampledTenants bounds how many other tenants are asked about where no binding points to them.
const sampledTenants = 3

func (t *trial) isAnotherTenants(namespace string) bool {
	return namespace != t.home.Name && tenancy.Read(t.world.Namespaces[namespace]).Owner != ""
}

// declares reports whether the tenant that holds a namespace gives the subject a role. One that has left it has only its bindings to say so.
func (t *trial) declares(namespace string, s subject) bool {
	tenant := t.world.Tenants[tenancy.Read(t.world.Namespaces[namespace]).Owner]
	if tenant == nil {
		return slices.ContainsFunc(t.bindings, func(binding rbacv1.RoleBinding) bool {
			return binding.Namespace == namespace && isOurs(&binding) && slices.Contains(binding.Subjects, s.Subject)
		})
	}
	// The manager's --username-prefix is whatever stands before the username in that tenant's own binding.
	grants := t.resolve(tenant, strings.TrimSuffix(s.Name, tenant.Spec.Identity.Username)).Grants
	return slices.ContainsFunc(grants.List, func(grant resolve.Grant) bool { return grant.Subject == s.Subject })
}

func (t *trial) otherTenants(ctx context.Context) Check {
	var questions []question
	var problems error
	for _, binding := range t.bindings {
		for _, s := range t.subjects {
			if s.isNamedBy(binding.Subjects, binding.Namespace, true) && t.isAnotherTenants(binding.Namespace) && (!isOurs(&binding) || !t.declares(binding.Namespace, s)) {
				found, err := t.aboutBinding(ctx, s, binding.ObjectMeta, binding.RoleRef)
				questions, problems = append(questions, found...), errors.Join(problems, err)
			}
		}
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(t.world.Namespaces)), func(name string) bool { return !t.isAnotherTenants(name) })
	for _, namespace := range others[:min(len(others), sampledTenants)] {
		for _, s := range t.subjects {
			if !t.declares(namespace, s) {
				questions = append(questions, about(s, insideTenants, namespace)...)
			}
		}
	}
	findings, err := t.ask(ctx, questions)
	return judged("other tenants", findings, errors.Join(problems, err),
		fmt.Sprintf("no subject has access to another tenant that does not declare it (subjects: %d, other tenants: %d)", len(t.subjects), len(others)))
}

func (t *trial) cluster(ctx context.Context) Check {
	var clusterBindings rbacv1.ClusterRoleBindingList
	problems := t.api.List(ctx, &clusterBindings)
	var questions []question
	for _, s := range t.subjects {
		add := func(binding metav1.ObjectMeta, subjects []rbacv1.Subject, role rbacv1.RoleRef) {
			if s.isNamedBy(subjects, binding.Namespace, false) {
				found, err := t.aboutBinding(ctx, s, binding, role)
				questions, problems = append(questions, found...), errors.Join(problems, err)
			}
		}
		for _, binding := range clusterBindings.Items {
			add(binding.ObjectMeta, binding.Subjects, binding.RoleRef)
		}
		for _, binding := range t.bindings {
			// A service account of another namespace may well have rights at home.
			if binding.Namespace != t.home.Name && binding.Namespace != s.Namespace && !t.isAnotherTenants(binding.Namespace) {
				add(binding.ObjectMeta, binding.Subjects, binding.RoleRef)
			}
		}
		questions = slices.Concat(questions, about(s, clusterWide, ""), about(s, insideTenants, metav1.NamespaceSystem))
	}
	findings, err := t.ask(ctx, questions)
	return judged("cluster", findings, errors.Join(problems, err), "no subject is bound outside tenants' namespaces, or has rights over the cluster")
}

func (t *trial) guardrailAccess(ctx context.Context) Check {
	var questions []question
	for _, s := range t.subjects {
		for _, verb := range []string{"update", "patch", "delete"} {
			for _, resource := range []string{"namespaces", "resourcequotas", "limitranges", "networkpolicies.networking.k8s.io"} {
				q := about(s, []string{verb + " " + resource}, t.home.Name)[0]
				if q.action.Name = render.GuardrailName; resource == "namespaces" {
					q.action.Name = t.home.Name
				}
				questions = append(questions, q)
			}
		}
		questions = append(questions, about(s, []string{"create networkpolicies.networking.k8s.io", "create rolebindings.rbac.authorization.k8s.io"}, t.home.Name)...)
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

// aboutBinding asks for one right of the binding's role. It asks nothing if the role gives none.
func (t *trial) aboutBinding(ctx context.Context, s subject, binding metav1.ObjectMeta, ref rbacv1.RoleRef) ([]question, error) {
	var role rbacv1.Role
	var clusterRole rbacv1.ClusterRole
	var err error
	if ref.Kind == "Role" {
		err = t.api.Get(ctx, client.ObjectKey{Namespace: binding.Namespace, Name: ref.Name}, &role)
	} else {
		err = t.api.Get(ctx, client.ObjectKey{Name: ref.Name}, &clusterRole)
	}
	for _, rule := range slices.Concat(role.Rules, clusterRole.Rules) {
		if len(rule.Resources) == 0 {
			continue
		}
		right := authorizationv1.ResourceAttributes{Namespace: binding.Namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Name: append(rule.ResourceNames, "")[0]}
		right.Resource, right.Subresource, _ = strings.Cut(rule.Resources[0], "/")
		by := fmt.Sprintf("in %s, by the RoleBinding %s", binding.Namespace, binding.Name)
		if binding.Namespace == "" {
			by = "across the cluster, by the ClusterRoleBinding " + binding.Name
		}
		return []question{{s, right, fmt.Sprintf("has the %s %s %s", ref.Kind, ref.Name, by)}}, nil
	}
	return nil, client.IgnoreNotFound(err)
}
