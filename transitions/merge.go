package transitions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/review"
	"curator/repo"
)

// MergeRequest names skills and their umbrella: a skill that exists, or the name or path of a new one.
type MergeRequest struct {
	Skills                        []string
	Into                          string
	Description, Overview, Reason string
}

// Merge copies skills whole into an umbrella and archives them, in one commit.
// If they differ only in their platforms it queues the merge for review, and says so in its error.
func Merge(ctx context.Context, r *repo.Repo, req MergeRequest) ([]change.Landed, error) {
	var waits error
	landed, err := withSkills(ctx, r, req.Skills, func(tx *repo.Tx, skills []*library.Skill) error {
		for _, skill := range skills {
			if err := skill.Check(library.AsExternal | library.AsUnreadable); err != nil {
				return err
			}
		}
		sources := library.Paths(skills)
		into, err := Umbrella(tx.Library, req.Into, sources)
		if err != nil {
			return err
		}
		intent := change.Intent{
			Action: change.Merge, Skills: sources, Into: into, Description: req.Description, Overview: req.Overview,
			Reason: req.Reason,
		}
		c, err := tx.Build(intent)
		if err == nil {
			_, err = tx.Apply(c, 0)
			return err
		}
		p, isQueued := proposeAcrossPlatforms(tx, intent)
		if !isQueued {
			return err
		}
		waits = hint.Run("see what changes, and decide, with:", "review", p.ID).Errorf(
			"%w, so the merge waits as proposal %s", err, p.ID)
		return review.Rebuild(ctx, tx)
	})
	return landed, cmp.Or(err, waits)
}

// proposeAcrossPlatforms queues a merge if only its skills' platforms were in the way. It replaces an earlier try.
func proposeAcrossPlatforms(tx *repo.Tx, intent change.Intent) (p change.Proposal, isQueued bool) {
	intent.JoinPlatforms = true
	c, err := tx.Build(intent)
	if err == nil {
		var tried change.Landed
		tried, err = tx.Fork().Apply(c, 0)
		p = change.Proposal{Intent: intent, Actor: tried.Actor, Session: tried.Session}
	}
	if err == nil {
		p, err = tx.Enqueue(p)
	}
	if err != nil {
		return p, false
	}
	tx.Queue = slices.DeleteFunc(tx.Queue, func(old change.Proposal) bool {
		return old.ID != p.ID && old.Actor == p.Actor && old.Into == p.Into && slices.Equal(old.Skills, p.Skills)
	})
	// A proposal cannot hold a skill that runs must leave alone.
	review.Prune(tx)
	_, err = review.Find(tx.Queue, p.ID)
	return p, err == nil
}

// Umbrella returns the path of the skill that name stands for, or else the path for a new one.
func Umbrella(lib *library.Library, name string, sources []string) (string, error) {
	skill, err := lib.Find(name)
	var unknown *library.UnknownError
	if errors.As(err, &unknown) {
		return change.UmbrellaPath(strings.TrimSuffix(name, "/"), sources)
	} else if err != nil {
		return "", err
	}
	return skill.Path, skill.Check(library.AsExternal | library.AsUnreadable)
}
