package resolve

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/internal/object"
)

// Cause is why a grant ends.
type Cause string

// The causes.
const (
	// CauseSpec is an edit of the UserConfig, a profile or an extension, or else a hand edit of the binding that is undone.
	CauseSpec       Cause = "spec"
	CauseExpiry     Cause = "expiry"
	CauseFreeze     Cause = "freeze"
	CauseQuarantine Cause = "quarantine"
	CauseDeletion   Cause = "deletion"
	CauseDropped    Cause = "dropped entry"
	CauseWithheld   Cause = "account withheld"
)

// WhyEnded says why the namespace no longer has a grant that it had.
func (ns Namespace) WhyEnded(grant Grant) Cause {
	until, declared := ns.declared.of(grant.Subject).Set()[grant.key()]
	if declared {
		grant.Until = until
	}
	switch {
	case ns.Config.Quarantined() && !declared:
		return CauseQuarantine
	case ns.Dropped && ns.Staying() && !ns.Mode.Closes():
		return CauseDropped
	case ns.Mode.Verdict(object.Access) == Remove, ns.Record.Orphaned && !grant.Until.IsZero():
		return CauseDeletion
	case isPast(grant.Until, ns.Now):
		return CauseExpiry
	case ns.withholds(grant.Subject):
		return CauseWithheld
	case ns.Spec.Frozen && declared:
		return CauseFreeze
	default:
		return CauseSpec
	}
}

// Layers returns a function that names, as Origins does, the layer that gives one of the namespace's grants.
func (ns Namespace) Layers() func(Grant) string {
	if ns.Config.Quarantined() {
		return func(Grant) string { return "spec.quarantine" }
	}
	var ofUser string
	ofMember := map[rbacv1.Subject]string{}
	for _, origin := range ns.Origins() {
		for _, member := range origin.Spec.Members {
			ofMember[subjectOf(member, ns.Name)] = origin.Name
		}
		if origin.Name == "spec" || origin.Spec.ClusterRoles != nil || origin.Spec.Permissions != nil {
			ofUser = origin.Name
		}
	}
	return func(grant Grant) string {
		asUser := grant.Role == RolePermissions || slices.Contains(rolesOf(ns.Spec), thawed(grant.Role)) || ofMember[grant.Subject] == ""
		if grant.Subject == ns.user && asUser {
			return ofUser
		}
		return ofMember[grant.Subject]
	}
}
