package hooks

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

// AnswerGit handles one of git's hooks, with its arguments and input. An error refuses what git is doing.
func AnswerGit(ctx context.Context, r *repo.Repo, name string, args []string, input io.Reader) error {
	const here = checkout("")
	switch name {
	case "pre-commit", "pre-merge-commit":
		// Until a landing ends the index is behind the branch, and a commit of it would undo half the change.
		if err := cmp.Or(r.Interruption(), refuseStaleReview(ctx, here)); err != nil {
			return err
		}
		if name == "pre-commit" {
			if err := refuseKeyFiles(ctx, here); err != nil {
				return err
			}
		}
		return VerifyStaged(ctx, "", r.Caller)
	case "reference-transaction":
		if !r.Caller.Agent {
			return nil
		}
		return checkUpdates(ctx, here, r, input)
	case "pre-push":
		return refuseDroppingHeld(ctx, here, r, input)
	case "prepare-commit-msg":
		if r.Caller.Agent && len(args) > 0 {
			addTrailers(ctx, here, r, args[0])
		}
	case "post-commit", "post-merge", "post-checkout":
		// In the middle of a rebase there is no live branch yet. The next write catches up.
		if _, detached := here.git(ctx, "symbolic-ref", "--quiet", "HEAD"); detached == nil {
			if err := r.CatchUp(ctx); err != nil {
				r.Warn(err)
			}
		}
	default:
		return fmt.Errorf("curator has no git hook called %q", name)
	}
	return nil
}

// refuseKeyFiles stops a key file that a rule such as "!.env" has let git add take.
// One added by force is a person's act.
func refuseKeyFiles(ctx context.Context, c checkout) error {
	added, err := c.git(ctx, "diff", "--cached", "--name-only", "--no-renames", "--diff-filter=A", "-z")
	for file := range strings.SplitSeq(added, "\x00") {
		if !layout.IsKeyFile(file) {
			continue
		}
		_, err := c.git(ctx, "--no-literal-pathspecs", "check-ignore", "--quiet", "--no-index", "./"+file)
		if err != nil {
			return hint.Errorf("unstage it with: git rm --cached "+text.ShellWord(file),
				"%s is a key file, and those are never tracked", file)
		}
	}
	return err
}

// refuseDroppingHeld stops the push of a branch that has merged a held change and left it out.
// To git, that undoes the change.
func refuseDroppingHeld(ctx context.Context, c checkout, r *repo.Repo, input io.Reader) error {
	if c.commit(ctx, repo.HeldRef) == "" {
		return nil
	}
	v, err := r.View()
	if err != nil {
		return err
	}
	defer v.Close()
	i := slices.IndexFunc(v.Queue, func(p change.Proposal) bool { return p.Hold != nil })
	for lines := bufio.NewScanner(input); i >= 0 && lines.Scan(); {
		update := strings.Fields(lines.Text())
		if len(update) != 4 || !strings.HasPrefix(update[2], "refs/heads/") {
			continue
		}
		if _, err := c.git(ctx, "merge-base", "--is-ancestor", repo.HeldRef+"^1", update[1]); err == nil {
			return hint.Run("push with:", "sync").Errorf(
				"the change to %s waits for review here, and this push would undo it for everyone",
				text.List(v.Queue[i].Skills, 3))
		}
	}
	return nil
}

// refuse returns the error for an agent whose commit has violations, or nil if there are none.
func refuse(sign string, found []Violation, undo string) error {
	if len(found) == 0 {
		return nil
	}
	problems := make([]string, len(found))
	for i, v := range found {
		problems[i] = v.Problem
	}
	return hint.Errorf("take the change back with: "+undo+", and describe it to the user",
		"an agent may not do this: it %s (%s)", text.List(problems, 5), sign)
}

// checkUpdates judges the branches that a transaction is about to move.
func checkUpdates(ctx context.Context, c checkout, r *repo.Repo, input io.Reader) error {
	for lines := bufio.NewScanner(input); lines.Scan(); {
		update := strings.Fields(lines.Text())
		if len(update) != 3 || !strings.HasPrefix(update[2], "refs/heads/") || strings.Trim(update[1], "0") == "" {
			continue // git gc shows up as a deletion of each branch
		}
		// Git often passes zeros for the old value.
		old, next := c.commit(ctx, update[2]), update[1]
		if old == "" || old == next {
			continue
		}
		found, err := c.between(ctx, old, next)
		if len(found) == 0 && c.waiting(ctx, next) < c.waiting(ctx, old) {
			found = append(found, Violation{Problem: "accepts a proposal"})
		}
		if err = errors.Join(err, refuse(r.Caller.Sign, found, "git reset --merge")); err != nil {
			return err
		}
	}
	return nil
}

// waiting counts the commits of the review branch that a commit does not have.
func (c checkout) waiting(ctx context.Context, commit string) int {
	out, _ := c.git(ctx, "rev-list", "--grep=^Curator-Id:", repo.ReviewBranch, "^"+commit, "--")
	return len(strings.Fields(out))
}

// refuseStaleReview stops a merge of a review branch that was built on an older commit. Git would merge it by
// guessing at renames, past curator's checks.
func refuseStaleReview(ctx context.Context, c checkout) error {
	review := c.commit(ctx, repo.ReviewBranch)
	// Git names the other side of a merge in the environment, and in MERGE_HEAD only once it has stopped.
	if review == "" || os.Getenv("GITHEAD_"+review) == "" && c.commit(ctx, "MERGE_HEAD") != review {
		return nil
	}
	if _, err := c.git(ctx, "merge-base", "--is-ancestor", "HEAD", review); err == nil {
		return nil
	}
	return hint.Run("run: git merge --abort, and then:", "accept", "--all").Errorf(
		"the curator branch is stale: the library has changed since it was built")
}

// addTrailers says in an agent's own commit that it is the agent's.
func addTrailers(ctx context.Context, c checkout, r *repo.Repo, messageFile string) {
	args := []string{"interpret-trailers", "--in-place", "--if-exists", "replace", "--trailer", "Curator-Actor: agent"}
	if session := text.Line(r.Caller.Session); session != "" {
		args = append(args, "--trailer", "Curator-Session: "+session)
	}
	if _, err := c.git(ctx, append(args, "--", messageFile)...); err != nil {
		r.Warn(err)
	}
}
