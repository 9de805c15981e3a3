package importer

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// namespace is one that is adopted, with all that it is to have.
type namespace struct {
	*corev1.Namespace
	members    []v1alpha1.Member
	known      map[v1alpha1.Member]bool
	quota      v1alpha1.Quota
	limits     *v1alpha1.LimitRange
	settings   v1alpha1.NamespaceSettings
	exceptions []v1alpha1.Exception
	// The zero policy is none.
	policy, policyWarn v1alpha1.Policy
	templates          []string
	copies             []v1alpha1.Copy
	// hasNetworkPolicy says that one of its templates holds one.
	hasNetworkPolicy bool
	// absent says that it is yet to be made.
	absent bool
}

// layOut makes the first namespace home that can be it. If none can, home is a new, empty one.
func (d *draft) layOut() {
	home := &namespace{}
	if i := slices.IndexFunc(d.namespaces, func(ns *namespace) bool {
		return !slices.ContainsFunc(d.namespaces, func(other *namespace) bool { return !other.overrides(ns) })
	}); i >= 0 {
		home = d.namespaces[i]
		d.spec.Namespace = &v1alpha1.Namespace{Name: home.Name, NamespaceSettings: home.settings}
		d.spec.Members, d.spec.ResourceQuota, d.spec.LimitRange = home.members, home.quota, home.limits
		d.spec.Exceptions, d.spec.Policy, d.spec.PolicyWarn = home.exceptions, unless(home.policy, v1alpha1.Policy{}), unless(home.policyWarn, v1alpha1.Policy{})
		d.spec.Templates, d.spec.Copies = append(d.spec.Templates, templatesNamed(home.templates, nil)...), home.copies
		if home.absent {
			d.spec.Namespace.Name = ""
		}
	} else if len(d.namespaces) > 0 {
		d.differs("spec.namespace", "the home namespace %s-namespace is made new and empty, with no members. What home has reaches all namespaces, and each of these has something that another lacks", d.name)
	}
	taken := map[string]bool{}
	for _, ns := range d.namespaces {
		if ns != home {
			d.spec.Namespaces = append(d.spec.Namespaces, ns.entry(d.shortName(ns.Name, taken), home))
		}
	}
}

// overrides reports whether an entry can undo all that would reach this namespace from such a home. An entry can replace, but not remove.
func (ns *namespace) overrides(home *namespace) bool {
	own := bySubject(ns.members)
	for subject := range bySubject(home.members) {
		if own[subject] == nil {
			return false
		}
	}
	for key := range home.quota {
		if ns.quota[key] == "" {
			return false
		}
	}
	if len(without(home.exceptions, ns.exceptions))+len(without(home.templates, ns.templates)) > 0 ||
		len(without(fieldsOf(home.policy), fieldsOf(ns.policy)))+len(without(fieldsOf(home.policyWarn), fieldsOf(ns.policyWarn))) > 0 {
		return false
	}
	return (home.limits == nil || ns.limits != nil) && (home.settings.PodSecurity != "restricted" || ns.settings.PodSecurity != "")
}

func without[T comparable](these, others []T) []T {
	return slices.DeleteFunc(slices.Clone(these), func(one T) bool { return slices.Contains(others, one) })
}

func fieldsOf(policy v1alpha1.Policy) []string {
	return slices.Collect(maps.Keys(admissionpolicy.Lists(&policy, "", "")))
}

// unless returns nil for a policy that is the same as the one below it.
func unless(policy, below v1alpha1.Policy) *v1alpha1.Policy {
	if reflect.DeepEqual(policy, below) {
		return nil
	}
	return &policy
}

func templatesNamed(names, inherited []string) (templates []v1alpha1.Template) {
	for _, name := range without(names, inherited) {
		templates = append(templates, v1alpha1.Template{Name: v1alpha1.ObjectName(name)})
	}
	return templates
}

// entry says only what differs from home.
func (ns *namespace) entry(short string, home *namespace) v1alpha1.NamespaceEntry {
	entry := v1alpha1.NamespaceEntry{Name: short, Namespace: &v1alpha1.EntryNamespace{Name: ns.Name, NamespaceSettings: ns.settings}}
	own, inherited := bySubject(ns.members), bySubject(home.members)
	for _, member := range ns.members {
		if subject := subjectOf(member); !slices.Equal(own[subject], inherited[subject]) {
			entry.Members = append(entry.Members, member)
		}
	}
	entry.Exceptions, entry.Templates = without(ns.exceptions, home.exceptions), templatesNamed(ns.templates, home.templates)
	// The spec's copies reach only home.
	entry.Policy, entry.PolicyWarn, entry.Copies = unless(ns.policy, home.policy), unless(ns.policyWarn, home.policyWarn), ns.copies
	entry.ResourceQuota = v1alpha1.Quota{}
	for key, amount := range ns.quota {
		if amount != home.quota[key] {
			entry.ResourceQuota[key] = amount
		}
	}
	if !reflect.DeepEqual(ns.limits, home.limits) {
		entry.LimitRange = ns.limits
	}
	return entry
}

func subjectOf(member v1alpha1.Member) v1alpha1.Member {
	member.ClusterRole = ""
	return member
}

// bySubject returns each subject's ClusterRoles, sorted.
func bySubject(members []v1alpha1.Member) map[v1alpha1.Member][]string {
	roles := map[v1alpha1.Member][]string{}
	for _, member := range members {
		roles[subjectOf(member)] = append(roles[subjectOf(member)], member.ClusterRole)
	}
	for _, own := range roles {
		slices.Sort(own)
	}
	return roles
}

var hyphens = regexp.MustCompile(`-+`)

// shortName is the namespace's name without the tenant's, or a numbered one where an entry cannot have that.
func (d *draft) shortName(namespace string, taken map[string]bool) string {
	short := hyphens.ReplaceAllString(strings.TrimLeft(strings.TrimPrefix(namespace, d.name+"-"), "-"), "-")
	reserved := short == v1alpha1.HomeName || short == v1alpha1.SiblingsRequested || strings.HasSuffix("-"+short, "-namespace")
	if reserved || len(d.name)+len(short) > 61 {
		short = ""
	}
	for number := 1; short == "" || taken[short]; number++ {
		short = fmt.Sprint("ns", number)
	}
	taken[short] = true
	return short
}

// homeFirst puts the namespace with the tenant's own name first, and then the oldest.
func homeFirst(tenant string) func(a, b *corev1.Namespace) int {
	rank := map[bool]int{false: 1}
	return func(a, b *corev1.Namespace) int {
		return cmp.Or(rank[a.Name == tenant]-rank[b.Name == tenant], a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	}
}
