package schedule_test

import (
	"testing"
	"time"

	"github.com/function-maintenance/function-maintenance/internal/lib/schedule"
)

func FuzzParseWindows(f *testing.F) {
	for _, seed := range []string{
		"Mon-Thu 22:00-04:00", "1st,last Sun 2:00+1d6h Europe/Zurich; 10pm-24:00 UTC+2", "0 2 * * *",
		"2nd Tue+2d 02:00+1h", "Nov-Feb last day-3d 02:00+1h", "day 1-3,15th,last 02:00+1h", "Feb day 30 02:00+1h", "Feb 5th Mon 02:00+1h",
		"every 2w from 2027-01-03 02:00+1h", "every 3 days from 31 Dec 9999 02:00+31d", "sat:23:30-sun:00:30 Asia/Tokyo",
	} {
		f.Add(seed, uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, text string, unix uint32) {
		windows, err := schedule.ParseWindows(text, nil)
		if err != nil {
			return
		}
		c, now := schedule.Timetable{Windows: windows}, time.Unix(int64(unix), 0)
		next, found := c.Next(now)
		if !found {
			if next, found = c.NextAfterCurrent(now); next.Sub(now) <= schedule.Horizon {
				t.Fatalf("%q: no start is found after %v, but there is one at %v", text, now, next)
			}
		}
		if end, open := c.Open(next); !found || !open || next.Before(now) || !end.After(next) {
			t.Fatalf("%q: the next start after %v is %v, open until %v", text, now, next, end)
		}
	})
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"0", "1w2d", "1.5d", "1h 30min", "15250w", "3µs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := schedule.ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := schedule.ParseDuration(schedule.FormatDuration(d)); d < 0 || err != nil || again != d {
			t.Fatalf("%q is %v, and comes back as %v, %v", text, d, again, err)
		}
	})
}

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2027-01-05T22:00:00.5+01:00", "Sun, 05 Sep 27 08:00 UTC", "25/12/2027", "Jan 5, 2027 10pm Europe/Zurich"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := schedule.ParseUntil(text, nil)
		if err != nil || got.Year() < 1970 {
			return
		}
		if again, err := schedule.ParseTime(got.Format(time.RFC3339Nano), nil); err != nil || !again.Equal(got) {
			t.Fatalf("%q is %v, and comes back as %v, %v", text, got, again, err)
		}
	})
}
