package plan

import (
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/reach"
	"github.com/zoperator/zoperator/internal/resolve"
)

// right is the smallest part of a grant that is worth showing.
type right struct {
	subject              rbacv1.Subject
	role, resource, verb string
	via                  string
	until                time.Time
}

func rightsOf(grants resolve.Grants) (rights []right) {
	for _, grant := range grants.List {
		rules := grants.RulesOf(grant.Role)
		if _, frozen := resolve.ClusterRoleOf(grant.Role); rules == nil || frozen {
			rules = nil // A ClusterRole may have hundreds.
			rights = append(rights, right{subject: grant.Subject, role: string(grant.Role), until: grant.Until})
		}
		for _, rule := range rules {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					rights = append(rights, right{subject: grant.Subject, resource: resource, verb: verb, until: grant.Until})
				}
			}
		}
	}
	return rights
}

// AccessOf lists all that the grants give.
func AccessOf(grants resolve.Grants) []Access { return compareRights(nil, rightsOf(grants)) }

func compareRights(before, after []right) []Access {
	return append(onlyIn(after, before, true), onlyIn(before, after, false)...)
}

func onlyIn(these, others []right, gained bool) (list []Access) {
	shared := make(map[right]bool, len(others))
	for _, other := range others {
		shared[other] = true
	}
	var last right
	for _, one := range these {
		if shared[one] {
			continue
		}
		verb := one.verb
		if one.verb = ""; one != last {
			list = append(list, Access{
				Gained: gained, Kind: one.subject.Kind, Name: reach.Name(one.subject), Role: one.role, Resource: one.resource, Until: one.until, Via: one.via,
			})
		}
		if last = one; verb != "" {
			list[len(list)-1].Verbs = append(list[len(list)-1].Verbs, verb)
		}
	}
	return list
}

// Right words what is gained or lost.
func (a Access) Right() string {
	text := "the role " + a.Role
	if name, frozen := resolve.ClusterRoleOf(v1alpha1.TenantRole(a.Role)); frozen {
		text = "the reads of the ClusterRole " + name
	} else if name != "" {
		text = "the ClusterRole " + name
	} else if a.Role == "" {
		text = strings.Join(a.Verbs, ", ") + " on " + a.Resource
	}
	if !a.Until.IsZero() {
		text += " until " + a.Until.Format(time.RFC3339)
	}
	if a.Via != "" {
		text += " through the service account " + a.Via
	}
	return text
}
