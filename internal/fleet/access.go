package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/reach"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/snapshot"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Everywhere stands for the tenant and the namespace of a ClusterRoleBinding.
const Everywhere = "*"

// Report is who can do what. Its JSON form is public.
type Report struct {
	Access []Access `json:"access"`
	// Roles has the rules of each RoleRef in Access.
	Roles map[string][]rbacv1.PolicyRule `json:"roles"`
	// TokenSecrets are those in the tenants' namespaces, unless the caller may not list Secrets: then TokenSecretsUnknown is set.
	TokenSecrets        []TokenSecret `json:"tokenSecrets,omitempty"`
	TokenSecretsUnknown bool          `json:"tokenSecretsUnknown,omitempty"`
}

// Access is one subject's role in one namespace, as a live binding gives it.
type Access struct {
	Tenant    string `json:"tenant"`
	Namespace string `json:"namespace"`
	// Kind is User, Group or ServiceAccount; the last one's Name is namespace/name.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Role is as in a plan, or Kind/name if the binding is foreign.
	Role    string    `json:"role"`
	RoleRef string    `json:"roleRef"`
	Binding string    `json:"binding"`
	Until   time.Time `json:"until,omitzero"`
	// Layer is where the grant is declared. It is empty if no spec declares it now.
	Layer string `json:"layer,omitempty"`
	// Foreign says that the binding is not the operator's.
	Foreign bool `json:"foreign,omitempty"`
	// Via is the service account that has the role, and that the subject can act as.
	Via string `json:"via,omitempty"`

	subject rbacv1.Subject
	rules   []rbacv1.PolicyRule
}

// Question says what a Report is to hold.
type Question struct {
	Selection
	// Subjects are NAME or KIND:NAME. With none, all are listed.
	Subjects []string
	// System includes the ClusterRoleBindings of Kubernetes' own components.
	System         bool
	UsernamePrefix string
	Now            time.Time
}

// Ask reads the cluster's bindings. It goes by those, and by the specs only to name the layers.
func Ask(ctx context.Context, api client.Reader, question Question) (Report, error) {
	c, err := readCluster(ctx, api)
	if err != nil {
		return Report{}, err
	}
	a := &answer{cluster: c, Question: question, filter: newSubjectFilter(question.Subjects), actors: map[string][]reach.Actor{}, covering: map[[2]string]bool{}}
	a.Access, a.Roles = []Access{}, map[string][]rbacv1.PolicyRule{}
	namespaces := make(map[string]*corev1.Namespace, len(c.namespaces))
	for _, namespace := range c.namespaces {
		namespaces[namespace.Name] = namespace
	}
	listed := snapshot.Listed{
		KnownProfiles: resolve.NewProfiles(c.profiles...), KnownClusterRoles: resolve.NewClusterRoles(slices.Collect(maps.Values(c.clusterRoles))), Tenants: c.tenants,
	}
	a.snapshots = snapshot.Builder{
		Source: listed.WithNamespaces(namespaces), UsernamePrefix: question.UsernamePrefix, OperatorNamespace: tenancy.DefaultOperatorNamespace, Now: question.Now,
	}
	a.templated = templatedBindings(c.namespaces)
	found, asked := c.tenants[question.Name] != nil, map[string]bool{}
	for _, namespace := range c.namespaces {
		if owner := tenancy.Read(namespace).Owner; owner != "" && object.Namespace.Marked(namespace) && question.has(owner, c.tenants[owner]) {
			a.addNamespace(owner, namespace)
			found, asked[namespace.Name] = true, true
		}
	}
	if question.Name != "" && !found {
		return Report{}, fmt.Errorf("there is no UserConfig named %q, and no namespace that one has left", question.Name)
	}
	slices.SortStableFunc(a.Access, func(a, b Access) int { return strings.Compare(a.Tenant, b.Tenant) })
	if found {
		a.addClusterWide()
	}
	tokens, err := TokenSecrets(ctx, api, "")
	if a.TokenSecretsUnknown = apierrors.IsForbidden(err); err != nil && !a.TokenSecretsUnknown {
		return Report{}, err
	}
	a.TokenSecrets = slices.DeleteFunc(tokens, func(secret TokenSecret) bool { return !asked[secret.Namespace] })
	return a.Report, nil
}

type answer struct {
	*cluster
	Question
	Report
	filter    subjectFilter
	snapshots snapshot.Builder
	actors    map[string][]reach.Actor
	covering  map[[2]string]bool
	// templated names the template and the tenant of each cluster-wide binding that has one.
	templated map[string]string
}

