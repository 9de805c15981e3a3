package importer

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// addMember keeps the very ClusterRole, so that the rights are the same. It reports whether the subject can be a member.
func (d *draft) addMember(ns *namespace, where string, subject rbacv1.Subject, clusterRole string) bool {
	member := v1alpha1.Member{Kind: subject.Kind, Name: subject.Name, ClusterRole: clusterRole}
	if namespace, account, err := serviceaccount.SplitUsername(subject.Name); err == nil && subject.Kind != rbacv1.GroupKind {
		member.Kind, member.Namespace, member.Name = rbacv1.ServiceAccountKind, namespace, account
	} else if subject.Kind == rbacv1.ServiceAccountKind {
		if member.Namespace = subject.Namespace; member.Namespace == "" {
			member.Namespace = ns.Name
		}
	}
	if strings.HasPrefix(member.Name, "system:") {
		d.notes(where, "the %s %q cannot be a member, so it loses the ClusterRole %q with its present binding", subject.Kind, subject.Name, clusterRole)
		return false
	}
	if ns.known == nil {
		ns.known = map[v1alpha1.Member]bool{}
	}
	if !ns.known[member] {
		ns.known[member], ns.members = true, append(ns.members, member)
	}
	return true
}

// ofApplication reports whether a binding names only service accounts of its own namespace, as a chart's does.
func ofApplication(binding *rbacv1.RoleBinding) bool {
	return !slices.ContainsFunc(binding.Subjects, func(subject rbacv1.Subject) bool {
		return subject.Kind != rbacv1.ServiceAccountKind || subject.Namespace != "" && subject.Namespace != binding.Namespace
	})
}
