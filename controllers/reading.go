package controllers

import (
	"sync/atomic"
	"time"
)

// reading paces the reads of something that members can change at will. The zero reading is due.
type reading struct {
	// current is cleared by a watch.
	current             atomic.Bool
	lastAt, restedUntil time.Time
	// backoff grows while reads fail.
	backoff time.Duration
}

// due is zero while what was read is current.
func (r *reading) due() time.Time {
	if r.current.Load() {
		return time.Time{}
	}
	return r.restedUntil.Add(time.Nanosecond)
}

// do rests for at least that long afterwards, unless read asks to go on.
func (r *reading) do(rest time.Duration, read func() (goOn bool, _ error)) error {
	r.current.Store(true)
	r.lastAt = time.Now()
	goOn, err := read()
	if r.backoff = min(max(2*r.backoff, rest), longestRetry); err == nil {
		r.backoff = 0
	}
	if goOn || err != nil {
		r.current.Store(false)
	}
	if !goOn {
		r.restAfter(r.lastAt, max(rest, r.backoff))
	}
	return err
}

// restAfter follows work that began at that time.
func (r *reading) restAfter(began time.Time, least time.Duration) {
	r.restedUntil = time.Now().Add(min(max(least, restFactor*time.Since(began)), longestRetry))
}
