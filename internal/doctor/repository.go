package doctor

import (
	"context"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
	"curator/repo"
)

func findGit(ctx context.Context, _ *repo.Repo) []Finding { return Of(gitstore.CheckVersion(ctx)) }

func findDeleted(_ context.Context, r *repo.Repo) []Finding {
	if isDeleted, err := r.IsDeleted(); err != nil || !isDeleted {
		return Of(err)
	}
	rebuild := func(ctx context.Context) (string, error) {
		written, err := r.Refill(ctx)
		if err != nil {
			return "", err
		}
		done := "brought back " + text.Count(written, "file") +
			"; history never had those that git ignores, such as .env"
		return done, r.Write(ctx, repo.NoCommit, func(tx *repo.Tx) error {
			// The records of use went with the folder.
			for _, skill := range tx.Library.Skills {
				if len(skill.RecordKeys) == 0 {
					tx.RestartClock(skill.Path)
				}
			}
			return nil
		})
	}
	return []Finding{{Message: r.Dir + " was deleted or emptied, but its history is safe", Fix: rebuild}}
}

func findInterrupted(_ context.Context, r *repo.Repo) []Finding {
	if r.IsInterrupted() {
		return []Finding{
			{
				Message: r.Interruption().Error(),
				Fix:     fixWith("finished it, or dropped it if it had changed nothing yet", r.CatchUp),
			},
		}
	}
	return nil
}

// findRemains looks for what a killed git leaves: lock files, which stop writes, and a pack with no index.
func findRemains(_ context.Context, r *repo.Repo) []Finding {
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	fix := func(ctx context.Context) error {
		return r.WithLock(ctx, time.Minute, func(*gitstore.Store) error { return nil })
	}
	var found []Finding
	for _, lock := range store.Locks() {
		if !lock.MayBeHeld() {
			message := lock.Path + " is in git's way, and no git seems to hold it"
			found = append(found, Finding{
				Message: message, next: hint.Say("if no git is running, delete it"), Fix: fixWith("removed it", fix),
			})
		} else if time.Since(lock.Since) > time.Minute {
			message := lock.Path + " has been there for over a minute, and a git is running in the library"
			found = append(found, Finding{Message: message, next: hint.Say("let that git finish, or end it")})
		}
	}
	for _, pack := range store.OrphanPacks() {
		// The history check fails if anything in it is missed.
		found = append(found, Finding{Message: pack + " has no index", Advice: true, Fix: fixWith("indexed it", fix)})
	}
	return found
}
