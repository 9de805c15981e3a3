// Package reach finds who gets access through a service account: whoever can run a pod in its namespace can use its token.
package reach

import (
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zoperator/zoperator/internal/closure"
	"github.com/zoperator/zoperator/internal/resolve"
)

// Actor is a subject that can act as the service accounts of a namespace.
type Actor struct {
	Subject rbacv1.Subject
	// Until is zero if that does not expire.
	Until time.Time
}

// Through returns all who can act as an account that holds a right until then, also by way of further accounts.
// actorsIn is asked for each namespace on the way.
func Through(account rbacv1.Subject, until time.Time, actorsIn func(namespace string) []Actor) (found []Actor) {
	index, reached := map[rbacv1.Subject]int{}, map[string]time.Time{}
	for queue := []Actor{{account, until}}; len(queue) > 0; queue = queue[1:] {
		step := queue[0]
		namespace := NamespaceOf(step.Subject)
		if known, seen := reached[namespace]; namespace == "" || seen && !resolve.EndsBefore(known, step.Until) {
			continue
		}
		reached[namespace] = step.Until
		for _, actor := range actorsIn(namespace) {
			if resolve.EndsBefore(step.Until, actor.Until) {
				actor.Until = step.Until
			}
			queue = append(queue, actor)
			switch i, listed := index[actor.Subject]; {
			case actor.Subject == account:
			case !listed:
				index[actor.Subject], found = len(found), append(found, actor)
			case resolve.EndsBefore(found[i].Until, actor.Until):
				found[i] = actor
			}
		}
	}
	return found
}

// EndsBy reports whether the actor's access ends no later than that.
func (a Actor) EndsBy(until time.Time) bool { return !resolve.EndsBefore(until, a.Until) }

// NamespaceOf returns the namespace of the service accounts that a subject stands for, in any of the three ways to name them.
func NamespaceOf(subject rbacv1.Subject) string { return closure.AccountNamespace(subject, "") }

// Name is namespace/name for a service account.
func Name(subject rbacv1.Subject) string {
	if subject.Kind == rbacv1.ServiceAccountKind {
		return subject.Namespace + "/" + subject.Name
	}
	return subject.Name
}
