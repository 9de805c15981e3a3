package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

// The actions of an AccessChange.
const (
	actionGrant   = "grant"
	actionShorten = "shorten"
	actionRevoke  = "revoke"
	actionExpire  = "expire"
	actionFreeze  = "freeze"
)

const causeLift = "quarantine lifted"

// AccessChange is one entry of the audit trail.
type AccessChange struct {
	Action, Cause, Namespace string
	resolve.Grant
	// Layer is where a grant is declared.
	Layer string
	// Rights is set where the subject keeps the role, and it is the role's rules that change.
	Rights string
	// Write is the Role or binding as it was written. One that was deleted has no resourceVersion.
	Write corev1.ObjectReference
}

// accessAfter returns the tenant's Roles and bindings as the pass left them.
func (p Pass) accessAfter() map[object.Ref]object.Object {
	objects := map[object.Ref]object.Object{}
	for ref := range p.Observed.Objects {
		if ref.Kind.WriteGroup == object.Access {
			objects[ref] = p.Observed.Ours(ref)
		}
	}
	for _, result := range p.Results {
		if result.Kind.WriteGroup == object.Access {
			objects[result.Ref] = result.Object
		}
	}
	return objects
}

// AccessInPlace reports whether the pass has left no grant or revocation for later, as a pause or a failed write does.
func (p Pass) AccessInPlace() bool {
	return p.Home.Mode.WritesAll() && !slices.ContainsFunc(p.Results, func(result diff.Result) bool {
		return result.Kind.WriteGroup == object.Access && !result.OK()
	})
}

// frozen goes by what the bindings hold, and not by what was asked for.
func (p Pass) frozen() bool {
	if !p.Home.Spec.Frozen || !p.templatesFollowed() {
		return false
	}
	left, known := p.accessLeft()
	reads := left.Frozen()
	if onlyReads, _ := validation.Covers(reads.Rules, left.Rules); !known || !onlyReads && len(left.Of(resolve.RolePermissions)) > 0 {
		return false
	}
	return !slices.ContainsFunc(left.List, reads.Set().Lacks)
}

// accessLeft returns what the bindings give after the pass. It is not known if one could not be read, or if a lock is missing.
func (p Pass) accessLeft() (left resolve.Grants, known bool) {
	var objects []object.Object
	for ref, obj := range p.accessAfter() {
		if _, unread := obj.(*object.Unread); unread || p.Observed.Objects[ref].Err != nil {
			return left, false
		}
		objects = append(objects, obj)
	}
	namespace := p.namespace()
	return render.GrantsIn(objects...), !p.Home.Locked() || namespace == nil || namespace.Labels[v1alpha1.LabelLocked] == "true"
}

// AccessChanges returns what the pass's writes did to people's access. The trail begins once the tenant has first been ready.
func (p Pass) AccessChanges(tenant *v1alpha1.UserConfigStatus) (changes []AccessChange) {
	if tenant.FirstReady == nil {
		return nil
	}
	a := auditor{Pass: p, thaws: !p.Home.Spec.Frozen && meta.IsStatusConditionTrue(tenant.Conditions, v1alpha1.ConditionFrozen)}
	a.lifts = !p.Home.Config.Quarantined() && meta.IsStatusConditionTrue(tenant.Conditions, v1alpha1.ConditionQuarantined)
	for _, result := range p.Results {
		if result.Kind.WriteGroup != object.Access || !result.Written {
			continue
		}
		if a.layers == nil {
			a.layers, a.after = p.Home.Layers(), p.accessAfter()
			a.before, a.given = render.GrantsIn(p.Observed.Access()...), p.Home.Grants.Set()
		}
		before := p.Observed.Ours(result.Ref)
		found := a.ofBinding(before, result.Object)
		if result.Kind == object.Role {
			found = a.ofRole(result.Name, before, result.Object)
		}
		write := corev1.ObjectReference{APIVersion: result.Kind.GroupVersion().String(), Kind: result.Kind.Name(), Namespace: p.Home.Name, Name: result.Name}
		if result.Object != nil {
			write.UID, write.ResourceVersion = result.Object.GetUID(), result.Object.GetResourceVersion()
		} else if before != nil {
			write.UID = before.GetUID()
		}
		for _, change := range found {
			change.Namespace, change.Write = p.Home.Name, write
			changes = append(changes, change)
		}
	}
	return changes
}

type auditor struct {
	Pass
	thaws, lifts bool
	layers       func(resolve.Grant) string
	after        map[object.Ref]object.Object
	// before is the access that the pass found, and given what the spec gives.
	before resolve.Grants
	given  resolve.GrantSet
}

