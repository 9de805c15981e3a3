package resolve

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// acceptRequests judges the requests that have no namespace: those that hold a place first, and then the oldest.
func (t *Tenant) acceptRequests(in Input, waiting map[string]Request, taken int) (accepted []place) {
	type candidate struct {
		Request
		place
	}
	candidates := make([]candidate, 0, len(waiting))
	for _, request := range waiting {
		candidates = append(candidates, candidate{request, newPlace(in, in.Config.DerivedNamespace(request.Name))})
	}
	unlisted := map[bool]int{false: 1}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(unlisted[a.listed.Requested]-unlisted[b.listed.Requested], a.Created.Compare(b.Created), strings.Compare(a.Name, b.Name))
	})
	for _, c := range candidates {
		answer := Answer{Request: c.Request}
		if answer.Deadline, answer.Obstacle = t.judgeNew(in, c.Request, c.place, taken); answer.Obstacle == nil {
			if taken++; c.listed.Requested {
				c.short, answer.Namespace = c.Name, c.name
				c.accepted = &tenancy.Acceptance{Request: c.UID, Home: homeUID(in), CRD: in.Team.Requests.CRD, Lifetime: c.Lifetime, Deadline: answer.Deadline}
				if c.Status.Namespace == "" {
					c.listed.Origin = "" // The namespace that went was another request's, so nothing is lost.
				}
				accepted = append(accepted, c.place)
			} else {
				answer.Obstacle = new(object.Waiting("Accepted"))
				t.Reservations = append(t.Reservations, v1alpha1.NamespaceStatus{Name: c.Name, Namespace: c.name, State: v1alpha1.NamespacePending, Requested: true})
			}
		}
		t.Answers = append(t.Answers, answer)
	}
	return accepted
}

var shortName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// validShortName repeats the CRD's rules, which keep two tenants from deriving one name.
func validShortName(name string) bool {
	return shortName.MatchString(name) && !strings.HasSuffix("-"+name, "-namespace") && name != v1alpha1.HomeName && name != v1alpha1.SiblingsRequested
}

// judgeNew returns no obstacle for a request that gets a namespace. No message says whose a taken name is.
func (t *Tenant) judgeNew(in Input, request Request, p place, taken int) (time.Time, *object.Health) {
	refuse := func(reason, format string, args ...any) (time.Time, *object.Health) {
		return time.Time{}, new(object.Failed(reason, format, args...))
	}
	offer, ready := in.Config.Spec.SelfService, meta.FindStatusCondition(request.Status.Conditions, v1alpha1.ConditionReady)
	switch last := request.Status.ExpiresAt; {
	// Neither an edit nor a later limit brings back what has expired.
	case last != nil && isPast(last.Time, in.Now) && (p.live == nil || ready != nil && ready.Reason == v1alpha1.ReasonExpired):
		return last.Time, expired()
	case request.Deleting, !t.Home.Staying():
		return time.Time{}, new(object.Waiting("The request or its tenant is being deleted, or the operator was uninstalled"))
	case p.live != nil, tenancy.Declares(in.Config, p.name), in.Team.DeclaredElsewhere[p.name]:
		return refuse(v1alpha1.ReasonNameTaken, "The namespace %s exists or is reserved; ask under another name", p.name)
	case t.hasShortName(request.Name):
		return refuse(v1alpha1.ReasonNameTaken, "The tenant has a namespace with the short name %s; ask under another name", request.Name)
	case !validShortName(request.Name), len(validation.IsDNS1123Label(p.name)) > 0:
		return refuse(v1alpha1.ReasonNameInvalid, "metadata.name: must have at most %d characters, so that %s is a valid name for a namespace",
			validation.DNS1123LabelMaxLength-len(in.Config.DerivedNamespace("")), p.name)
	case p.claim.Verdict != tenancy.Create, in.Team.Trusted[p.name]:
		return refuse(v1alpha1.ReasonNameTaken, "The namespace %s exists or is reserved; ask under another name", p.name)
	case offer == nil:
		return refuse(v1alpha1.ReasonSelfServiceOff, "The tenant has no selfService")
	}
	deadline, refusal := deadlineOf(request, offer)
	switch cause := t.holdsRequests(in); {
	case refusal != nil:
		return time.Time{}, refusal
	case isPast(deadline, in.Now):
		return deadline, expired()
	case cause != "":
		return time.Time{}, new(object.Waiting("Waiting, since %s", cause))
	case taken >= int(offer.MaxNamespaces):
		return refuse(v1alpha1.ReasonLimitReached, "The tenant has all of its %d requested namespaces. This request is served once one of them is gone", offer.MaxNamespaces)
	default:
		return deadline, nil
	}
}

// hasShortName keeps a request from getting the labels of an entry whose namespace has a name of its own.
func (t *Tenant) hasShortName(short string) bool {
	return slices.ContainsFunc(t.Further, func(ns Namespace) bool { return ns.Short == short })
}

// holdsRequests says why no namespace is made for any request just now.
func (t *Tenant) holdsRequests(in Input) string {
	switch {
	case in.Config.Quarantined():
		return "the tenant is in quarantine"
	case in.Config.Paused():
		return "the tenant is paused"
	case in.Config.Spec.Frozen:
		return "the tenant is frozen"
	case homeUID(in) == "" || in.Team.Requests.CRD == "":
		return "the home namespace or the TenantNamespace CRD is being deleted"
	case !t.Home.Mode.WritesAll() || in.Unprotected || t.Budget != nil && t.Budget.Problem != nil:
		return "the tenant's spec has a fault that an admin must correct"
	default:
		return ""
	}
}
