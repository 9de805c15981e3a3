package status

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// longestList leaves room for the remedy after a list of names.
const longestList = 500

type warnings []v1alpha1.Warning

func (w *warnings) add(reason, format string, args ...any) {
	*w = append(*w, v1alpha1.Warning{Reason: reason, Message: shorten(fmt.Sprintf(format, args...), 2*longestMessage)})
}

func list(names []string) string { return shorten(strings.Join(names, ", "), longestList) }

// Warnings returns what an admin should know of a namespace. The Namespace object is nil if there is none.
func Warnings(ns resolve.Namespace, namespace *corev1.Namespace, observed diff.Observed) []v1alpha1.Warning {
	var found warnings
	record := tenancy.Read(namespace)
	if ns.Claim.Verdict == tenancy.Conflict {
		if ns.Claim.Reason != v1alpha1.ReasonTakeoverPending {
			found.addHeldDeletion(ns, namespace)
		}
		return found
	}
	if namespace != nil && len(namespace.OwnerReferences) > 0 {
		var owners []string
		for _, owner := range namespace.OwnerReferences {
			owners = append(owners, owner.Kind+"/"+owner.Name)
		}
		remedy := "Remove metadata.ownerReferences from the namespace"
		if ns.Claim.Origin != v1alpha1.OriginCreated {
			remedy = "The operator removes the reference once the namespace is ready. If it stays, something refuses that: remove metadata.ownerReferences yourself"
		}
		found.add(v1alpha1.WarningForeignOwner, "the namespace %s is owned by %s, so Kubernetes tries to delete it when that is deleted, which is refused. %s",
			ns.Name, list(owners), remedy)
	}
	if namespace != nil && namespace.DeletionTimestamp == nil && object.OthersAllowDeletion(namespace) {
		found.add(v1alpha1.WarningDeletionAllowed, "the namespace %s has the annotation %s, so nothing refuses its deletion. Remove that, unless you are about to delete it", ns.Name, v1alpha1.AnnotationAllowDeletion)
	}
	if record.Recreated != "" {
		found.add(v1alpha1.WarningNamespaceRecreated, "%s", recreated(ns.Name, record))
	}
	found.addAccounts(ns.Accounts)
	if unused := render.UnusedExceptions(ns.Spec.NetworkPolicy); len(unused) > 0 {
		found.add(v1alpha1.WarningExceptUnused, "networkPolicy has %s in except, outside all cidrs of the same rule, so nothing is left out. Except does not narrow other rules or peers", list(unused))
	}
	found.addRoles(ns)
	found.addExemptObjects(observed)
	found.addHosts(observed)
	found.addInherited(ns)
	found.addDefaultClasses(ns, observed.DefaultClasses)
	if settings := ns.Spec.Namespace; settings != nil && settings.Labels[object.OpenShiftLabelSync] == "true" && render.PodSecurity(ns)+settings.PodSecurityWarn != "" {
		found.add(v1alpha1.WarningLabelSyncDisabled, "the label %s is set to false in place of true, or OpenShift would overwrite the Pod Security level. "+
			"Remove it from namespace.labels", object.OpenShiftLabelSync)
	}
	return found
}

func recreated(name string, record tenancy.Record) string {
	return fmt.Sprintf("the namespace %s was deleted, and was made again at %s without its data. Restore the data, then remove the annotation %s from the namespace",
		name, record.Recreated, v1alpha1.AnnotationRecreated)
}

// addHeldDeletion is for a namespace that the tenant names and cannot have yet.
func (w *warnings) addHeldDeletion(ns resolve.Namespace, namespace *corev1.Namespace) {
	record := tenancy.Read(namespace)
	if record.DeleteAfter.IsZero() || namespace.DeletionTimestamp != nil {
		return
	}
	remedy := fmt.Sprintf("Add %s to spec.takesOverFrom to take it over", record.Owner)
	if record.Owner == ns.Config.Name {
		remedy = fmt.Sprintf("Set identity.username to %q to take it back", record.Username)
	}
	rest := "Deleting this UserConfig lets the deletion go ahead, with all data"
	if adopter := namespace.Annotations[v1alpha1.AnnotationAdopt]; adopter != ns.Config.Name && tenancy.Offered(namespace, record.Owner) {
		rest = fmt.Sprintf("It is annotated for %q now, which holds it too", adopter)
	}
	w.add(v1alpha1.WarningDeletionHeld, "the grace period of the namespace %s ends at %s, but it is not deleted while this UserConfig waits for it. %s. %s",
		ns.Name, record.DeleteAfter.UTC().Format(time.RFC3339), remedy, rest)
}

func (w *warnings) addAccounts(accounts []resolve.Account) {
	for _, kind := range []struct {
		state           resolve.AccountState
		reason, message string
	}{
		{resolve.Leaving, v1alpha1.WarningAccountWithheld, "get no access, since that namespace is being deleted, is in its grace period or was retained. Restore its tenant, or remove them from members"},
		{resolve.InQuarantine, v1alpha1.WarningAccountWithheld, "get no access, since that namespace is in quarantine. They get it back when that is lifted"},
		{resolve.Replaced, v1alpha1.WarningAccountWithheld, "get no access, since that namespace now belongs to someone else. To grant it all the same, remove them from members, wait until this tenant is ready, and add them again"},
		{resolve.Requested, v1alpha1.WarningAccountWithheld, "get no access, since a member requested that namespace. Declare it in an entry and annotate it for adoption, or remove them from members"},
		{resolve.Gone, v1alpha1.WarningAccountNamespaceMissing, "get no access, since that namespace was deleted. Restore its tenant, or remove them from members"},
		{resolve.NeverSeen, v1alpha1.WarningAccountNamespaceMissing, "are members, but that namespace does not exist, so whoever creates it gets their access. Create it, or remove them from members"},
	} {
		var names []string
		for _, account := range accounts {
			if account.State == kind.state {
				names = append(names, account.Namespace)
			}
		}
		if len(names) > 0 {
			w.add(kind.reason, "the service accounts of %s %s", list(names), kind.message)
		}
	}
}
