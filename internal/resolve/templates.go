package resolve

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Served is a namespace that a tenant owns, and gives access to.
type Served struct {
	Name  string `json:"name"`
	Short string `json:"short"`
}

// Serves goes by the Namespace's record and the spec alone, so that a revocation can ask too. The Namespace may be nil.
func Serves(config *v1alpha1.UserConfig, namespace *corev1.Namespace, operatorNamespace string, now time.Time) (_ Served, serves bool) {
	if namespace == nil || namespace.DeletionTimestamp != nil {
		return Served{}, false
	}
	name, record := namespace.Name, tenancy.Read(namespace)
	adopter := namespace.Annotations[v1alpha1.AnnotationAdopt]
	switch entry := tenancy.EntryFor(config, name, record.Entry.Name); {
	case !tenancy.DecideAt(config, tenancy.Listed(config, name), namespace, record, operatorNamespace).Held(), record.Entry.Dropped, record.Retained, record.Scheduled():
		return Served{}, false
	case name == config.NamespaceName():
		return Served{name, v1alpha1.HomeName}, true
	case record.Request != nil:
		deadline := record.Request.Deadline
		return Served{name, record.Entry.Name}, (deadline.IsZero() || deadline.After(now) || record.Orphaned) && (adopter == "" || adopter == config.Name)
	case entry != nil:
		return Served{name, entry.Name}, true
	default:
		return Served{}, false
	}
}

// servedIn returns those among the input's namespaces.
func servedIn(in Input) (served []Served) {
	add := func(namespace *corev1.Namespace) {
		if one, serves := Serves(in.Config, namespace, in.Team.OperatorNamespace, in.Now); serves {
			served = append(served, one)
		}
	}
	add(in.Namespace)
	for _, namespace := range in.Team.Namespaces {
		add(namespace)
	}
	slices.SortFunc(served, homeFirst)
	return served
}

func homeFirst(a, b Served) int {
	rank := func(one Served) string {
		if one.Short == v1alpha1.HomeName {
			return ""
		}
		return one.Name
	}
	return cmp.Compare(rank(a), rank(b))
}

// served also leaves out what this very pass takes the access from. It is nil for a tenant with no template.
func (t *Tenant) served(in Input) (served []Served) {
	all := t.Namespaces()
	if !slices.ContainsFunc(all, func(ns *Namespace) bool { return len(ns.Spec.Templates)+len(ns.Previous.Templated) > 0 }) {
		return nil
	}
	for _, ns := range all {
		one, serves := Serves(in.Config, ns.Live, in.Team.OperatorNamespace, in.Now)
		if in.Team.Eventual {
			one, serves = Served{ns.Name, ns.Short}, ns.Mode.Managed()
		}
		if serves && ns.keepsServing() {
			served = append(served, one)
		}
	}
	slices.SortFunc(served, homeFirst)
	return served
}

func (ns Namespace) keepsServing() bool {
	return !ns.Dropped && ns.Mode.Verdict(object.Access) != Remove && (ns.Live == nil || ns.Live.DeletionTimestamp == nil)
}

// Served returns what a template reads as tenant.namespaces, home first. It has this namespace even before that exists, since no object is made sooner.
func (ns Namespace) Served() []Served {
	if ns.Mode.Verdict(object.Access) == Remove {
		return nil
	}
	own := Served{ns.Name, ns.Short}
	if at, found := slices.BinarySearchFunc(ns.Siblings.Served, own, homeFirst); !found && ns.keepsServing() {
		return slices.Insert(slices.Clone(ns.Siblings.Served), at, own)
	}
	return ns.Siblings.Served
}

// TenantRoles returns only the grants of the roles from viewer to owner.
func (g Grants) TenantRoles() Grants {
	return Grants{List: g.without(func(grant Grant) bool { return !slices.Contains(ladder, grant.Role) }).List}
}

// Largest returns, for each subject of TenantRoles, the grant of its largest role, with no expiry. They are sorted by subject.
func (g Grants) Largest() []Grant {
	largest := map[rbacv1.Subject]int{}
	for _, grant := range g.TenantRoles().List {
		largest[grant.Subject] = max(largest[grant.Subject], slices.Index(ladder, grant.Role))
	}
	grants := make([]Grant, 0, len(largest))
	for subject, rung := range largest {
		grants = append(grants, Grant{Subject: subject, Role: ladder[rung]})
	}
	slices.SortFunc(grants, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.Subject.Kind, b.Subject.Kind), cmp.Compare(a.Subject.Namespace, b.Subject.Namespace), cmp.Compare(a.Subject.Name, b.Subject.Name))
	})
	return grants
}

// NamesTemplate reports whether a further namespace's own last layer does, or one of that layer's profiles.
func (ns Namespace) NamesTemplate(name v1alpha1.ObjectName) bool {
	isIt := func(entry v1alpha1.Template) bool { return entry.Name == name }
	_, upper := ns.profiles.split()
	return slices.ContainsFunc(ns.own.last.Templates, isIt) || slices.ContainsFunc(upper, func(one stacked) bool {
		reachesHome := one.spec.Default || slices.Contains(ns.Config.SpecProfiles(), one.name)
		return !reachesHome && slices.ContainsFunc(one.spec.Templates, isIt)
	})
}
