package transitions

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/repo"
)

// MarkRequest puts a mark on skills, or takes it off.
type MarkRequest struct {
	Skills []string
	Mark   layout.Mark
	On     bool
	Reason string
}

func (req MarkRequest) find(lib *library.Library) ([]*library.Skill, error) {
	if req.On {
		return lib.FindAll(req.Skills)
	}
	return lib.FindMarked(req.Skills, req.Mark)
}

// SetMark commits a mark and mirrors it in Hermes's records. A skill that is already so gets no commit,
// but its record is made to agree.
func SetMark(ctx context.Context, r *repo.Repo, req MarkRequest) ([]change.Landed, error) {
	if !req.On {
		if err := r.RequirePerson("end a skill's " + string(req.Mark) + " mark"); err != nil {
			return nil, err
		}
	}
	return withFound(ctx, r, req.find, func(tx *repo.Tx, skills []*library.Skill) error {
		var paths []string
		for _, skill := range skills {
			if req.On && req.Mark != layout.Locked && !skill.IsLocal() {
				return hint.Run("runs never change it; to keep agents off it too, run:", "lock", skill.Path).Errorf(
					"%w, so it cannot be %s", skill.Check(library.AsExternal|library.AsBundled|library.AsHub), req.Mark)
			}
			switch {
			case tx.Private.OwnsMark(skill, req.Mark):
				tx.Private.SetMark(skill, req.Mark, req.On, req.Reason)
			case !tx.IsMarked(skill.Path, req.Mark, req.On):
				paths = append(paths, skill.Path)
			default:
				tx.MirrorMark(skill, req.Mark, req.On)
			}
		}
		// Skills are adopted by the hundred, where a pin or a lock is a decision about one.
		perCommit := 1
		if req.Mark == layout.Adopted {
			perCommit = max(len(paths), 1)
		}
		for batch := range slices.Chunk(paths, perCommit) {
			c := change.SetMark(tx.Tree, batch, req.Mark, req.On)
			c.Reason = req.Reason
			if _, err := tx.Apply(c, 0); err != nil {
				return err
			}
		}
		return nil
	})
}
