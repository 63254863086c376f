package transitions

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/history"
	"curator/repo"
)

// AcknowledgeRequest names drifted or missing skills.
type AcknowledgeRequest struct {
	Skills []string
	// All takes every one.
	All     bool
	Reason  string
	Sources history.Sources
}

// Acknowledge records that a person takes skills as they are, so that drift stops reporting them. It changes no file.
func Acknowledge(ctx context.Context, r *repo.Repo, req AcknowledgeRequest) ([]change.Landed, error) {
	if err := r.RequirePerson("acknowledge drift"); err != nil {
		return nil, err
	}
	return write(ctx, r, func(tx *repo.Tx) error {
		drifts, err := req.drifts(ctx, tx.View)
		var skills []string
		for _, drift := range drifts {
			if drift.NeedsAttention() && !slices.Contains(skills, drift.Path) {
				skills = append(skills, drift.Path)
			}
		}
		if err != nil || len(skills) == 0 {
			return err
		}
		// A snapshot leaves the edits to a locked skill for a person to commit.
		tx.Record(change.Header{Action: change.Snapshot, Reason: req.Reason},
			slices.DeleteFunc(tx.Edits(), func(edit repo.Edit) bool {
				return edit.Staged || !slices.Contains(skills, edit.Skill)
			}))
		header := change.Header{
			Action: change.Acknowledge, Subject: change.Subject(change.Acknowledge, skills, ""),
			Skills: skills, Reason: req.Reason,
		}
		_, err = tx.Apply(change.Change{Header: header, Tree: tx.Tree}, 0)
		return err
	})
}

func (req AcknowledgeRequest) drifts(ctx context.Context, v *repo.View) ([]history.Drift, error) {
	if req.All {
		return history.Drifts(ctx, v, req.Sources)
	}
	drifts := make([]history.Drift, len(req.Skills))
	for i, name := range req.Skills {
		var err error
		if drifts[i], err = history.DriftOf(ctx, v, req.Sources, name); err != nil {
			return nil, err
		}
	}
	return drifts, nil
}
