package transitions

import (
	"testing"
	"time"

	"curator/internal/change"
)

func TestIdleSince(t *testing.T) {
	trailer := []change.Trailer{{Key: "Idle-Since", Value: "2020-01-02"}}
	for name, tt := range map[string]struct {
		header change.Header
		want   string
	}{
		"the trailer, whatever the words": {change.Header{Action: change.Archive, Reason: "Unused.", Extra: trailer}, "2020-01-02"},
		"format 1":                        {change.Header{Action: change.Archive, Reason: "Idle for 2550 days, since 2020-01-01."}, "2020-01-01"},
		"an archive by hand":              {change.Header{Action: change.Archive, Reason: "Idle for ages."}, "0001-01-01"},
		"another action":                  {change.Header{Action: change.Merge, Reason: "Idle for 9 days, since 2020-01-01."}, "0001-01-01"},
	} {
		if got := IdleSince(tt.header).Format(time.DateOnly); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}
