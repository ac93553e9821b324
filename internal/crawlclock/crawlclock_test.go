package crawlclock

import (
	"testing"
	"time"
)

func TestExclude(t *testing.T) {
	const early = "robotstxt/CC-MAIN-20180116070444-20180116090444-00000.warc.gz"
	for _, c := range []struct {
		name, date string
		want       bool
	}{
		{early, "2010-08-23T12:00:00Z", true},
		{early, "2018-01-16T07:04:43Z", true},
		{early, "2018-01-16T07:04:44Z", false},
		{early, "2018-01-16T09:04:44Z", false},
		{early, "2018-01-16T09:04:45Z", true},
		{early + "/other.warc.gz", "2010-08-23T12:00:00Z", false},
		{"CC-MAIN-20191111191704-20191111214704-00000.warc.gz", "2010-08-23T12:00:00Z", false},
		{"CC-MAIN-20160823195808-00000-ip-10-153-172-175.ec2.internal.warc.gz", "2010-08-23T12:00:00Z", false},
	} {
		if hours := HoursOf(c.name); HoursOf("archive/1"+hours.InName()+".warc.gz") != hours {
			t.Errorf("%s: %q does not give the same hours", c.name, hours.InName())
		}
		date, _ := time.Parse(time.RFC3339, c.date)
		if got := HoursOf(c.name).Exclude(date); got != c.want {
			t.Errorf("%s at %s: got %t", c.name, c.date, got)
		}
	}
}
