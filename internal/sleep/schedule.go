// Package sleep decides when a namespace sleeps, and which of its pods. It is pure.
package sleep

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The manager's image has no files of time zones, and nor has every user of the CLI.

	"github.com/zoperator/zoperator/api/v1alpha1"
)

const day = 24 * time.Hour

// Schedule is a valid v1alpha1.Sleep. The zero Schedule is always awake.
type Schedule struct {
	zone    *time.Location
	windows []window
}

type window struct {
	days []v1alpha1.Day
	// from and to are what the clock shows, counted from the midnight before from.
	from, to time.Duration
}

// zones spares each pass the reading of a file. Only admins name zones.
var zones sync.Map

// Parse takes nil for a namespace that has no schedule.
func Parse(spec *v1alpha1.Sleep) (Schedule, error) {
	if !spec.Scheduled() {
		return Schedule{}, nil
	}
	zone, known := zones.Load(spec.TimeZone)
	if !known {
		loaded, err := time.LoadLocation(spec.TimeZone)
		if err != nil {
			return Schedule{}, fmt.Errorf("sleep.timeZone: %w", err)
		}
		zone, _ = zones.LoadOrStore(spec.TimeZone, loaded)
	}
	schedule := Schedule{zone: zone.(*time.Location)}
	for i, declared := range spec.Awake {
		w := window{declared.Days, sinceMidnight(declared.From), sinceMidnight(declared.To)}
		if w.from < 0 || w.to < 0 || w.from == w.to {
			return Schedule{}, fmt.Errorf("sleep.awake[%d]: from %q to %q is no window", i, declared.From, declared.To)
		}
		if w.to < w.from {
			w.to += day
		}
		schedule.windows = append(schedule.windows, w)
	}
	return schedule, nil
}

// sinceMidnight is negative for what is no time of day.
func sinceMidnight(clock v1alpha1.TimeOfDay) time.Duration {
	since, err := time.ParseDuration(strings.Replace(string(clock), ":", "h", 1) + "m")
	if err != nil || since > day {
		return -1
	}
	return since
}

// At says whether the namespace sleeps at that time, and when that changes, in the schedule's zone. That is zero if it never does.
// A wakeup keeps it awake until wokenUntil.
func (s Schedule) At(now, wokenUntil time.Time) (asleep bool, change time.Time) {
	if len(s.windows) == 0 {
		return false, time.Time{}
	}
	// Two weeks hold a night even if the change to summer time swallows the only one of a week.
	const daysAhead = 15
	horizon, awakeUntil := now.Add(daysAhead*day), now
	if wokenUntil.After(now) {
		awakeUntil = wokenUntil
	}
	for _, one := range s.spans(now, daysAhead+1) {
		switch {
		case one.from.After(awakeUntil) && awakeUntil.Equal(now):
			return true, one.from.In(s.zone)
		case !one.from.After(awakeUntil) && one.to.After(awakeUntil):
			awakeUntil = one.to
		}
	}
	if awakeUntil.After(horizon) {
		return false, time.Time{}
	}
	return false, awakeUntil.In(s.zone)
}

type span struct{ from, to time.Time }

// spans returns the windows that begin from two days before now, in the order of their beginnings.
func (s Schedule) spans(now time.Time, daysAhead int) (all []span) {
	year, month, today := now.In(s.zone).Date()
	for offset := -2; offset <= daysAhead; offset++ {
		midnight := time.Date(year, month, today+offset, 0, 0, 0, 0, time.UTC)
		weekday := v1alpha1.Day(midnight.Weekday().String()[:3])
		for _, w := range s.windows {
			if len(w.days) > 0 && !slices.Contains(w.days, weekday) {
				continue
			}
			from, _ := s.showing(midnight.Add(w.from))
			_, to := s.showing(midnight.Add(w.to))
			// The clock skips the whole window, which then comes right after the change.
			if !to.After(from) {
				to = from.Add(w.to - w.from)
			}
			all = append(all, span{from, to})
		}
	}
	slices.SortFunc(all, func(a, b span) int { return a.from.Compare(b.from) })
	return all
}

// showing returns the first and the last moment at which the zone's clocks show a time, which is given as if in UTC.
// For one that they skip, both are the moment of the change.
func (s Schedule) showing(clock time.Time) (first, last time.Time) {
	offsetAt := func(moment time.Time) time.Duration {
		_, seconds := moment.In(s.zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(clock.Add(-day)), offsetAt(clock.Add(day))
	first, last = clock.Add(-before), clock.Add(-after)
	switch shownBefore, shownAfter := offsetAt(first) == before, offsetAt(last) == after; {
	case shownBefore && shownAfter:
		return first, last
	case shownBefore:
		return first, first
	case shownAfter:
		return last, last
	default:
		change, _ := first.In(s.zone).ZoneBounds()
		return change, change
	}
}

// Describe words a schedule, such as "awake Mon,Tue 07:00-20:00 (Europe/Berlin)".
func Describe(spec *v1alpha1.Sleep) string {
	if !spec.Scheduled() {
		return "always awake"
	}
	windows := make([]string, len(spec.Awake))
	for i, w := range spec.Awake {
		days := make([]string, len(w.Days))
		for k, one := range w.Days {
			days[k] = string(one)
		}
		if len(days) == 0 {
			days = []string{"daily"}
		}
		windows[i] = fmt.Sprintf("%s %s-%s", strings.Join(days, ","), w.From, w.To)
		if sinceMidnight(w.To) < sinceMidnight(w.From) {
			windows[i] += " the next day"
		}
	}
	return fmt.Sprintf("awake %s (%s)", strings.Join(windows, " and "), spec.TimeZone)
}
