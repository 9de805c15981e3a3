package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/status"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Warnings that foretell an Error have that reason as their code. These are the others.
const (
	EgressClosed          = "EgressClosed"
	PrivilegedPods        = "PrivilegedPods"
	ExceptionAdded        = "ExceptionAdded"
	DefaultProfileDeleted = "DefaultProfileDeleted"
	Resumed               = "Resumed"
	ExistingNamespace     = "ExistingNamespace"
	InErrorNow            = "InErrorNow"
	BeingDeleted          = "BeingDeleted"
	QuarantineLifted      = "QuarantineLifted"
	SleepAdded            = "SleepAdded"
)

// NamespaceDeleted is what --allow must name for a plan that deletes a namespace, at once or later.
const NamespaceDeleted = "NamespaceDeleted"

type warnings []Warning

func (w *warnings) add(code, format string, args ...any) {
	*w = append(*w, Warning{code, fmt.Sprintf(format, args...)})
}

// warnings is for a tenant that stays. Changes says whether any of its objects do change.
func (p *planner) warnings(c transition, changes bool) (found warnings) {
	home := p.warningsOf(c, c.moves[0])
	if c.moves[0].will.Claim.Verdict != tenancy.Conflict || len(c.moves) > 1 {
		found.addPause(c.old, c.next, changes, p.before.present != nil)
	}
	if c.outcome.LostQuarantine() != nil {
		found.add(v1alpha1.ReasonQuarantined, "the tenant was deleted in quarantine, and the manager puts that back. All that is shown here waits until it is lifted")
	}
	if c.liftsQuarantine() {
		found.add(QuarantineLifted, "this ends a quarantine: members get their access back, pods their traffic, and every edit or deletion that has waited takes effect")
	}
	found = append(found, home...)
	for _, m := range c.moves[1:] {
		for _, warning := range p.warningsOf(c, m) {
			// What a shared layer causes is said once.
			if !slices.Contains(home, warning) {
				found.add(warning.Code, "in the namespace %s, %s", m.will.Name, warning.Message)
			}
		}
	}
	for _, clash := range c.outcome.Clashes {
		found.add(v1alpha1.ReasonNamespaceConflict, "the entry %s gets nothing: the namespace %s %s", clash.Short, clash.Namespace, clash.Objection)
	}
	if budget := c.outcome.Budget; budget != nil && budget.Problem != nil {
		found.add(budget.Problem.Reason, "%s%s", budget.Problem.Message, uncapped(c.outcome))
	}
	found.addUnknownFormers(p, c)
	found.addSleep(c)
	found.addExceptions("in requested namespaces, ", offeredExceptions(c.old), offeredExceptions(c.next))
	if offersPrivileged(c.next) && !offersPrivileged(c.old) {
		found.add(PrivilegedPods, "selfService.template makes Pod Security privileged, so whoever can ask for a namespace can take over a node")
	}
	for _, warning := range p.statusWarnings(c) {
		found.add(warning.Reason, "%s", warning.Message)
	}
	return found
}

// liftsQuarantine also holds for a tenant that takes back the namespaces of one that was deleted in quarantine.
func (c transition) liftsQuarantine() bool {
	closed := func(m move) bool { return m.will.Previous.Quarantined && m.will.Claim.Verdict != tenancy.Conflict }
	return !c.next.Quarantined() && c.outcome.LostQuarantine() == nil && (c.old != nil && c.old.Quarantined() || slices.ContainsFunc(c.moves, closed))
}

func (p *planner) warningsOf(c transition, m move) (found warnings) {
	was, will := m.was, m.will
	switch {
	case will.Claim.Verdict == tenancy.Conflict:
		nothing := "gets nothing"
		if !will.IsHome() {
			nothing = "the entry " + will.Short + " gets nothing"
		} else if len(c.moves) > 1 {
			nothing = "gets no home namespace"
		}
		found.add(will.Claim.Reason, "%s: the namespace %s %s", nothing, will.Name, will.Claim.Objection)
		return found
	case will.Dropped, !will.IsHome() && !will.Mode.Compared():
		return nil
	}
	found.addFailures(will)
	found.addRefusals(will, p.before.World)
	found.addBreaches(will, p.before.priorities.Evicting)
	hasPods := will.Claim.Verdict != tenancy.Create
	if hasPods && render.RestrictsEgress(will.spec().NetworkPolicy) && !render.RestrictsEgress(was.spec().NetworkPolicy) && !was.Dropped {
		found.add(EgressClosed, "%s closes egress, which was open: pods will reach only the listed peers, their own namespace and DNS", egressCloser(will))
	}
	switch {
	case will.Claim.TakesOver:
		found.add(ExistingNamespace, "this tenant's %s gets all the data that %s has there", will.Short, will.Claim.FormerOwner)
		found.addUnsafeTakeover(was, p.after.Tenants[will.Claim.FormerOwner] != nil)
	case was.Dropped:
		found.add(ExistingNamespace, "the dropped namespace is restored, with all in it")
	case hasPods && will.Claim.Verdict != tenancy.Keep:
		found.add(ExistingNamespace, "the namespace %s exists, and becomes this tenant's with all in it", will.Name)
	}
	if privileged(will.spec()) && !privileged(was.spec()) {
		found.add(PrivilegedPods, "Pod Security is privileged, so whoever can run a pod here can take over a node")
	}
	found.addExceptions("", was.spec().Exceptions, will.spec().Exceptions)
	return found
}

