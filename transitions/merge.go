package transitions

import (
	"context"
	"errors"
	"strings"

	"curator/internal/change"
	"curator/internal/library"
	"curator/repo"
)

// MergeRequest names skills and their umbrella: a skill that exists, or the name or path of a new one.
type MergeRequest struct {
	Skills                        []string
	Into                          string
	Description, Overview, Reason string
}

// Merge copies skills whole into an umbrella and archives them, in one commit.
func Merge(ctx context.Context, r *repo.Repo, req MergeRequest) ([]change.Landed, error) {
	return withSkills(ctx, r, req.Skills, func(tx *repo.Tx, skills []*library.Skill) error {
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
		c, err := tx.Build(change.Intent{
			Action: change.Merge, Skills: sources, Into: into, Description: req.Description, Overview: req.Overview,
			Reason: req.Reason,
		})
		if err == nil {
			_, err = tx.Apply(c, 0)
		}
		return err
	})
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
