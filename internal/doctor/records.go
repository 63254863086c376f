package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/text"
	"curator/repo"
)

func findDamagedUsage(_ context.Context, r *repo.Repo) []Finding {
	if info, err := os.Stat(r.Dir); err != nil || !info.IsDir() {
		return nil
	}
	_, err := hermes.ReadUsage(r.StateDir())
	if _, unreadable := regular.ReadFile(filepath.Join(r.StateDir(), hermes.UsageFile)); err != nil && unreadable != nil {
		return []Finding{{Message: err.Error(), next: hint.Say("make it a file that you can read and write")}}
	}
	if err == nil {
		return nil
	}
	return []Finding{{Message: err.Error(), Fix: func(ctx context.Context) (string, error) {
		return RepairUsage(ctx, r)
	}}}
}

// RepairUsage rebuilds a damaged usage file, and says what it did. That is "" if it did nothing.
// It works before it takes the write lock, because an interrupted landing cannot finish while the file is damaged.
func RepairUsage(ctx context.Context, r *repo.Repo) (string, error) {
	v, err := r.View()
	if err != nil {
		return "", err
	}
	defer v.Close()
	var salvaged int
	var lost []string
	kept, err := hermes.RepairUsage(ctx, r.StateDir(), v.Now, func(s *hermes.Salvage) (edits []hermes.RecordEdit) {
		// Each write imports Hermes's pins, so only a later backup can know more than the marks.
		s.AddBackupFlags(r.Dir, v.Store.Commit(v.Store.Ref(repo.StateRef(v.Store))).Time)
		salvaged = len(s.Whole)
		// The new records go in with the salvage, so that a crash cannot leave a skill looking idle.
		for _, skill := range v.Library.Skills {
			if record, isWhole := s.Whole[skill.Name]; !isWhole || record.LastActivity().Before(skill.Memory.Recorded) {
				lost, edits = append(lost, skill.Path), append(edits, hermes.RecordEdit{Key: skill.Name})
			}
		}
		return append(edits, repo.MarkEdits(v)...)
	})
	if kept == "" {
		return "", err
	}
	done := fmt.Sprintf("kept the damaged file as %s, salvaged %s, and took pins and locks from the marks",
		filepath.Base(kept), text.Count(salvaged, "record"))
	if len(lost) > 0 {
		done += ". Idle clocks restart for " + text.List(lost, 5) +
			"; if you pinned one in Hermes lately, check it with: curator status"
	}
	isDeleted, deletedErr := r.IsDeleted()
	if err := cmp.Or(err, deletedErr); err != nil || isDeleted {
		return done, err
	}
	mode := repo.Normal
	if v.IsSetUp() {
		mode = repo.NoCommit
	}
	return done, r.Write(ctx, mode, func(tx *repo.Tx) error {
		for _, skill := range lost {
			tx.RestartClock(skill)
		}
		return nil
	})
}

// findObstacles reports what stops every write, and only a person can settle.
func findObstacles(_ context.Context, v *repo.View) []Finding {
	_, manifest := hermes.ReadManifest(v.Dir)
	_, suppressed := hermes.ReadSuppressed(v.StateDir())
	_, hub := hermes.ReadHubLock(v.StateDir())
	_, jobs := hermes.ReadJobs(v.Home)
	_, state := hermes.ReadRunState(v.StateDir())
	return Of(v.Obstacle(), manifest, suppressed, hub, jobs, state)
}

// disagreement is one way in which Hermes's records can say what the disk or a mark does not. The records give way.
type disagreement struct {
	fault, done string
	inArchive   bool
	applies     func(*repo.View, *library.Skill) bool
	mend        func(*repo.Tx, *library.Skill)
}

var disagreements = []disagreement{{
	fault: "live, but recorded as archived", done: "recorded as active, with the idle clock restarted",
	applies: func(v *repo.View, skill *library.Skill) bool {
		return v.Library.Usage[skill.Name].State == hermes.Archived || skill.Record.State == hermes.Archived
	},
	mend: func(tx *repo.Tx, skill *library.Skill) {
		for _, key := range skill.RecordKeys {
			tx.EditRecord(hermes.RecordEdit{Key: key, State: hermes.Active})
		}
		tx.RestartClock(skill.Path)
	},
}, {
	fault: "in the archive, but recorded as live", done: "recorded as archived", inArchive: true,
	applies: func(v *repo.View, skill *library.Skill) bool {
		// Records go by name, and one that a live skill reads is that skill's.
		isShared := func(live *library.Skill) bool { return slices.Contains(live.RecordKeys, skill.RecordKeys[0]) }
		isLive := len(skill.RecordKeys) > 0 && skill.Record.State != hermes.Archived
		return isLive && !slices.ContainsFunc(v.Library.Skills, isShared)
	},
	mend: func(tx *repo.Tx, skill *library.Skill) {
		tx.EditRecord(hermes.RecordEdit{Key: skill.RecordKeys[0], State: hermes.Archived})
	},
}, {
	fault:   "pinned or locked, but the record or the mark file says otherwise",
	done:    "put back; only curator unpin and curator unlock end a mark",
	applies: func(v *repo.View, skill *library.Skill) bool { return len(lostMarks(v, skill)) > 0 },
	mend: func(tx *repo.Tx, skill *library.Skill) {
		for _, mark := range lostMarks(tx.View, skill) {
			tx.MirrorMark(skill, mark, true)
		}
	},
}, {
	fault: "the record of use is gone", done: "restarted the idle clock",
	applies: func(v *repo.View, skill *library.Skill) bool {
		own := v.State.Skills[skill.Path]
		return len(skill.RecordKeys) == 0 && own.Revived.Before(own.Recorded)
	},
	mend: func(tx *repo.Tx, skill *library.Skill) { tx.RestartClock(skill.Path) },
}}

func (d disagreement) skills(v *repo.View) []*library.Skill {
	skills := v.Library.Skills
	if d.inArchive {
		skills = v.Library.Archived()
	}
	return slices.DeleteFunc(slices.Clone(skills), func(skill *library.Skill) bool { return !d.applies(v, skill) })
}

func lostMarks(v *repo.View, skill *library.Skill) []layout.Mark {
	return slices.DeleteFunc([]layout.Mark{layout.Pinned, layout.Locked}, func(mark layout.Mark) bool {
		return !v.Library.Marks[mark.File(skill.Path)] ||
			v.Library.IsMirrored(skill, mark) && v.Library.HasMarkFile(skill, mark)
	})
}

func (d disagreement) mendAll(tx *repo.Tx) error {
	for _, skill := range d.skills(tx.View) {
		d.mend(tx, skill)
	}
	return nil
}

func findDisagreements(_ context.Context, v *repo.View) (found []Finding) {
	if v.Library.Damage != nil || v.Repo.IsInterrupted() {
		return nil
	}
	for _, d := range disagreements {
		if paths := library.Paths(d.skills(v)); len(paths) > 0 {
			fix := fixWith(d.done, func(ctx context.Context) error { return v.Repo.Write(ctx, repo.Normal, d.mendAll) })
			found = append(found, Finding{Message: text.List(paths, 5) + ": " + d.fault, Fix: fix})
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
