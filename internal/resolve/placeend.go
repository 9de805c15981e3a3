package resolve

import (
	"cmp"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// placeEnd is what becomes of a further namespace whose entry or request has ended. The zero placeEnd is one that goes on.
type placeEnd struct {
	tenancy.Departure
	// dropped says that it gives no access, and due that it is to be deleted now.
	dropped, due bool
	// held says why it is not due, though its time has come.
	held string
	// worthALook says that it would be due if it proved unused.
	worthALook bool
}

// endOfEntry deletes only if the entry itself said Delete.
func (p place) endOfEntry(in Input, entry tenancy.Entry, profiles stack) placeEnd {
	if entry.DeletionPolicy != v1alpha1.DeletionPolicyDelete {
		return placeEnd{dropped: true}
	}
	period := entry.DeletionGracePeriod
	// The edit that dropped the entry may have changed the tenant's grace period too.
	if before, now := entry.TenantGracePeriod, profiles.withDeletion(&in.Config.Spec).DeletionGracePeriod; period == "" && before != now {
		period = longer(cmp.Or(before, v1alpha1.DefaultGracePeriod), cmp.Or(now, v1alpha1.DefaultGracePeriod))
	} else if period == "" {
		period = now
	}
	return p.afterPeriod(in, period, profiles)
}

// templatePeriod goes by the record once selfService is off.
func (p place) templatePeriod(config *v1alpha1.UserConfig, profiles stack) v1alpha1.Duration {
	if offer := config.Spec.SelfService; offer != nil {
		_, ofProfiles := profiles.upperDeletion()
		return cmp.Or(cmp.Or(offer.Template, &v1alpha1.NamespaceTemplate{}).DeletionGracePeriod, ofProfiles)
	}
	return p.record.Entry.DeletionGracePeriod
}

// endOfRequest takes a namespace with a deadline for disposable, unless the template has a grace period.
func (p place) endOfRequest(in Input, profiles stack) placeEnd {
	// Only a request that is seen to stand brings back what has begun its grace period.
	begun := p.record.Entry.Dropped && p.record.Scheduled()
	if ended := p.requestDeleted || isPast(p.accepted.Deadline, in.Now) || begun && !p.requestStands; !ended {
		return placeEnd{dropped: p.accepted.OverLimit}
	}
	end := p.afterPeriod(in, p.requestPeriod(in, profiles), profiles)
	if held := holdsDeletion(in, p, profiles); !begun && (held != "" || !end.Scheduled()) && !p.terminating() {
		return placeEnd{dropped: p.accepted.OverLimit, due: end.due, held: held}
	}
	end.dropped = begun || end.Scheduled()
	return end
}

// requestPeriod is empty for the default.
func (p place) requestPeriod(in Input, profiles stack) v1alpha1.Duration {
	if !p.accepted.Deadline.IsZero() {
		return cmp.Or(p.templatePeriod(in.Config, profiles), noGracePeriod)
	}
	return cmp.Or(p.templatePeriod(in.Config, profiles), profiles.withDeletion(&in.Config.Spec).DeletionGracePeriod)
}

// afterPeriod counts the grace period from when the end is first recorded. With none, there is no deadline to record.
func (p place) afterPeriod(in Input, declared v1alpha1.Duration, profiles stack) placeEnd {
	end := placeEnd{dropped: true}
	period, worthALook := gracePeriod(in, declared, p.live, p.record)
	length, err := period.Parse()
	// The record of a pause is not written, and a profile that was never applied may have a longer period.
	unsure := err != nil || in.Config.Paused() || in.Config.Quarantined() || undecodable(in.Config, profiles) != "" ||
		profiles.incomplete && (p.accepted == nil || p.accepted.Deadline.IsZero() || len(p.upperProfiles(in.Config)) > 0)
	switch {
	case p.record.Entry.Dropped && p.record.Scheduled():
		end.Departure = p.record.Departure
		if end.due = isPast(end.DeleteAfter, in.Now); end.due && holdsDeletion(in, p, profiles) == "" {
			end.Departure = in.Uptime.postpone(p.live, end.Departure, in.Now)
			end.due = end.Postponed == p.record.Postponed
		} else if end.due && awaitedBy(in, p.live) != "" {
			end.Postponed = tenancy.HeldPast
		}
	case unsure, in.Config.DeletionTimestamp != nil:
	case length == 0:
		end.due = true
	default:
		end.DeleteAfter, end.GracePeriod, end.worthALook = roundUp(in.Now.Add(length)), period, worthALook
	}
	if end.due = end.due && !p.terminating(); end.due {
		end.held = holdsDeletion(in, p, profiles)
		end.due = end.held == ""
	}
	return end
}

// holdsDeletion says why a dropped or requested namespace that is due must stay for now.
func holdsDeletion(in Input, p place, profiles stack) string {
	switch {
	case in.Config.Quarantined():
		return "the tenant is in quarantine"
	case in.Config.Paused():
		return "the tenant is paused"
	case undecodable(in.Config, profiles) != "":
		return "the spec cannot be read in full"
	case p.accepted != nil && in.Config.Spec.Frozen:
		return "the tenant is frozen"
	case p.accepted != nil && tenancy.Declares(in.Config, p.name):
		return "an entry of the tenant declares it"
	default:
		return awaitedBy(in, p.live)
	}
}

// postponeLifetime moves a deadline that passed with no manager running.
func (p *place) postponeLifetime(in Input) {
	accepted := *p.accepted
	if !isPast(accepted.Deadline, in.Now) || p.terminating() || p.record.Entry.Dropped || holdsDeletion(in, *p, p.profiles(in)) != "" {
		return
	}
	lifetime := cmp.Or(accepted.Lifetime, cmp.Or(in.Config.Spec.SelfService, &v1alpha1.SelfService{}).MaxLifetime)
	accepted.Deadline, accepted.Postponed = in.Uptime.postponed(p.live, accepted.Deadline, accepted.Postponed, lifetime, in.Now)
	p.accepted = &accepted
}