func (w *warnings) addExceptions(where string, before, after []v1alpha1.Exception) {
	for _, exception := range after {
		if !slices.Contains(before, exception) {
			w.add(ExceptionAdded, "%sthe exception %s lifts a rule of the baseline. What members make meanwhile stays when it is removed", where, exception)
		}
	}
}

func offeredExceptions(tenant *v1alpha1.UserConfig) []v1alpha1.Exception {
	if tenant == nil || tenant.Spec.SelfService == nil || tenant.Spec.SelfService.Template == nil {
		return nil
	}
	return tenant.Spec.SelfService.Template.Exceptions
}

// statusWarnings returns those that the tenant's status would have.
func (p *planner) statusWarnings(c transition) []v1alpha1.Warning {
	team := status.Team{Config: c.next, Tenant: c.outcome, LeftBehind: p.leftBehind(c.next)}
	for _, m := range c.moves {
		if body := m.will.desired.Namespace.Body; body != nil {
			m.observed.Overlaps = p.hosts.Overlaps(m.will.Name, c.next.Name, admissionpolicy.Hostnames(body))
		}
		m.observed.DefaultClasses = p.before.defaultClasses
		team.Reports = append(team.Reports, status.Report{
			Entry:    v1alpha1.NamespaceStatus{Namespace: m.will.Name},
			Warnings: append(status.Warnings(m.will.Namespace, m.will.Live, m.observed), status.AddonWarnings(m.will.desired, m.observed)...),

			SpecWarnings: status.SpecWarnings(&m.will.Namespace, p.before.served.unservedKeys(m.will)),
		})
	}
	found := team.Warnings()
	if c.old == nil {
		return found
	}
	// These come from members' objects, which the plan does not read.
	restricted := slices.ContainsFunc(c.moves, func(m move) bool { return render.RestrictsEgress(m.will.spec().NetworkPolicy) })
	for _, warning := range c.old.Status.Warnings {
		switch reason := warning.Reason; {
		case reason == v1alpha1.WarningRequestMissing, reason == v1alpha1.WarningRolesClosed, reason == v1alpha1.WarningHostnamesUnprotected,
			reason == v1alpha1.WarningEgressWidened && restricted, reason == v1alpha1.WarningHostnameOverlap && strings.Contains(warning.Message, status.ServedTwice):
			found = append(found, warning)
		}
	}
	return found
}

// uncapped says where the plan shows more than happens, so that the reviewer sees each grant once.
func uncapped(tenant resolve.Tenant) string {
	var names []string
	for _, ns := range tenant.Namespaces() {
		if len(ns.Share.Uncapped) > 0 && ns.Mode.Compared() {
			names = append(names, ns.Short)
		}
	}
	if names == nil {
		return ""
	}
	return ". Until then, new access and add-ons wait in " + strings.Join(names, ", ")
}

func egressCloser(will state) string {
	for _, origin := range will.Origins() {
		if !render.RestrictsEgress(origin.Spec.NetworkPolicy) {
			continue
		}
		if strings.HasPrefix(origin.Name, "spec") {
			return origin.Name + ".networkPolicy"
		}
		return "the " + origin.Name
	}
	return "networkPolicy"
}

func (w *warnings) addPause(old, next *v1alpha1.UserConfig, changes, presentKnown bool) {
	switch {
	case next.Quarantined():
		w.add(v1alpha1.ReasonQuarantined, "the tenant is in quarantine. Edits wait until that is lifted, and are not shown here")
	case next.Paused() && changes:
		w.add(v1alpha1.ReasonPaused, "the tenant is paused, so all but the removal of access waits until it is resumed")
	case next.Paused() && old != nil && old.Status.DeploymentStatus == v1alpha1.Deploying:
		w.add(v1alpha1.ReasonPaused, "the tenant is paused, and earlier edits still wait. To see them, plan with the annotation %s set to \"false\"", v1alpha1.AnnotationPaused)
	case !next.Paused() && old != nil && old.Paused():
		message := "every edit made during the pause takes effect now, grants included, and is not shown here"
		if presentKnown {
			message = "every edit made during the pause takes effect now. They are shown here, except for changes within a service account, a secret, a copy or an add-on"
		}
		for _, resource := range old.Status.Resources {
			if resource.Status != v1alpha1.Success {
				message += "; " + resource.Kind + "/" + resource.Name + " is waiting"
				if resource.Namespace != "" {
					message += " in " + resource.Namespace
				}
			}
		}
		w.add(Resumed, "%s", message)
	}
}

func privileged(spec *v1alpha1.UserConfigSpec) bool {
	return spec.Namespace != nil && spec.Namespace.PodSecurity == "privileged"
}

func offersPrivileged(tenant *v1alpha1.UserConfig) bool {
	if tenant == nil || tenant.Spec.SelfService == nil {
		return false
	}
	template := tenant.Spec.SelfService.Template
	return template != nil && template.Namespace != nil && template.Namespace.PodSecurity == "privileged"
}
