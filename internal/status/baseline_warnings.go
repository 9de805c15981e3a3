package status

import (
	"fmt"
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/hosts"
	"github.com/zoperator/zoperator/internal/resolve"
)

// ServedTwice is in the HostnameOverlap that comes from routes, and not from the spec.
const ServedTwice = "another namespace holds host names"

// Inherited words an inherited exception, with its ways out.
func Inherited(ns resolve.Namespace, exception v1alpha1.Exception) string {
	remedy := "To keep it, add it to exceptions"
	switch exception {
	case v1alpha1.ExceptionNoIsolation:
		remedy = "Every tenant's pods can reach this namespace. Declare a networkPolicy, or add NoIsolation to exceptions"
	case v1alpha1.ExceptionPodSecurity:
		remedy = "Whoever can run a pod here can take over a node. To accept that, set namespace.podSecurity to privileged"
	}
	if end := ns.InheritedUntil(exception); !end.IsZero() {
		return fmt.Sprintf("the exception %s is inherited, and ends at %s, since no object needs it any more. %s", exception, end.UTC().Format(time.RFC3339), remedy)
	}
	return fmt.Sprintf("the exception %s is inherited for %s, and ends a day after no object needs it. %s", exception, shorten(ns.Record.Inherited[exception], longestList), remedy)
}

func (w *warnings) addInherited(ns resolve.Namespace) {
	if ns.Live == nil || ns.Live.DeletionTimestamp != nil {
		return
	}
	for _, exception := range ns.Unsettled() {
		w.add(v1alpha1.WarningExceptionInherited, "%s", Inherited(ns, exception))
	}
}

// Overlaps lists host names, each with another namespace.
func Overlaps(overlaps []admissionpolicy.Overlap) string {
	var names []string
	for _, overlap := range overlaps {
		names = append(names, fmt.Sprintf("%s (with %s)", overlap.Host, overlap.Namespace))
	}
	return list(names)
}

func (w *warnings) addHosts(observed diff.Observed) {
	if shared := observed.Hosts.Shared; len(shared) > 0 {
		w.add(v1alpha1.WarningHostnameOverlap, ServedTwice+" that this one serves, so either can take the other's traffic: %s. "+
			"Remove the name from one side's routes, which holds it for another hour, or list it in policy.hostnames of both", Overlaps(shared))
	}
	if taken := observed.Hosts.Taken; len(taken) > 0 {
		w.add(v1alpha1.WarningHostnameOverlap, ServedTwice+" that policy.hostnames lists, so this one is refused them: %s. "+
			"Remove the name from the other's routes and wait an hour, or list it in policy.hostnames of both", Overlaps(taken))
	}
	if len(observed.UnwatchedRoutes) > 0 {
		w.add(v1alpha1.WarningHostnamesUnprotected, "the manager cannot list the cluster's %s, so their new host names are not held. Its log has the cause", list(observed.UnwatchedRoutes))
	}
	if len(observed.Overlaps) > 0 {
		w.add(v1alpha1.WarningHostnameOverlap, "policy.hostnames shares names with another tenant's namespace, so either can take a name that was meant for the other: %s. "+
			"Give each its own names, such as *.{tenant}.example.com", Overlaps(observed.Overlaps))
	}
	if observed.Hosts.Unprotected {
		w.add(v1alpha1.WarningHostnamesUnprotected, "not all host names are held, so other tenants can take the rest: a tenant holds at most %d, and fewer if the cluster's table is full. "+
			"Delete routes, or cover their names with one wildcard in policy.hostnames", hosts.MostPerTenant)
	}
}

func (w *warnings) addDefaultClasses(ns resolve.Namespace, defaults []admissionpolicy.DefaultClass) {
	for _, class := range admissionpolicy.RefusedBy(admissionpolicy.Lists(ns.Spec.Policy, ns.Config.Name, ns.Short), defaults) {
		w.add(v1alpha1.WarningDefaultClassRefused, "policy.%s lacks the cluster's default class %s, so %s that names no class is refused. Add it, or have members name one of those listed",
			class.Field, class.Name, class.Of)
	}
}
