package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"curator/internal/hermes"
	"curator/internal/regular"
	"curator/internal/text"
	"curator/repo"
)

func findDamagedUsage(_ context.Context, r *repo.Repo) []Finding {
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return nil
	}
	_, err := hermes.ReadUsage(r.Dir)
	if _, unreadable := regular.ReadFile(r.Abs(hermes.UsageFile)); err != nil && unreadable != nil {
		return []Finding{{Message: err.Error(), Next: "make it a file that you can read and write"}}
	}
	if err == nil {
		return nil
	}
	return []Finding{{Message: err.Error(), Fix: func(ctx context.Context) (string, error) { return RepairUsage(ctx, r) }}}
}

// RepairUsage rebuilds a damaged usage file, and says what it did. That is "" if it did nothing.
func RepairUsage(ctx context.Context, r *repo.Repo) (string, error) {
	repair, err := r.RepairUsage(ctx)
	if repair.Kept == "" {
		return "", err
	}
	done := fmt.Sprintf("kept the damaged file as %s, salvaged %s, and took pins and locks from the marks",
		filepath.Base(repair.Kept), text.Count(repair.Salvaged, "record"))
	if len(repair.Lost) > 0 {
		done += fmt.Sprintf(". Idle clocks restart for %s; if you pinned one in Hermes lately, check it with: curator status", text.List(repair.Lost, 5))
	}
	return done, err
}

// findObstacles reports what stops every write, and only a person can settle.
func findObstacles(_ context.Context, v *repo.View) []Finding {
	_, manifest := hermes.ReadManifest(v.Dir)
	_, suppressed := hermes.ReadSuppressed(v.Dir)
	_, hub := hermes.ReadHubLock(v.Dir)
	_, jobs := hermes.ReadJobs(v.Home)
	_, state := hermes.ReadRunState(v.Dir)
	return Of(v.Obstacle(), manifest, suppressed, hub, jobs, state)
}

func findDisagreements(_ context.Context, v *repo.View) []Finding {
	if v.Library.Damage != nil || v.IsInterrupted() {
		return nil
	}
	d := v.Disagreements()
	var found []Finding
	for _, kind := range []struct {
		skills      []string
		fault, done string
	}{
		{d.Live, "live, but recorded as archived", "recorded as active, with the idle clock restarted"},
		{d.Archived, "in the archive, but recorded as live", "recorded as archived"},
		{d.Unmarked, "pinned or locked, but the record or the mark file says otherwise", "put back; only curator unpin and curator unlock end a mark"},
		{d.Forgotten, "the record of use is gone", "restarted the idle clock"},
	} {
		if len(kind.skills) > 0 {
			found = append(found, Finding{Message: text.List(kind.skills, 5) + ": " + kind.fault, Fix: saying(kind.done, v.MendRecords)})
		}
	}
	return found
}

func findSettingsWarnings(_ context.Context, r *repo.Repo) []Finding {
	var found []Finding
	for _, warning := range r.Settings.Warnings {
		found = append(found, Finding{Message: warning, Advice: true})
	}
	return found
}
