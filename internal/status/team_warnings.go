package status

import (
	"fmt"
	"slices"
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

// mostWarnings leaves a place for StatusTruncated.
const mostWarnings = 63

// Warnings returns those of all namespaces, each once, and those about the tenant as a whole.
func (t Team) Warnings() []v1alpha1.Warning {
	found := warnings(slices.Clone(t.Reports[0].Warnings))
	if unknown := t.Tenant.UnknownSiblings; len(unknown) > 0 {
		found.add(v1alpha1.WarningSiblingUnknown, "network rules name the siblings %s, which no entry of namespaces has, so they allow nothing. In networkPolicy, give the entry's name and not its namespace's, or remove them", list(unknown))
	}
	if t.DirectoryErr != nil {
		found.add(v1alpha1.WarningDirectoryUnavailable, "members cannot find their namespaces without the tenant's name, since its entry in the namespace %s cannot be written: %v",
			v1alpha1.DirectoryNamespace, t.DirectoryErr)
	}
	if len(t.LeftBehind) > 0 {
		found.add(v1alpha1.WarningNamespaceLeftBehind, "the tenants of takesOverFrom leave these namespaces to nobody, so they give no access and may be deleted: %s. "+
			"To take one, give its name in an entry's namespace.name. If that is as you meant it, remove takesOverFrom", list(t.LeftBehind))
	}
	if offer := t.Tenant.Offer; offer != nil && offer.ProfileProblem != nil && t.Tenant.Home.ProfileProblem == nil {
		found.add(v1alpha1.WarningTemplateProfileMissing, "a request for a namespace will fail, since in selfService.template %s", offer.ProfileProblem.Message)
	}
	if t.Tenant.Home.Staying() {
		found.addKept(t.Tenant.Further)
		found.addShares(t.Tenant)
		found.addSleep(t)
	}
	for _, report := range t.Reports[1:] {
		for _, warning := range report.Warnings {
			// What a shared layer causes is said once. A chart's binding is in each namespace anew.
			if !slices.Contains(t.Reports[0].Warnings, warning) || warning.Reason == v1alpha1.WarningQuarantineIncomplete {
				found.add(warning.Reason, "in the namespace %s, %s", report.Entry.Namespace, warning.Message)
			}
		}
	}
	found.addSpec(t)
	if more := len(found) - mostWarnings; more > 0 {
		found = found[:mostWarnings]
		found[mostWarnings-1].Message += fmt.Sprintf(" (and %d more warnings)", more)
	}
	return found
}

// addKept names the namespaces that stay though nothing declares or requests them.
func (w *warnings) addKept(further []resolve.Namespace) {
	var dropped, ended, stranded, due []string
	for _, ns := range further {
		switch {
		case ns.Live == nil || ns.Live.DeletionTimestamp != nil || ns.Mode.Deletes():
		case ns.Dropped && ns.Record.Request != nil:
			ended = append(ended, ns.Name+deadlineNote(ns))
		case ns.Dropped:
			dropped = append(dropped, ns.Name+deadlineNote(ns))
		case ns.DeletionHeld != "":
			due = append(due, ns.Name+deadlineNote(ns))
		case ns.RequestMissing:
			stranded = append(stranded, ns.Name+deadlineNote(ns))
		}
	}
	if len(dropped) > 0 {
		w.add(v1alpha1.WarningNamespaceDropped, "no entry declares these namespaces any more, so they keep their data and give no access: %s. "+
			"Declare one in an entry again to restore it, or delete the namespace", list(dropped))
	}
	if len(ended) > 0 {
		w.add(v1alpha1.WarningNamespaceDropped, "the requests for these namespaces have ended or have no place, so they keep their data and give no access: %s. "+
			"They count towards maxNamespaces. Create the TenantNamespace again to restore one, or delete the namespace", list(ended))
	}
	if len(due) > 0 {
		w.add(v1alpha1.WarningDeletionDue, "these namespaces have expired or their requests were deleted, so they go with all their data as soon as nothing holds them: %s. "+
			"To keep one, declare it in an entry and annotate it for adoption", list(due))
	}
	if len(stranded) > 0 {
		w.add(v1alpha1.WarningRequestMissing, "the requests for these namespaces went with the home namespace or their CRD, or are yet to be restored, so the namespaces are kept: %s. "+
			"Create a TenantNamespace of the same name to take one back, or delete the namespace", list(stranded))
	}
}

func deadlineNote(ns resolve.Namespace) string {
	switch deadline := ns.Deadline(); {
	case ns.DeletionHeld != "":
		return " (not deleted while " + ns.DeletionHeld + ")"
	case !deadline.IsZero():
		return " (to be deleted at " + deadline.UTC().Format(time.RFC3339) + ")"
	default:
		return ""
	}
}
