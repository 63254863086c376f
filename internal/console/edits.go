package console

import (
	"context"
	"os"
	"path"
	"time"

	"curator/internal/hermes"
	"curator/repo"
)

// handEdits says when each skill with an uncommitted edit was last edited.
func handEdits(ctx context.Context, v *repo.View) (map[string]time.Time, error) {
	if v == nil || v.Head.IsZero() {
		return nil, nil
	}
	edits, err := v.Uncommitted(ctx)
	times := map[string]time.Time{}
	for _, edit := range edits {
		// A deleted file leaves its time on the nearest folder that is still there.
		for name := edit.Path; name != "."; name = path.Dir(name) {
			if info, err := os.Lstat(v.Abs(name)); err == nil {
				times[edit.Skill] = hermes.Latest(times[edit.Skill], info.ModTime())
				break
			}
		}
	}
	return times, err
}

// lastModified is the time of the skill's newest file.
func (f skillFolder) lastModified() (last time.Time) {
	files, _ := f.list()
	for _, file := range files {
		if info, err := f.Lstat(file); err == nil {
			last = hermes.Latest(last, info.ModTime())
		}
	}
	return last
}
