package fleet

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
)

// subjectFilter has the kinds and names that a binding can know someone by. An empty one matches all.
type subjectFilter map[[2]string]bool

var subjectKinds = []string{rbacv1.UserKind, rbacv1.GroupKind, rbacv1.ServiceAccountKind}

// newSubjectFilter takes NAME or KIND:NAME. A name may itself start like a kind, so both readings count.
func newSubjectFilter(subjects []string) subjectFilter {
	filter := subjectFilter{}
	for _, text := range subjects {
		prefix, name, _ := strings.Cut(text, ":")
		if i := slices.IndexFunc(subjectKinds, func(kind string) bool { return strings.EqualFold(kind, prefix) }); i >= 0 {
			filter.add(subjectKinds[i], name)
		}
		for _, kind := range subjectKinds {
			filter.add(kind, text)
		}
		// Whoever it is has logged in.
		filter[[2]string{rbacv1.GroupKind, user.AllAuthenticated}] = true
	}
	return filter
}

func (f subjectFilter) add(kind, name string) {
	f[[2]string{kind, name}] = true
	namespace, account, err := serviceaccount.SplitUsername(name)
	if kind == rbacv1.ServiceAccountKind && err != nil {
		namespace, account, err = serviceaccount.SplitUsername(serviceaccount.ServiceAccountUsernamePrefix + strings.Replace(name, "/", ":", 1))
		if !strings.Contains(name, "/") {
			return
		}
	}
	if err != nil || kind == rbacv1.GroupKind {
		return
	}
	f[[2]string{rbacv1.ServiceAccountKind, namespace + "/" + account}] = true
	f[[2]string{rbacv1.UserKind, serviceaccount.MakeUsername(namespace, account)}] = true
	for _, group := range serviceaccount.MakeGroupNames(namespace) {
		f[[2]string{rbacv1.GroupKind, group}] = true
	}
}

func (f subjectFilter) matches(kind, name string) bool {
	return len(f) == 0 || f[[2]string{kind, name}]
}
