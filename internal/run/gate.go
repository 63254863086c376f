package run

import (
	"context"
	"fmt"
	"time"

	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/text"
	"curator/repo"
)

// NotDue says why a scheduled run must not start now, or is "". The first call only starts the clock, unless dry.
func NotDue(ctx context.Context, r *repo.Repo, dry bool) (string, error) {
	now := r.Clock()
	state, err := hermes.ReadRunState(r.StateDir())
	next := state.LastRun.Add(hours(r.Settings.IntervalHours))
	switch {
	case err != nil:
		return "", err
	case !r.Settings.Enabled:
		return "curator is disabled", nil
	case state.Paused:
		return "curator is paused", nil
	case state.LastRun.IsZero():
		err = r.CheckFolder()
		if err == nil && !dry {
			err = hermes.EditRunState(r.StateDir(), func(state *hermes.RunState) { state.LastRun = now })
		}
		return fmt.Sprintf("the clock starts now, and the first run is due in %g hours", r.Settings.IntervalHours), err
	case now.Before(next):
		return "the next run is due at " + next.Local().Format("2006-01-02 15:04"), nil
	}
	active, err := stores.LastActivity(ctx, r.Home)
	if err == nil && now.Sub(active) < hours(r.Settings.MinIdleHours) {
		return "the agent was active " + text.Ago(active, now), nil
	}
	return "", err
}

func hours(n float64) time.Duration { return time.Duration(n * float64(time.Hour)) }
