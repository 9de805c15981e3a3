package sleep

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

var week = []v1alpha1.Day{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"}

func mustParse(t *testing.T, zone string, windows ...v1alpha1.Window) Schedule {
	schedule, err := Parse(&v1alpha1.Sleep{TimeZone: zone, Awake: windows})
	require.NoError(t, err)
	return schedule
}

func moment(t *testing.T, text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	parsed, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return parsed
}

func TestAt(t *testing.T) {
	type windows = []v1alpha1.Window
	office := windows{{Days: week[1:6], From: "7:00", To: "20:00"}}
	for name, c := range map[string]struct {
		awake           windows
		now, wokenUntil string
		asleep          bool
		change          string
	}{
		"its first second":                 {office, "2027-01-04T07:00:00+01:00", "", false, "2027-01-04T20:00:00+01:00"},
		"its end":                          {office, "2027-01-04T20:00:00+01:00", "", true, "2027-01-05T07:00:00+01:00"},
		"a weekend that loses an hour":     {office, "2027-03-26T21:00:00+01:00", "", true, "2027-03-29T07:00:00+02:00"},
		"a wakeup":                         {office, "2027-01-04T22:00:00+01:00", "2027-01-04T22:30:00Z", false, "2027-01-04T23:30:00+01:00"},
		"a wakeup that has ended":          {office, "2027-01-04T22:00:00+01:00", "2027-01-04T21:00:00Z", true, "2027-01-05T07:00:00+01:00"},
		"a wakeup into the morning":        {office, "2027-01-05T05:00:00+01:00", "2027-01-05T06:00:00Z", false, "2027-01-05T20:00:00+01:00"},
		"across the week's end":            {windows{{Days: week[:1], From: "22:00", To: "02:00"}}, "2027-01-04T01:00:00+01:00", "", false, "2027-01-04T02:00:00+01:00"},
		"whole days join":                  {windows{{Days: week[1:6], From: "00:00", To: "24:00"}}, "2027-01-04T12:00:00+01:00", "", false, "2027-01-09T00:00:00+01:00"},
		"always awake":                     {windows{{From: "00:00", To: "24:00"}}, "2027-03-28T01:00:00Z", "", false, ""},
		"a beginning that is skipped":      {windows{{From: "02:30", To: "09:00"}}, "2027-03-28T01:00:00+01:00", "", true, "2027-03-28T03:00:00+02:00"},
		"a window that is skipped":         {windows{{From: "02:10", To: "02:40"}}, "2027-03-28T03:00:00+02:00", "", false, "2027-03-28T03:30:00+02:00"},
		"a beginning that comes twice":     {windows{{From: "02:30", To: "09:00"}}, "2027-10-31T01:00:00+02:00", "", true, "2027-10-31T02:30:00+02:00"},
		"an end that comes twice":          {windows{{From: "20:00", To: "02:30"}}, "2027-10-31T01:00:00+02:00", "", false, "2027-10-31T02:30:00+01:00"},
		"a week's only night is swallowed": {windows{{From: "03:00", To: "02:00"}, {Days: week[1:], From: "02:00", To: "03:00"}}, "2027-03-22T12:00:00+01:00", "", false, "2027-04-04T02:00:00+02:00"},
	} {
		asleep, change := mustParse(t, "Europe/Berlin", c.awake...).At(moment(t, c.now), moment(t, c.wokenUntil))
		require.Equal(t, c.asleep, asleep, name)
		require.Equal(t, moment(t, c.change).Format(time.RFC3339), change.Format(time.RFC3339), name)
	}
}

func TestParseNamesTheCause(t *testing.T) {
	_, err := Parse(&v1alpha1.Sleep{TimeZone: "Europe/Atlantis"})
	require.EqualError(t, err, "sleep.timeZone: unknown time zone Europe/Atlantis")
	_, err = Parse(&v1alpha1.Sleep{TimeZone: "UTC", Awake: []v1alpha1.Window{{From: "7:00", To: "07:00"}}})
	require.ErrorContains(t, err, "sleep.awake[0]")
	never, err := Parse(&v1alpha1.Sleep{Never: true, TimeZone: "UTC", Awake: []v1alpha1.Window{{From: "7:00", To: "7:01"}}})
	require.NoError(t, err)
	require.Zero(t, never)
}

// onTheClock reads the windows off a wall clock, which is all that a user means except near a change of the clocks.
func onTheClock(windows []v1alpha1.Window, local time.Time) bool {
	now := v1alpha1.TimeOfDay(local.Format("15:04"))
	return slices.ContainsFunc(windows, func(w v1alpha1.Window) bool {
		today, yesterday := slices.Contains(w.Days, week[local.Weekday()]), slices.Contains(w.Days, week[(local.Weekday()+6)%7])
		if w.From < w.To {
			return today && w.From <= now && now < w.To
		}
		return today && w.From <= now || yesterday && now < w.To
	})
}

func TestAnyScheduleFollowsTheWallClockThroughBothChangesOfSummerTime(t *testing.T) {
	// Among them are changes at midnight, by half an hour and by two hours, in the south, and none at all.
	zones := []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll", "Africa/Casablanca", "Asia/Kathmandu", "UTC"}
	const step = 15 * time.Minute
	random := rand.New(rand.NewPCG(1, 2))
	clock := func() v1alpha1.TimeOfDay {
		hour := []int{random.IntN(24), random.IntN(4), 23}[random.IntN(3)]
		return v1alpha1.TimeOfDay(fmt.Sprintf("%02d:%02d", hour, 15*random.IntN(4)))
	}
	nights := 0
	for round := range 200 {
		var windows []v1alpha1.Window
		for range 1 + random.IntN(3) {
			w := v1alpha1.Window{From: clock(), To: clock(), Days: []v1alpha1.Day{week[random.IntN(7)], week[6*random.IntN(2)], week[random.IntN(7)]}}
			if w.From == w.To || random.IntN(8) == 0 {
				w.To = "24:00"
			}
			windows = append(windows, w)
		}
		schedule := mustParse(t, zones[round%len(zones)], windows...)
		around := time.Date(2026+random.IntN(3), time.Month(1+6*(round/len(zones)%2)), 1, 0, 0, 0, 0, time.UTC).In(schedule.zone)
		if _, change := around.ZoneBounds(); !change.IsZero() && change.Year() < 2030 {
			around = change
		}
		wasAsleep, due := schedule.At(around.Add(-4*day), time.Time{})
		for now := around.Add(-4 * day); now.Before(around.Add(4 * day)); now = now.Add(step) {
			asleep, change := schedule.At(now, time.Time{})
			fail := func(why string) { t.Fatalf("%s: %v in %s at %s", why, windows, schedule.zone, now) }
			switch awake := onTheClock(windows, now); {
			case awake && asleep:
				fail("asleep in a window")
			case !awake && !asleep && now.Sub(around).Abs() > 2*time.Hour:
				fail("awake outside the windows")
			case (asleep != wasAsleep) != now.Equal(due):
				fail("it does not change just when it said")
			case asleep == wasAsleep && !change.Equal(due), !change.After(now):
				fail("the next change depends on when one asks")
			}
			if asleep && !wasAsleep {
				nights++
			}
			wasAsleep, due = asleep, change
		}
	}
	require.Greater(t, nights, 500)
}
