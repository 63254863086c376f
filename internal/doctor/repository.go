package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"curator/internal/gitstore"
	"curator/internal/text"
	"curator/repo"
)

func findGit(ctx context.Context, _ *repo.Repo) []Finding { return Of(gitstore.CheckVersion(ctx)) }

func refNames(updates []gitstore.RefUpdate) string {
	names := make([]string, len(updates))
	for i, update := range updates {
		names[i] = strings.TrimPrefix(update.Name, "refs/heads/")
	}
	return text.List(names, 5)
}

func mendRefs(r *repo.Repo, done string, updates []gitstore.RefUpdate) func(context.Context) (string, error) {
	return saying(done, func(ctx context.Context) error { return r.MendRefs(ctx, updates) })
}

func findLostRefs(_ context.Context, r *repo.Repo) []Finding {
	switch lost, hasFolder, err := r.LostBranches(); {
	case err != nil:
		return Of(err)
	case len(lost) > 0:
		return []Finding{{Message: r.GitDir() + " has lost the refs of " + refNames(lost), Fix: mendRefs(r, "took them from the reflog", lost)}}
	case !hasFolder:
		return []Finding{{Message: r.GitDir() + " has lost its refs/ folder, so git does not know it", Fix: mendRefs(r, "made the folder again", nil)}}
	}
	return nil
}

func findHistoryFaults(ctx context.Context, r *repo.Repo) []Finding {
	if lost, hasFolder, err := r.LostBranches(); err != nil || len(lost) > 0 || !hasFolder {
		return Of(err)
	}
	v, err := r.View()
	if errors.Is(err, repo.ErrDeleted) {
		return nil
	} else if err != nil {
		return Of(err)
	}
	defer v.Close()
	if !v.IsSetUp() || gitstore.CheckVersion(ctx) != nil {
		return nil
	}
	strays, err := v.CheckObjects(ctx)
	if err != nil || r.IsInterrupted() {
		// The commits of a landing that has begun are not lost.
		return Of(err)
	}
	var found []Finding
	if len(strays.Memory) > 0 {
		found = append(found, Finding{
			Message: r.GitDir() + " has lost " + refNames(strays.Memory),
			Fix:     mendRefs(r, "found their last commits among the objects", strays.Memory),
		})
	}
	for i, stray := range strays.History {
		done := fmt.Sprintf("kept them as %s; see them with: git log HEAD..%s", stray.Name, stray.New.Short())
		found = append(found, Finding{
			Message: "the commits up to " + stray.New.Short() + " are on no branch, as after hermes import, and git gc would drop them",
			Fix:     mendRefs(r, done, strays.History[i:i+1]),
		})
	}
	return found
}

func findDeleted(_ context.Context, r *repo.Repo) []Finding {
	if isDeleted, err := r.IsDeleted(); err != nil || !isDeleted {
		return Of(err)
	}
	return []Finding{{Message: r.Dir + " was deleted or emptied, but its history is safe", Fix: func(ctx context.Context) (string, error) {
		written, err := r.RebuildLibrary(ctx)
		if err != nil {
			return "", err
		}
		return "brought back " + text.Count(written, "file") + "; history never had those that git ignores, such as .env", nil
	}}}
}

func findPointerFault(_ context.Context, r *repo.Repo) []Finding {
	fault, done := r.PointerFault(), "pointed it at "+r.GitDir()
	if fault == "" {
		return nil
	}
	// A missing pointer is what keeps a snapshot from recording an emptied folder.
	if isDeleted, err := r.IsDeleted(); err != nil || isDeleted {
		return Of(err)
	}
	if !r.Exists() {
		done = "began a new history in " + r.GitDir()
	}
	return []Finding{{Message: fault, Fix: saying(done, r.MendPointer)}}
}

func findExposed(_ context.Context, r *repo.Repo) []Finding {
	if !r.IsExposed() {
		return nil
	}
	return []Finding{{
		Message: r.GitDir() + " is a folder, which hermes curator rollback would rewind or remove, and hermes backup leaves out",
		Fix: func(ctx context.Context) (string, error) {
			aside, err := r.MoveGitDir(ctx)
			if err != nil {
				return "", err
			}
			done := "the history is now in " + r.GitDir() + ", and git works in the library as before"
			if aside != "" {
				done += "; a second git directory is kept as " + aside
			}
			if r.Exists() {
				// The git hooks are found by their path.
				err = r.CatchUp(ctx)
			}
			return done, err
		},
	}}
}

func findInterrupted(_ context.Context, r *repo.Repo) []Finding {
	if r.IsInterrupted() {
		return []Finding{{Message: r.Interruption().Error(), Fix: saying("finished it, or dropped it if it had changed nothing yet", r.CatchUp)}}
	}
	return nil
}

// findRemains looks for what a killed git leaves: lock files, which stop writes, and a pack with no index.
func findRemains(_ context.Context, r *repo.Repo) []Finding {
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	fix := func(ctx context.Context) error { return r.ClearRemains(ctx, time.Minute) }
	var found []Finding
	for _, lock := range store.Locks() {
		if !lock.MayBeHeld() {
			message := lock.Path + " is in git's way, and no git seems to hold it"
			found = append(found, Finding{Message: message, Next: "if no git is running, delete it", Fix: saying("removed it", fix)})
		} else if time.Since(lock.Since) > time.Minute {
			message := lock.Path + " has been there for over a minute, and a git is running in the library"
			found = append(found, Finding{Message: message, Next: "let that git finish, or end it"})
		}
	}
	for _, pack := range store.OrphanPacks() {
		// The history check fails if anything in it is missed.
		found = append(found, Finding{Message: pack + " has no index", Advice: true, Fix: saying("indexed it", fix)})
	}
	return found
}
