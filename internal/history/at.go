package history

import (
	"context"
	"fmt"
	"strings"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/repo"
)

// Moment reads a date. A bare day means its end.
func Moment(when string) (time.Time, bool) {
	moment, isDate := hermes.ParseTime(when)
	if isDate && !strings.Contains(when, ":") && moment.Equal(moment.Truncate(24*time.Hour)) {
		moment = time.Date(moment.Year(), moment.Month(), moment.Day(), 23, 59, 59, 0, time.Local)
	}
	return moment, isDate
}

// At returns the commit that a change's id or a git revision names, or the last one by a [Moment].
func At(ctx context.Context, v *repo.View, when string) (gitstore.ID, error) {
	found, err := Find(ctx, v, when)
	moment, isDate := Moment(when)
	if err == nil || !isDate || v.Head.IsZero() {
		return found.Commit, err
	}
	commits, err := v.Log(ctx, nil, "--first-parent", "--max-count=1", fmt.Sprint("--min-age=", moment.Unix()))
	if err != nil {
		return gitstore.ID{}, err
	}
	if len(commits) == 0 {
		return gitstore.ID{}, hint.Run("see when it starts with:", "log").Errorf("the history starts after %s", when)
	}
	return commits[0].ID, nil
}
