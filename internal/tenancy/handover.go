package tenancy

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
)

// mostTakenFrom bounds the former tenants that a namespace records.
const mostTakenFrom = 8

// Others are the tenants that have a say in a namespace which is to be handed over.
type Others struct {
	// Former is the UserConfig that its record names, if that exists.
	Former *v1alpha1.UserConfig
	// Declarers names all but the claimant that declare it.
	Declarers []string
}

// Beside returns the claim as it stands beside those tenants.
func (c Claim) Beside(others Others, namespace *corev1.Namespace) Claim {
	if c.FormerOwner == "" {
		return c
	}
	former := others.Former
	kept := former != nil && (Declares(former, namespace.Name) || Retains(former, Read(namespace)) && Read(namespace).Request != nil)
	switch rival := slices.IndexFunc(others.Declarers, func(name string) bool { return name != c.FormerOwner }); {
	case !c.TakesOver && kept:
		return conflict("still belongs to the tenant %q, and is handed over once that tenant no longer declares it", former.Name)
	case !c.TakesOver:
		return c
	case former != nil && former.Quarantined():
		return inQuarantine(former.Name)
	case rival >= 0:
		return conflict("is also wanted by the tenant %q, so neither takes it from %q; in one of the two, give namespace.name another namespace", others.Declarers[rival], c.FormerOwner)
	case kept:
		pending := conflict("is taken over once the tenant %q no longer declares it; if that tenant is to keep it, give namespace.name another namespace", former.Name)
		pending.Reason = v1alpha1.ReasonTakeoverPending
		return pending
	default:
		return c
	}
}

func handover(record Record) Claim {
	if record.Quarantine != "" {
		return inQuarantine(record.Owner)
	}
	claim := Claim{Verdict: Adopt, Origin: v1alpha1.OriginInherited, FormerOwner: record.Owner}
	if firstKnown(record.Origin) == v1alpha1.OriginAdopted {
		claim.Origin = v1alpha1.OriginAdopted
	}
	return claim
}

func takeover(record Record) Claim {
	if record.Quarantined {
		return inQuarantine(record.Owner)
	}
	claim := handover(record)
	claim.TakesOver = claim.Verdict == Adopt
	return claim
}

func inQuarantine(owner string) Claim {
	return conflict("is in quarantine; to hand it over, first run zoperator quarantine %s --lift, with that UserConfig applied", owner)
}

// takesOver is false for a copy of a Namespace, and for one that an admin has annotated for a third tenant.
func takesOver(tenant *v1alpha1.UserConfig, namespace *corev1.Namespace) bool {
	owner := namespace.Annotations[v1alpha1.AnnotationOwner]
	asked := slices.Contains(tenant.Spec.TakesOverFrom, owner) ||
		slices.Contains(tenant.Status.TakesBackFrom, owner) && (hadBefore(tenant, namespace) || namespace.Annotations[v1alpha1.AnnotationRequest] != "")
	promised := Offered(namespace, owner) && Offered(namespace, tenant.Name)
	return asked && object.Namespace.Marked(namespace) && !promised
}

// hadBefore asks for the same username too, as taking a namespace back always does.
func hadBefore(tenant *v1alpha1.UserConfig, namespace *corev1.Namespace) bool {
	return slices.Contains(TakenFrom(namespace), Former{tenant.Name, tenant.Spec.Identity.Username})
}

// Former is a tenant from which a namespace was taken over.
type Former struct{ Tenant, Username string }

// TakenFrom reads a Namespace's former tenants, the latest first.
func TakenFrom(namespace metav1.Object) (all []Former) {
	for entry := range strings.FieldsFuncSeq(namespace.GetAnnotations()[v1alpha1.AnnotationTakenFrom], func(r rune) bool { return r == ',' }) {
		tenant, username, _ := strings.Cut(entry, "/")
		all = append(all, Former{tenant, username})
	}
	return all
}

func formatTakenFrom(all []Former) string {
	var entries []string
	for _, former := range all {
		entries = append(entries, former.Tenant+"/"+former.Username)
	}
	return strings.Join(entries, ",")
}

// FollowsHome reports whether a namespace was requested from a former tenant, in the home that this one has or waits for.
func FollowsHome(tenant *v1alpha1.UserConfig, namespace *corev1.Namespace) bool {
	if namespace == nil || namespace.DeletionTimestamp != nil || namespace.Annotations[v1alpha1.AnnotationHome] != tenant.NamespaceName() || !takesOver(tenant, namespace) {
		return false
	}
	return readFurther(namespace).Request != nil
}

// TakenFromAfter returns the former tenants that a namespace with this record has once the claim is carried out.
// One that is made anew under a name that was taken over has the tenant itself, so that the name is found again.
func (r Record) TakenFromAfter(claim Claim, tenant *v1alpha1.UserConfig, short string) []Former {
	switch {
	case claim.Held():
		return r.TakenFrom
	case claim.TakesOver:
		earlier := slices.DeleteFunc(slices.Clone(r.TakenFrom), func(former Former) bool { return former.Tenant == tenant.Name })
		return append([]Former{{r.Owner, r.Username}}, earlier[:min(len(earlier), mostTakenFrom-1)]...)
	case claim.Verdict == Create && tenant.Status.TakenOver[short] != "":
		return []Former{{tenant.Name, tenant.Spec.Identity.Username}}
	default:
		return nil
	}
}
