package transitions

import (
	"cmp"
	"context"

	"curator/internal/change"
	"curator/internal/library"
	"curator/repo"
)

// write runs fn in a write, and returns the changes that fn made: those after the snapshot.
func write(ctx context.Context, r *repo.Repo, fn func(*repo.Tx) error) ([]change.Landed, error) {
	var made []change.Landed
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		before := len(tx.Applied)
		err := fn(tx)
		made = tx.Applied[before:]
		return err
	})
	if err != nil {
		return nil, err
	}
	return made, nil
}

// withSkills is write for some named skills. A typo does not even set the repository up.
func withSkills(ctx context.Context, r *repo.Repo, names []string,
	fn func(*repo.Tx, []*library.Skill) error,
) ([]change.Landed, error) {
	return withFound(ctx, r, func(lib *library.Library) ([]*library.Skill, error) { return lib.FindAll(names) }, fn)
}

type finder func(*library.Library) ([]*library.Skill, error)

func withFound(ctx context.Context, r *repo.Repo, find finder,
	fn func(*repo.Tx, []*library.Skill) error,
) ([]change.Landed, error) {
	if !r.Exists() {
		view, err := r.View()
		if err != nil {
			return nil, err
		}
		_, err = find(view.Library)
		if err := cmp.Or(view.Close(), view.Library.Damage, err); err != nil {
			return nil, err
		}
	}
	return write(ctx, r, func(tx *repo.Tx) error {
		skills, err := find(tx.Library)
		if err != nil {
			return err
		}
		return fn(tx, skills)
	})
}
