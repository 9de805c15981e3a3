package importer

import (
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/internal/capsule"
)

func (d *draft) takeMembers(s *Source, t tenant) {
	for i, one := range t.Spec.Owners {
		where := fmt.Sprintf("spec.owners[%d]", i)
		d.addOwner(d.namespaces, where, one)
		d.hasNoEqual(where+".proxySettings", one.ProxySettings, one.Name+" loses what capsule-proxy gave")
		d.hasNoEqual(where+".labels", one.Labels, unadded)
		d.hasNoEqual(where+".annotations", one.Annotations, unadded)
	}
	// Capsule has resolved the TenantOwners and the promoted service accounts there.
	for _, one := range t.status.Owners {
		if !slices.ContainsFunc(t.Spec.Owners, func(declared owner) bool { return declared.is(one) && slices.Equal(declared.roles(), one.roles()) }) {
			d.addOwner(d.namespaces, "status.owners", one)
		}
	}
	if t.status.Owners == nil {
		d.takeTenantOwners(s, t.Spec.Permissions.MatchOwners)
	}
	if seen := t.status.ObservedGeneration; seen != 0 && seen < t.Metadata.Generation {
		d.differs("status.observedGeneration", "Capsule has not seen the latest edit, so an owner that it removed may be imported. Wait for Capsule")
	}
	for _, one := range t.status.Promotions {
		d.addOwner(slices.DeleteFunc(slices.Clone(d.namespaces), func(ns *namespace) bool { return !slices.Contains(one.Targets, ns.Name) }), "status.promotions", one.owner)
	}
	d.addBindings(d.namespaces, "spec.additionalRoleBindings", t.Spec.Bindings)
	for i, rule := range t.Spec.Rules {
		where := fmt.Sprintf("spec.rules[%d]", i)
		d.addBindings(d.selected(where, rule.Selector), where+".permissions.bindings", rule.Permissions.Bindings)
		d.hasNoEqual(where+".permissions.promotions", rule.Permissions.Promotions, "The service accounts in status.promotions become members, and no others")
	}
}

// takeTenantOwners is for a Tenant with no status, as Git has it.
func (d *draft) takeTenantOwners(s *Source, selectors []metav1.LabelSelector) {
	for i, selector := range append(slices.Clip(selectors), metav1.LabelSelector{MatchLabels: map[string]string{capsule.LabelTenantOfObject: d.name}}) {
		parsed, err := metav1.LabelSelectorAsSelector(&selector)
		found := false
		for _, one := range s.tenantOwners {
			if err == nil && parsed.Matches(labels.Set(one.Labels)) {
				found = true
				d.addOwner(d.namespaces, "TenantOwner/"+one.Name, one.Spec)
			}
		}
		if !found && i < len(selectors) {
			d.differs(fmt.Sprintf("spec.permissions.matchOwners[%d]", i), "no TenantOwner here matches %.100q, so whoever is an owner by it loses all access. "+
				"Add the TenantOwners to the files, or export the Tenant with its status", metav1.FormatLabelSelector(&selector))
		}
	}
}

func (o owner) is(other owner) bool { return o.Kind == other.Kind && o.Name == other.Name }

// roles leaves out those about Namespaces.
func (o owner) roles() []string {
	if o.ClusterRoles == nil {
		return []string{"admin"}
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(o.ClusterRoles)), capsule.IsAboutNamespaces)
}

func (d *draft) addOwner(among []*namespace, where string, one owner) {
	for _, role := range one.roles() {
		d.grant(among, where, rbacv1.Subject{Kind: one.Kind, Name: one.Name}, role)
	}
}

func (d *draft) addBindings(among []*namespace, field string, bindings []binding) {
	for i, one := range bindings {
		where := fmt.Sprintf("%s[%d]", field, i)
		for _, subject := range one.Subjects {
			if !capsule.IsAboutNamespaces(one.ClusterRole) {
				d.grant(among, where, subject, one.ClusterRole)
			}
		}
		d.hasNoEqual(where+".labels", one.Labels, unadded)
		d.hasNoEqual(where+".annotations", one.Annotations, unadded)
	}
}

func (d *draft) grant(among []*namespace, where string, subject rbacv1.Subject, role string) {
	for _, ns := range among {
		filled := rbacv1.Subject{Kind: subject.Kind, Name: d.fill(subject.Name, ns), Namespace: d.fill(subject.Namespace, ns)}
		if d.addMember(ns, where, filled, role) && strings.HasPrefix(role, "capsule-") {
			d.differs(where, "the ClusterRole %s may go when Capsule is uninstalled, and the tenant is then in Error", role)
		}
	}
}