func (a auditor) ofBinding(before, after object.Object) (changes []AccessChange) {
	type holding struct {
		subject rbacv1.Subject
		role    v1alpha1.TenantRole
	}
	was, left := render.GrantsIn(before).List, map[holding]time.Time{}
	for _, grant := range was {
		left[holding{grant.Subject, grant.Role}] = grant.Until
	}
	for _, grant := range render.GrantsIn(after).List {
		key := holding{grant.Subject, grant.Role}
		until, held := left[key]
		if delete(left, key); held && until.Equal(grant.Until) {
			continue
		}
		change := a.gain(grant)
		if held && !grant.Until.IsZero() && (until.IsZero() || grant.Until.Before(until)) {
			change.Action = actionShorten
		}
		changes = append(changes, change)
	}
	for _, grant := range was {
		if _, lost := left[holding{grant.Subject, grant.Role}]; lost {
			changes = append(changes, a.loss(grant))
		}
	}
	return changes
}

// ofRole speaks only of those who hold the Role before and after. The others' lines come from its binding.
func (a auditor) ofRole(name string, before, after object.Object) (changes []AccessChange) {
	rulesOf := func(obj object.Object) []rbacv1.PolicyRule {
		role, _ := obj.(*rbacv1.Role)
		return cmp.Or(role, &rbacv1.Role{}).Rules
	}
	_, gained := validation.Covers(rulesOf(before), rulesOf(after))
	_, lost := validation.Covers(rulesOf(after), rulesOf(before))
	binding := object.Ref{Kind: object.RoleBinding, Name: name}
	held := render.GrantsIn(a.Observed.Ours(binding)).Set()
	for _, grant := range render.GrantsIn(a.after[binding]).List {
		if change := a.gain(grant); len(gained) > 0 && held.Has(grant) {
			change.Rights = describeRights(gained)
			changes = append(changes, change)
		}
		if change := a.loss(grant); len(lost) > 0 && held.Has(grant) {
			change.Rights = describeRights(lost)
			changes = append(changes, change)
		}
	}
	return changes
}

// describeRights takes rules of one verb and one resource each.
func describeRights(rules []rbacv1.PolicyRule) string {
	var resources []string
	verbs := map[string][]string{}
	for _, rule := range rules {
		resource := strings.Join(rule.Resources, "")
		if verbs[resource] == nil {
			resources = append(resources, resource)
		}
		verbs[resource] = append(verbs[resource], rule.Verbs...)
	}
	for i, resource := range resources {
		resources[i] = strings.Join(verbs[resource], ",") + " " + resource
	}
	return shorten(strings.Join(resources, "; "), longestList)
}

func (a auditor) gain(grant resolve.Grant) AccessChange {
	change := AccessChange{Action: actionGrant, Grant: grant, Cause: a.orDrift(resolve.CauseSpec), Layer: a.layers(grant)}
	switch {
	case a.Home.Config.Quarantined():
		change.Cause = string(resolve.CauseQuarantine)
	case a.lifts:
		change.Cause = causeLift
	case a.thaws:
		change.Cause = "thaw"
	case a.Home.Spec.Frozen && a.losesToFreeze(grant.Subject):
		change.Cause = string(resolve.CauseFreeze)
	}
	return change
}

func (a auditor) losesToFreeze(subject rbacv1.Subject) bool {
	return slices.ContainsFunc(a.before.List, func(had resolve.Grant) bool {
		return had.Subject == subject && !a.given.Has(had) && a.Home.WhyEnded(had) == resolve.CauseFreeze
	})
}

func (a auditor) loss(grant resolve.Grant) AccessChange {
	cause := a.Home.WhyEnded(grant)
	action := cmp.Or(map[resolve.Cause]string{resolve.CauseExpiry: actionExpire, resolve.CauseFreeze: actionFreeze}[cause], actionRevoke)
	if cause == resolve.CauseSpec && a.lifts {
		cause = causeLift
	} else if cause == resolve.CauseSpec && a.thaws && a.given.Covers(grant) {
		cause = "thaw"
	}
	return AccessChange{Action: action, Grant: grant, Cause: a.orDrift(cause)}
}

func (a auditor) orDrift(cause resolve.Cause) string {
	if cause == resolve.CauseSpec && a.Unchanged && a.AccessWasInPlace {
		return "drift"
	}
	return string(cause)
}

// SubjectName is namespace/name for a service account.
func (c AccessChange) SubjectName() string {
	return strings.TrimPrefix(c.Subject.Namespace+"/"+c.Subject.Name, "/")
}

// AccessNote sums up a pass's changes for its one Event.
func AccessNote(changes []AccessChange) string {
	var note strings.Builder
	for i, change := range changes {
		verb := cmp.Or(map[string]string{actionGrant: "gains", actionShorten: "keeps"}[change.Action], "loses")
		entry := fmt.Sprintf("%s %s %s %s in %s", change.Subject.Kind, change.SubjectName(), verb, cmp.Or(change.Rights, string(change.Role)), change.Namespace)
		if verb != "loses" && !change.Until.IsZero() {
			entry += " until " + change.Until.Format(time.RFC3339)
		}
		if entry += " (" + change.Cause + ")"; i > 0 && note.Len()+len(entry) > longestNote-64 {
			fmt.Fprintf(&note, "; and %d more, which the manager's log lists", len(changes)-i)
			break
		} else if i > 0 {
			note.WriteString("; ")
		}
		note.WriteString(shorten(entry, longestNote-64))
	}
	return note.String()
}
