package tenancy

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// DefaultOperatorNamespace is where config/default installs the operator.
const DefaultOperatorNamespace = "zoperator-system"

// ManagerAccount is the service account that the manager runs as.
const ManagerAccount = "zoperator-controller-manager"

// Verdict is what a tenant may do with the namespace that it names.
type Verdict int

// The verdicts.
const (
	Conflict Verdict = iota
	Create
	Keep
	TakeBack
	Adopt
)

// Claim is a verdict with its consequences.
type Claim struct {
	Verdict Verdict
	Origin  v1alpha1.NamespaceOrigin
	// Reason is that of the status for a Conflict, and Objection explains it and its remedy.
	Reason, Objection string
	// FormerOwner names another tenant, which must be gone before Adopt holds.
	FormerOwner string
	// TakesOver says that takesOverFrom names that tenant, so that the namespace's request and its accounts' grants come along.
	TakesOver bool
}

// Held reports whether the namespace exists and is provably the tenant's.
func (c Claim) Held() bool { return c.Verdict == Keep || c.Verdict == TakeBack }

// Reserved reports whether a namespace can never be a tenant's.
func Reserved(name, operatorNamespace string) bool {
	return name == corev1.NamespaceDefault || name == operatorNamespace || name == DefaultOperatorNamespace ||
		name == v1alpha1.DirectoryNamespace || strings.HasPrefix(name, "kube-") || strings.HasPrefix(name, "openshift")
}

// Decide judges a tenant's claim on its home namespace, which is nil if it does not exist.
func Decide(tenant *v1alpha1.UserConfig, home *corev1.Namespace, operatorNamespace string) Claim {
	return DecideAt(tenant, Listed(tenant, tenant.NamespaceName()), home, Read(home), operatorNamespace)
}

// Listed returns what the tenant's status says of a namespace. It has at least the name.
func Listed(tenant *v1alpha1.UserConfig, namespace string) v1alpha1.NamespaceStatus {
	listed := v1alpha1.NamespaceStatus{Namespace: namespace}
	if namespace == tenant.NamespaceName() {
		listed.Origin = tenant.Status.NamespaceOrigin
		for _, resource := range tenant.Status.Resources {
			if resource.Kind == object.Namespace.Name() && resource.Namespace == "" {
				listed.UID = resource.UID
			}
		}
	} else if i := slices.IndexFunc(tenant.Status.Namespaces, func(entry v1alpha1.NamespaceStatus) bool { return entry.Namespace == namespace }); i >= 0 {
		listed = tenant.Status.Namespaces[i]
	}
	return listed
}

// DecideAt judges a tenant's claim on any namespace. The UID in the status recognises one whose record was wiped.
func DecideAt(tenant *v1alpha1.UserConfig, listed v1alpha1.NamespaceStatus, namespace *corev1.Namespace, record Record, operatorNamespace string) Claim {
	if Reserved(listed.Namespace, operatorNamespace) {
		return conflict("is reserved for the cluster or the operator; create the UserConfig anew with another spec.namespace.name")
	}
	if namespace == nil {
		return creation(listed.Origin)
	}
	invited := namespace.Annotations[v1alpha1.AnnotationAdopt] == tenant.Name
	labelled := namespace.Labels[v1alpha1.LabelManagedBy] == v1alpha1.ManagedBy && namespace.Labels[v1alpha1.LabelName] == tenant.Name
	unclaimed := record.Owner == "" && record.OwnerUID == ""
	switch {
	case record.OwnerUID != "" && record.OwnerUID == tenant.UID,
		(unclaimed || record.Owner == tenant.Name) && listed.UID != "" && listed.UID == namespace.UID:
		return Claim{Verdict: Keep, Origin: firstKnown(record.Origin, listed.Origin)}
	case record.Owner == tenant.Name && record.Username == tenant.Spec.Identity.Username:
		return Claim{Verdict: TakeBack, Origin: firstKnown(record.Origin)}
	case unclaimed && (invited || labelled):
		return Claim{Verdict: Adopt, Origin: v1alpha1.OriginAdopted}
	// An invitation that is still there was meant for the former user.
	case record.Owner == tenant.Name:
		return conflict("belongs to the tenant %q with the username %q; set identity.username to that to take it back, and change it afterwards",
			record.Owner, record.Username)
	case takesOver(tenant, namespace):
		return takeover(record)
	case invited:
		return handover(record)
	case unclaimed && namespace.Annotations[v1alpha1.AnnotationAdopt] != "":
		return conflict("exists and is annotated for another tenant's name; to adopt it, change the annotation to %s=%s", v1alpha1.AnnotationAdopt, tenant.Name)
	case unclaimed:
		return conflict("exists and is not this tenant's; to adopt it, annotate it %s=%s", v1alpha1.AnnotationAdopt, tenant.Name)
	default:
		return conflict("belongs to the tenant %q with the username %q; to move it here with all in it, add %[1]s to spec.takesOverFrom, or else give namespace.name another namespace",
			record.Owner, record.Username)
	}
}

