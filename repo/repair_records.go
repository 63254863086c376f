package repo

import (
	"context"
	"slices"

	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// UsageRepair says what became of a damaged usage file.
type UsageRepair struct {
	// Kept is where the damaged bytes are, or "" if the file was sound.
	Kept string
	// Salvaged counts the whole records.
	Salvaged int
	// Lost are the live skills with no whole record. Their idle clocks have restarted.
	Lost []string
}

// RepairUsage rebuilds a damaged usage file. It does so before it takes the write lock,
// because an interrupted landing cannot finish while the file is damaged.
func (r *Repo) RepairUsage(ctx context.Context) (UsageRepair, error) {
	var repair UsageRepair
	v, err := r.View()
	if err != nil {
		return repair, err
	}
	defer v.Close()
	repair.Kept, err = hermes.RepairUsage(ctx, r.Dir, v.Now, func(s *hermes.Salvage) []hermes.RecordEdit {
		// Each write imports Hermes's pins, so only a later backup can know more than the marks.
		s.AddBackupFlags(r.Dir, v.Store.Commit(v.stateRef).Time)
		repair.Salvaged = len(s.Whole)
		// The new records go in with the salvage, so that a crash cannot leave a skill looking idle.
		tx := &Tx{View: v, Draft: v.Preview()}
		for _, skill := range v.Library.Skills {
			if record, isWhole := s.Whole[skill.Name]; !isWhole || record.LastActivity().Before(skill.Memory.Recorded) {
				repair.Lost = append(repair.Lost, skill.Path)
				tx.EditRecord(hermes.RecordEdit{Key: skill.Name})
			}
		}
		for _, skill := range v.Library.Skills {
			for _, mark := range []layout.Mark{layout.Pinned, layout.Locked, layout.Adopted} {
				if skill.Has(mark) {
					tx.MirrorMark(skill, mark, true)
				}
			}
		}
		return tx.records
	})
	if err != nil || repair.Kept == "" {
		return repair, err
	}
	if isDeleted, err := r.IsDeleted(); err != nil || isDeleted {
		return repair, err
	}
	mode := Normal
	if v.IsSetUp() {
		mode = catchingUp
	}
	return repair, r.Write(ctx, mode, func(tx *Tx) error {
		for _, skill := range repair.Lost {
			tx.restartClock(skill)
		}
		return nil
	})
}

// Disagreements are the skills, by path, of which Hermes's records say something that the disk or a mark does not.
type Disagreements struct {
	// Live are recorded as archived, and Archived as live.
	Live, Archived []string
	// Unmarked have a pin or a lock that their record, or their mark file, has lost.
	Unmarked []string
	// Forgotten had a record of use, and have none now.
	Forgotten []string
}

// Disagreements compares the records with the disk.
func (v *View) Disagreements() Disagreements {
	var d Disagreements
	for _, skill := range v.Library.Skills {
		if v.Library.Usage[skill.Name].State == hermes.Archived || skill.Record.State == hermes.Archived {
			d.Live = append(d.Live, skill.Path)
		}
		if len(v.lostMarks(skill)) > 0 {
			d.Unmarked = append(d.Unmarked, skill.Path)
		}
		if own := v.State.Skills[skill.Path]; len(skill.RecordKeys) == 0 && own.Revived.Before(own.Recorded) {
			d.Forgotten = append(d.Forgotten, skill.Path)
		}
	}
	for _, skill := range v.Library.Archived() {
		// Records go by name, and one that a live skill reads is that skill's.
		isShared := func(live *library.Skill) bool {
			return slices.Contains(live.RecordKeys, skill.RecordKeys[0])
		}
		if len(skill.RecordKeys) > 0 && skill.Record.State != hermes.Archived && !slices.ContainsFunc(v.Library.Skills, isShared) {
			d.Archived = append(d.Archived, skill.Path)
		}
	}
	return d
}

func (v *View) lostMarks(skill *library.Skill) []layout.Mark {
	return slices.DeleteFunc([]layout.Mark{layout.Pinned, layout.Locked}, func(mark layout.Mark) bool {
		return !v.Library.Marks[mark.File(skill.Path)] || v.Library.IsMirrored(skill, mark) && v.Library.HasMarkFile(skill, mark)
	})
}

// MendRecords ends the [Disagreements], always in favour of the disk and the marks.
func (r *Repo) MendRecords(ctx context.Context) error {
	return r.Write(ctx, Normal, func(tx *Tx) error {
		d := tx.Disagreements()
		for _, path := range d.Live {
			for _, key := range tx.Library.At(path).RecordKeys {
				tx.EditRecord(hermes.RecordEdit{Key: key, State: hermes.Active})
			}
		}
		for _, skill := range tx.Library.Archived() {
			if slices.Contains(d.Archived, skill.Path) {
				tx.EditRecord(hermes.RecordEdit{Key: skill.RecordKeys[0], State: hermes.Archived})
			}
		}
		for _, path := range d.Unmarked {
			for _, mark := range tx.lostMarks(tx.Library.At(path)) {
				tx.MirrorMark(tx.Library.At(path), mark, true)
			}
		}
		for _, path := range slices.Concat(d.Live, d.Forgotten) {
			tx.restartClock(path)
		}
		return nil
	})
}
