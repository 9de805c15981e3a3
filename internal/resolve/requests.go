package resolve

import (
	"cmp"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// Requests are the TenantNamespaces of a home namespace. Members write them, so nothing in them is trusted.
type Requests struct {
	// Items has at least the request of each requested namespace, if that exists.
	Items []Request
	// CRD is the UID of their CRD, and empty if that is absent or on its way out.
	CRD types.UID
}

// Request is all that is read of a TenantNamespace.
type Request struct {
	Name       string
	UID        types.UID
	Generation int64
	Created    time.Time
	// Deleting says that only someone's finalizer keeps it.
	Deleting bool
	Lifetime v1alpha1.Duration
	Status   v1alpha1.TenantNamespaceStatus
}

// Answer is the verdict on one request.
type Answer struct {
	Request Request
	// Namespace is empty unless the request has one.
	Namespace string
	// Deadline is zero for a namespace that stays.
	Deadline time.Time
	// Obstacle says why the request, or its latest edit, is refused or has to wait. Without one, its namespace speaks for it.
	Obstacle *object.Health
}

// RequestQuotaKey is the key by which home's quota caps the requests.
const RequestQuotaKey = "count/" + v1alpha1.TenantNamespaceCRD

// requestQuota leaves room for as many refused and expired requests as accepted ones.
func requestQuota(offer *v1alpha1.SelfService) v1alpha1.Quota {
	return v1alpha1.Quota{RequestQuotaKey: v1alpha1.Quantity(strconv.Itoa(2 * int(offer.MaxNamespaces)))}
}

// followRequests pairs the requested places with their requests. It returns the other requests, and how many places are taken.
func (t *Tenant) followRequests(in Input, places []place) (waiting map[string]Request, taken int) {
	waiting = map[string]Request{}
	for _, request := range cmp.Or(in.Team.Requests, &Requests{}).Items {
		waiting[request.Name] = request
	}
	if in.Team.Requests != nil && t.Home.Staying() {
		limitRestored(in.Config.Spec.SelfService, places)
	}
	for i := range places {
		if p := &places[i]; p.accepted != nil {
			taken++
			if request, found := waiting[p.short]; in.Team.Requests != nil && t.Home.Staying() && p.answersRequest(in.Config) {
				t.follow(in, p, request, found)
				delete(waiting, p.short)
			} else if in.Team.Eventual {
				p.requestDeleted = p.listed.DeletionHeld != "" // A plan reads no request.
			}
		}
	}
	for _, listed := range in.Config.Status.Namespaces {
		// An earlier pass may be making it just now.
		_, busy := in.Team.Busy[listed.Namespace]
		if listed.Requested && in.Team.Namespaces[listed.Namespace] == nil && (busy || in.Team.Requests == nil && t.Home.Staying()) {
			t.Reservations, taken = append(t.Reservations, listed), taken+1
			delete(waiting, listed.Name)
		}
	}
	return waiting, taken
}

// limitRestored serves a requested namespace that comes back only if a place is free. If all come back together, none has lost its place.
func limitRestored(offer *v1alpha1.SelfService, places []place) {
	var back []*place
	served := 0
	for i := range places {
		switch p := &places[i]; {
		case p.accepted == nil:
		case p.accepted.OverLimit || p.claim.Verdict == tenancy.TakeBack && !p.listed.Requested:
			back = append(back, p)
		default:
			served++
		}
	}
	limited := offer != nil && served > 0
	for _, p := range back {
		p.accepted = new(*p.accepted)
		if p.accepted.OverLimit = limited && served >= int(offer.MaxNamespaces); !p.accepted.OverLimit {
			served++
		}
	}
}

// follow judges the request of a namespace that exists.
func (t *Tenant) follow(in Input, p *place, request Request, found bool) {
	accepted, home, crd := *p.accepted, homeUID(in), in.Team.Requests.CRD
	anchors := home != "" && crd != ""
	// A request also vanishes with its namespace or its CRD, and a restore may bring it later.
	undisturbed := anchors && accepted.Home == home && accepted.CRD == crd && cmp.Or(accepted.Namespace, p.live.UID) == p.live.UID
	if !found || request.Deleting {
		p.requestMissing, p.requestDeleted = !p.terminating(), undisturbed
		if found {
			t.Answers = append(t.Answers, Answer{Request: request, Obstacle: new(object.Waiting("The request is being deleted"))})
		}
		return
	}
	answer, goesOn := p.reread(in, request, &accepted, undisturbed)
	if !goesOn {
		p.requestDeleted, t.Answers = undisturbed, append(t.Answers, answer)
		return
	}
	if anchored := anchor(accepted, request, home, crd, p.live.UID); anchored != accepted && anchors && !p.terminating() && t.confirmed(in) {
		accepted = anchored
	}
	if answer.Deadline = accepted.Deadline; p.hasExpired(in, accepted.Deadline) {
		answer.Namespace, answer.Obstacle = "", expired()
	} else if accepted.OverLimit {
		answer.Obstacle = new(object.Failed(v1alpha1.ReasonLimitReached,
			"The namespace was restored after other requests had taken all places. It keeps its data, and gives access once one of theirs is gone"))
	}
	p.accepted, p.requestStands, t.Answers = &accepted, true, append(t.Answers, answer)
}

// reread takes a new lifetime into the acceptance. It reports false for a request of the same name that does not get the namespace.
func (p place) reread(in Input, request Request, accepted *tenancy.Acceptance, undisturbed bool) (_ Answer, goesOn bool) {
	answer, successor := Answer{Request: request, Namespace: p.name}, accepted.Request != request.UID
	// After a restore, a request keeps its namespace's deadline. One that undoes a deletion brings its own.
	switch anew := successor && undisturbed; {
	case successor && p.terminating(), anew && p.requestPeriod(in, p.profiles(in)) == noGracePeriod && !p.record.Scheduled():
		return Answer{Request: request, Obstacle: new(object.Waiting("Waiting for the former namespace %s to go", p.name))}, false
	case anew:
		if refusal := changeLifetime(in, request, accepted); refusal != nil {
			return Answer{Request: request, Obstacle: refusal}, false
		}
	case !successor && request.Lifetime != accepted.Lifetime && !p.terminating():
		if answer.Obstacle = changeLifetime(in, request, accepted); answer.Obstacle != nil && answer.Obstacle.Status == v1alpha1.Failure {
			answer.Obstacle.Message += ". The namespace keeps the lifetime that it had"
		}
	}
	return answer, true
}

func (p place) hasExpired(in Input, deadline time.Time) bool {
	return isPast(deadline, in.Now) && (p.terminating() || p.record.Scheduled() || holdsDeletion(in, p, p.profiles(in)) == "")
}

// anchor returns the acceptance with the UIDs that are there now.
func anchor(accepted tenancy.Acceptance, request Request, home, crd, namespace types.UID) tenancy.Acceptance {
	if accepted.Request != request.UID {
		accepted.Lifetime = request.Lifetime
	}
	// The first is added with the objects' UIDs, to save a write.
	if accepted.Namespace != "" {
		accepted.Namespace = namespace
	}
	accepted.Request, accepted.Home, accepted.CRD = request.UID, home, crd
	return accepted
}

// homeUID is empty unless home is the tenant's, and is staying.
func homeUID(in Input) types.UID {
	if !in.Claim.Held() || in.Namespace.DeletionTimestamp != nil {
		return ""
	}
	return in.Namespace.UID
}

func isPast(deadline, now time.Time) bool { return !deadline.IsZero() && !deadline.After(now) }

func expired() *object.Health {
	return new(object.Failed(v1alpha1.ReasonExpired, "Its lifetime is over. Delete this request, and create it again for a new namespace"))
}

// changeLifetime takes a lifetime that a new request could have, or one that ends no later, unless it has passed. It returns why it does not.
func changeLifetime(in Input, request Request, accepted *tenancy.Acceptance) *object.Health {
	offer := in.Config.Spec.SelfService
	deadline, refusal := deadlineOf(request, cmp.Or(offer, &v1alpha1.SelfService{}))
	sooner := !deadline.IsZero() && !EndsBefore(accepted.Deadline, deadline)
	acceptable := sooner || refusal == nil && (offer != nil || deadline.Equal(accepted.Deadline))
	switch {
	case isPast(deadline, in.Now):
		return new(object.Failed(v1alpha1.ReasonLifetimePassed,
			"spec.lifetime: counts from the request's creation, so it would have ended at %s. Choose a longer one, or delete the request", deadline.Format(time.RFC3339)))
	case undecodable(in.Config, stackOf(in.Config, in.Profiles, tenancy.Record{})) != "":
		return new(object.Waiting("The new lifetime waits, since the tenant's spec cannot be read"))
	case acceptable && in.Config.Quarantined():
		return new(object.Waiting("The new lifetime waits, since the tenant is in quarantine"))
	case acceptable && in.Config.Paused():
		return new(object.Waiting("The new lifetime waits, since the tenant is paused"))
	case acceptable:
		accepted.Lifetime, accepted.Deadline, accepted.Postponed = request.Lifetime, deadline, ""
		return nil
	case refusal == nil:
		return new(object.Failed(v1alpha1.ReasonSelfServiceOff, "spec.lifetime: cannot be lengthened, since the tenant has no selfService any more"))
	default:
		return refusal
	}
}

// deadlineOf also returns the deadline of a lifetime that is too long.
func deadlineOf(request Request, offer *v1alpha1.SelfService) (time.Time, *object.Health) {
	lifetime, err := cmp.Or(request.Lifetime, offer.MaxLifetime).Parse()
	if err != nil {
		return time.Time{}, new(object.Failed(v1alpha1.ReasonSpecInvalid, "spec.lifetime: is not a duration such as 48h or 7d"))
	}
	if lifetime == 0 {
		return time.Time{}, nil
	}
	deadline := request.Created.Add(lifetime).UTC().Truncate(time.Second)
	if longest, _ := offer.MaxLifetime.Parse(); offer.MaxLifetime != "" && lifetime > longest {
		return deadline, new(object.Failed(v1alpha1.ReasonLifetimeTooLong, "spec.lifetime: %s is above the tenant's maxLifetime of %s", request.Lifetime, offer.MaxLifetime))
	}
	return deadline, nil
}
