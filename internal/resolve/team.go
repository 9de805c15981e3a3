package resolve

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Team is what a tenant's further namespaces are resolved from. The zero Team is a cluster that has none of them.
type Team struct {
	// Namespaces has those that exist among the ones that an entry, the status or a request names, or whose record names the tenant.
	Namespaces map[string]*corev1.Namespace
	// Others has, for each of those that is to be handed over, the other tenants that have a say in it.
	Others map[string]tenancy.Others
	// DeclaredElsewhere holds those of its namespaces and of the requested names that another tenant declares.
	DeclaredElsewhere map[string]bool
	// Trusted holds those whose service accounts are members of any tenant. Whoever got such a name would get their access.
	Trusted map[string]bool
	// Requests is nil if they are not known.
	Requests *Requests
	// Quotas has each namespace's ResourceQuota, home's too, for a tenant with a budget.
	Quotas map[string]*corev1.ResourceQuota
	// Activity is known only to a running manager.
	Activity map[string]Activity
	// Busy has the namespaces that an earlier pass is still writing to, each with the share that it may write.
	Busy map[string]corev1.ResourceList
	// Confirmed says that all of this, the UserConfig and home were just read from the API server.
	// Only then is a namespace of a tenant that stays deleted, or a quota raised.
	Confirmed bool
	// Eventual asks for things as they are in the end: no quota waits for others to shrink, and what the status has as due is due.
	Eventual          bool
	OperatorNamespace string
}

func hasTeam(in Input) bool {
	spec := &in.Config.Spec
	return len(spec.Namespaces) > 0 || len(spec.Budget) > 0 || spec.SelfService != nil || len(in.Team.Namespaces) > 0 ||
		len(in.Config.Status.Namespaces) > 1 || len(ownSiblings(spec)) > 0 || in.Team.Requests != nil && len(in.Team.Requests.Items) > 0
}

// confirmed reports whether the facts are good for a step that cannot be undone, and asks for better ones if not.
func (t *Tenant) confirmed(in Input) bool {
	t.NeedsConfirmation = t.NeedsConfirmation || !in.Team.Confirmed
	return in.Team.Confirmed
}

// Namespaces returns home, and then the further ones.
func (t *Tenant) Namespaces() []*Namespace {
	all := []*Namespace{&t.Home}
	for i := range t.Further {
		all = append(all, &t.Further[i])
	}
	return all
}

// Deadline returns when the namespace is due to be deleted, or zero for never.
func (ns Namespace) Deadline() time.Time {
	if request := ns.Record.Request; request != nil && ns.deletionAction == Keep && !ns.Record.Scheduled() {
		return request.Deadline
	}
	return ns.Record.DeleteAfter
}

// NextDeadline returns when the next namespace falls due, or zero if none will.
func (t *Tenant) NextDeadline() (next time.Time) {
	for _, ns := range t.Further {
		if deadline := ns.Deadline(); deadline.After(ns.Now) {
			next = Earlier(next, deadline)
		}
	}
	return next
}

// Staying reports whether the namespace's tenant is neither being deleted nor uninstalled.
func (ns Namespace) Staying() bool { return ns.deletionAction == Keep }

// IsHome reports whether this is its tenant's home namespace.
func (ns Namespace) IsHome() bool { return ns.Short == v1alpha1.HomeName }

// LastLayer returns the path of the field that has the last word on the namespace.
func (ns Namespace) LastLayer() string {
	switch {
	case ns.IsHome():
		return "spec"
	case ns.Record.Request != nil:
		return "spec.selfService.template"
	default:
		return "spec.namespaces[" + ns.Short + "]"
	}
}

// Goes reports whether the namespace is deleted now, or as soon as an uninstall has deleted its UserConfig.
func (ns Namespace) Goes() bool { return ns.Mode.Deletes() || ns.deletionAction == Delete }

// WorthALook returns the namespaces that get a grace period only since they are not known to be unused.
func (t *Tenant) WorthALook() []*Namespace {
	return slices.DeleteFunc(t.Namespaces(), func(ns *Namespace) bool { return !ns.worthALook })
}