// creation has a namespace that replaces a lost one keep its deletion default. It is isolated like any that we make.
func creation(lost v1alpha1.NamespaceOrigin) Claim {
	if lost != "" && lost != v1alpha1.OriginCreated {
		return Claim{Verdict: Create, Origin: v1alpha1.OriginInherited}
	}
	return Claim{Verdict: Create, Origin: v1alpha1.OriginCreated}
}

// Declares reports whether the tenant names the namespace, as its home or in an entry.
func Declares(tenant *v1alpha1.UserConfig, namespace string) bool {
	return namespace == tenant.NamespaceName() || EntryFor(tenant, namespace, "") != nil
}

// EntryFor returns the entry that names the namespace, or nil. Of several, the one that has it already keeps it.
func EntryFor(config *v1alpha1.UserConfig, namespace, recorded string) (found *v1alpha1.NamespaceEntry) {
	for i := range config.Spec.Namespaces {
		entry := &config.Spec.Namespaces[i]
		// The first test spares most entries the making of a name.
		if (entry.Namespace != nil || config.Status.TakenOver != nil || strings.HasSuffix(namespace, entry.Name)) && config.NamespaceOf(entry) == namespace && (found == nil || entry.Name == recorded) {
			found = entry
		}
	}
	return found
}

// Retains reports whether a namespace that the tenant does not declare is its own all the same: a dropped or a
// requested one. One that a former UserConfig of that name declared and orphaned comes back only with an entry, unless a quarantine orphaned it.
func Retains(tenant *v1alpha1.UserConfig, record Record) bool {
	successor := record.Username == tenant.Spec.Identity.Username && (!record.Orphaned || record.Request != nil || record.Quarantined)
	return record.Entry.Name != "" && record.Owner == tenant.Name && (record.OwnerUID == tenant.UID || successor)
}

func conflict(format string, args ...any) Claim {
	return Claim{Verdict: Conflict, Reason: v1alpha1.ReasonNamespaceConflict, Objection: fmt.Sprintf(format, args...)}
}

// firstKnown falls back on the origin that neither deletes data nor lifts isolation.
func firstKnown(origins ...v1alpha1.NamespaceOrigin) v1alpha1.NamespaceOrigin {
	for _, origin := range origins {
		if origin == v1alpha1.OriginCreated || origin == v1alpha1.OriginAdopted || origin == v1alpha1.OriginInherited {
			return origin
		}
	}
	return v1alpha1.OriginInherited
}

// Offered reports whether the namespace is annotated for adoption by another tenant than its owner.
func Offered(namespace *corev1.Namespace, owner string) bool {
	adopter := namespace.Annotations[v1alpha1.AnnotationAdopt]
	return adopter != "" && adopter != owner
}
