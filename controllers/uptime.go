package controllers

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"

	"github.com/zoperator/zoperator/internal/resolve"
)

// uptime remembers the namespaces that this manager has seen with a deadline ahead. To forget one can only put its deletion off.
type uptime struct {
	// since is the time of the first pass: a standby makes none.
	since func() time.Time
	ahead *lru.Cache
}

func newUptime() uptime { return uptime{since: sync.OnceValue(time.Now), ahead: lru.New(1 << 14)} }

func (u uptime) notice(ns resolve.Namespace) {
	// A deadline that was just moved may yet fail to be recorded.
	if ns.Live != nil && (ns.Previous.DeleteAfter.After(ns.Now) || ns.Previous.Request != nil && ns.Previous.Request.Deadline.After(ns.Now) ||
		!ns.Previous.Scheduled() && ns.Record.DeleteAfter.After(ns.Now)) {
		u.ahead.Add(ns.Live.UID, nil)
	}
}

func (u uptime) known() resolve.Uptime {
	return resolve.Uptime{Since: u.since(), SawAhead: func(uid types.UID) bool {
		_, seen := u.ahead.Get(uid)
		return seen
	}}
}