// direct returns what the bindings of a namespace give.
func (a *answer) direct(namespace string) (rows []Access) {
	for _, binding := range a.bindings[namespace] {
		row := Access{Namespace: namespace, Binding: "RoleBinding/" + binding.Name}
		row.Foreign = !object.RoleBinding.Marked(binding) || !render.IsAccess(object.Ref{Kind: object.RoleBinding, Name: binding.Name})
		row.RoleRef, row.rules = a.rulesOf(namespace, binding.RoleRef)
		for _, grant := range render.GrantsIn(binding).List {
			if row.subject, row.Role, row.Until = grant.Subject, string(grant.Role), grant.Until; row.Foreign {
				row.Role, row.Until = binding.RoleRef.Kind+"/"+binding.RoleRef.Name, time.Time{}
			}
			if row.subject.Kind == rbacv1.ServiceAccountKind {
				row.subject.Namespace = cmp.Or(row.subject.Namespace, namespace)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (a *answer) actorsIn(namespace string) []reach.Actor {
	if _, known := a.actors[namespace]; !known {
		a.actors[namespace] = nil
		for _, row := range a.direct(namespace) {
			if resolve.ReachesAccounts(row.rules) {
				a.actors[namespace] = append(a.actors[namespace], reach.Actor{Subject: row.subject, Until: row.Until})
			}
		}
	}
	return a.actors[namespace]
}

func (a *answer) addNamespace(tenant string, namespace *corev1.Namespace) {
	layerOf := a.layersIn(tenant, namespace)
	rows := a.direct(namespace.Name)
	bySubject := map[rbacv1.Subject][]Access{}
	for _, row := range rows {
		bySubject[row.subject] = append(bySubject[row.subject], row)
	}
	for _, row := range rows {
		if row.Tenant = tenant; !row.Foreign {
			row.Layer = layerOf(resolve.Grant{Subject: row.subject, Role: v1alpha1.TenantRole(row.Role)})
		}
		a.add(row, bySubject)
	}
	templated := tenancy.Read(namespace).Templated
	for _, ref := range slices.SortedFunc(maps.Keys(templated), object.Ref.Compare) {
		for _, row := range a.direct(ref.Namespace) {
			if object.IsRoleBinding(ref.Kind.GroupVersionKind) && row.Binding == "RoleBinding/"+ref.Name {
				row.Tenant, row.Layer, row.Foreign = tenant, "template "+templated[ref].Template, false
				a.add(row, nil)
			}
		}
	}
}

// templatedBindings goes by the records, which only the manager and admins can write.
func templatedBindings(namespaces []*corev1.Namespace) map[string]string {
	layers := map[string]string{}
	for _, namespace := range namespaces {
		record := tenancy.Read(namespace)
		for ref, from := range record.Templated {
			if ref.Kind.GroupKind() == rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding").GroupKind() {
				layers[ref.Name] = "template " + from.Template + " of " + record.Owner
			}
		}
	}
	return layers
}

// layersIn names no layer for a grant that the spec does not give: one that is yet to be revoked, or that has outlived its tenant.
func (a *answer) layersIn(tenant string, namespace *corev1.Namespace) func(resolve.Grant) string {
	config := a.tenants[tenant]
	if config == nil {
		return func(resolve.Grant) string { return "" }
	}
	in, _ := a.snapshots.One(config, namespace.Name) // No read of a Listed fails.
	ns, ofTenant := resolve.One(in, namespace.Name)
	if !ofTenant {
		return func(resolve.Grant) string { return "" }
	}
	layerOf, given := ns.Layers(), ns.Grants.Set()
	return func(grant resolve.Grant) string {
		if !given.Has(grant) {
			return ""
		}
		return layerOf(grant)
	}
}

func (a *answer) addClusterWide() {
	for _, binding := range a.clusterBindings {
		row := Access{Tenant: Everywhere, Namespace: Everywhere, Binding: "ClusterRoleBinding/" + binding.Name, Foreign: true}
		if layer := a.templated[binding.Name]; layer != "" && binding.Labels[v1alpha1.LabelApplied] == "true" {
			row.Layer, row.Foreign = layer, false
		}
		row.RoleRef, row.rules = a.rulesOf("", binding.RoleRef)
		for _, row.subject = range binding.Subjects {
			if row.Role = row.RoleRef; a.System || !isControlPlane(binding, row.subject) {
				a.add(row, nil)
			}
		}
	}
}

// add lists a row, and then those who have its role only through its subject. beside has the namespace's own rows.
func (a *answer) add(row Access, beside map[rbacv1.Subject][]Access) {
	list := func(row Access) {
		if row.Kind, row.Name = row.subject.Kind, reach.Name(row.subject); a.filter.matches(row.Kind, row.Name) {
			a.Access, a.Roles[row.RoleRef] = append(a.Access, row), append([]rbacv1.PolicyRule{}, row.rules...)
		}
	}
	list(row)
	for _, actor := range reach.Through(row.subject, row.Until, a.actorsIn) {
		if slices.ContainsFunc(beside[actor.Subject], func(own Access) bool { return actor.EndsBy(own.Until) && a.covers(own, row) }) {
			continue
		}
		borrowed := row
		borrowed.subject, borrowed.Until, borrowed.Via = actor.Subject, actor.Until, reach.Name(row.subject)
		list(borrowed)
	}
}

// covers judges each pair of roles once.
func (a *answer) covers(larger, smaller Access) bool {
	pair := [2]string{larger.RoleRef, smaller.RoleRef}
	if _, known := a.covering[pair]; !known {
		a.covering[pair] = pair[0] == pair[1] || covers(larger.rules, smaller.rules)
	}
	return a.covering[pair]
}
