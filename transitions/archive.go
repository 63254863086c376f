package transitions

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/library"
	"curator/repo"
)

// ArchiveRequest names the skills to archive.
type ArchiveRequest struct {
	Skills []string
	Reason string
	// Force archives a skill even if something loads it by name.
	Force bool
}

// Archive moves skills to the archive, one commit each. If one is refused, none moves.
func Archive(ctx context.Context, r *repo.Repo, req ArchiveRequest) ([]change.Landed, error) {
	var permit library.Protection
	if req.Force {
		permit = library.ByCron
	}
	return withSkills(ctx, r, req.Skills, func(tx *repo.Tx, skills []*library.Skill) error {
		for _, skill := range skills {
			intent := change.Intent{Action: change.Archive, Skills: []string{skill.Path}, Reason: req.Reason}
			if err := archive(tx, skill, intent, permit); err != nil {
				return err
			}
		}
		return nil
	})
}

func archive(tx *repo.Tx, skill *library.Skill, intent change.Intent, permit library.Protection) error {
	// These come first because git tracks no such skill, which would be a less useful complaint.
	if err := skill.Check(library.AsExternal | library.AsUnreadable); err != nil {
		return err
	}
	if skill.Private {
		return tx.Private.Archive(skill, intent.Reason, permit)
	}
	c, err := tx.Build(intent)
	if err == nil {
		_, err = tx.Apply(c, permit)
	}
	return err
}

// Idle lists the managed skills that have been idle for so many days and that nothing protects.
func Idle(v *repo.View, days int) []*library.Skill {
	var idle []*library.Skill
	for _, skill := range v.Library.Skills {
		if skill.IsManaged() && Exempt(skill, 0) == nil && idleDays(skill, v.Now) >= days {
			idle = append(idle, skill)
		}
	}
	needed := v.Library.Needed(library.Paths(idle))
	return slices.DeleteFunc(idle, func(skill *library.Skill) bool { return needed[skill.Path] != nil })
}

// Prune archives those of the given skills that are still [Idle]. One that cannot move is skipped with a warning.
func Prune(ctx context.Context, r *repo.Repo, paths []string, days int) ([]change.Landed, error) {
	agreed := map[string]bool{}
	for _, path := range paths {
		agreed[path] = true
	}
	return write(ctx, r, func(tx *repo.Tx) error {
		if err := tx.Library.UseUnknown; err != nil {
			return WaitForUse(err, len(paths))
		}
		for _, skill := range Idle(tx.View, days) {
			if !agreed[skill.Path] {
				continue
			}
			if err := archive(tx, skill, ArchiveIdle(skill, tx.Now), 0); err != nil {
				tx.Warn(err)
			}
		}
		return nil
	})
}
