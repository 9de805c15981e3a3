package importer

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// NamespacesNote holds for every import of namespaces.
const NamespacesNote = "Members keep their ClusterRoles, which turns the guard on: they can no longer give people access themselves, or change the Namespace. " +
	"NetworkPolicies, and bindings that name only a namespace's own service accounts, stay as they are."

// Namespaces imports some namespaces as one tenant, from their bindings, quotas, limits and labels.
func (s *Source) Namespaces(ctx context.Context, name string, names []string, contact string) (Result, error) {
	d := &draft{name: name}
	for i, one := range names {
		live := s.namespaces[one]
		switch {
		case slices.Contains(names[:i], one):
			continue
		case live == nil:
			return Result{}, fmt.Errorf("there is no namespace %q", one)
		case live.DeletionTimestamp != nil:
			return Result{}, fmt.Errorf("the namespace %s is being deleted", one)
		// Its old objects may be gone by now, and an import without them would take all access away.
		case tenancy.Read(live).Owner != "":
			return Result{}, fmt.Errorf("the namespace %s belongs to the UserConfig %s already", one, tenancy.Read(live).Owner)
		}
		ns := &namespace{Namespace: live, quota: v1alpha1.Quota{}}
		for key, value := range live.Labels {
			addLabel(&ns.settings, key, value)
		}
		d.nameOwners(live)
		d.nameAppliers(live)
		d.leaveHierarchy(live, s, names)
		d.addCleanUp(ns.Name, slices.Concat(d.takeBindings(s, ns), d.takeLimits(s, ns)))
		d.namespaces = append(d.namespaces, ns)
	}
	return d.finish(ctx, s, contact)
}

// takeBindings returns those that the members replace.
func (d *draft) takeBindings(s *Source, ns *namespace) (replaced []string) {
	for _, binding := range s.bindings[ns.Name] {
		where := "RoleBinding/" + binding.Name + " in " + ns.Name
		switch {
		case ofApplication(&binding):
		case binding.RoleRef.Kind != "ClusterRole":
			d.differs(where, "gives the Role %q, and a member can have only a ClusterRole. Its subjects keep that Role while the binding stays, also in a freeze", binding.RoleRef.Name)
		default:
			whole := true
			for _, subject := range binding.Subjects {
				whole = d.addMember(ns, where, subject, binding.RoleRef.Name) && whole
			}
			if release := binding.Annotations[helmRelease]; whole && release != "" {
				d.differs(where, "is replaced, but the Helm release %q would make it again. Remove it from that chart", release)
			} else if whole {
				replaced = append(replaced, "rolebinding/"+standInName(&binding))
			}
		}
	}
	return replaced
}

// takeLimits returns the quotas and limit ranges that it replaces.
func (d *draft) takeLimits(s *Source, ns *namespace) (replaced []string) {
	for _, quota := range s.quotas[ns.Name] {
		where := "ResourceQuota/" + quota.Name + " in " + ns.Name
		if quota.Name == hierarchicalQuota {
			d.differs(where, "HNC pools it over a subtree, but each namespace now gets all of it. Set a budget in its place")
		}
		if d.addQuota(ns.quota, where, quota.Spec) {
			replaced = append(replaced, "resourcequota/"+quota.Name)
		}
	}
	all := newBounds()
	for _, limits := range s.limits[ns.Name] {
		if d.addLimits(all, "LimitRange/"+limits.Name+" in "+ns.Name, limits.Spec) {
			replaced = append(replaced, "limitrange/"+limits.Name)
		}
	}
	ns.limits = all.limitRange()
	return replaced
}

func (d *draft) addCleanUp(namespace string, replaced []string) {
	var words []string
	for _, object := range replaced {
		if !isPrintable(object) {
			d.differs(strconv.Quote(object)+" in "+namespace, "is replaced, but has a name that cannot be printed in a command. Delete it yourself")
		} else {
			words = append(words, shellWord(object))
		}
	}
	if words != nil {
		d.result.After = append(d.result.After, fmt.Sprintf("kubectl delete --ignore-not-found --namespace %s %s", namespace, strings.Join(words, " ")))
	}
}

// isPrintable reports whether text can stand in a comment's one line.
func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) })
}
