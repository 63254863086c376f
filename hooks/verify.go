package hooks

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/repo"
)

// Violation is a change that a lock or a pin forbids.
type Violation struct {
	Commit string `json:"commit"`
	Skill  string `json:"skill"`
	// Problem completes "the commit …".
	Problem string `json:"problem"`
}

// A checkout runs git in a folder, or in the current one if it is "". Unlike gitstore it keeps git's environment:
// only that shows the index of "commit -a" and the objects of a push that is being received.
type checkout string

func (c checkout) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = string(c)
	cmd.Env = append(cmd.Environ(), "GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1")
	out, err := gitstore.Output(cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

// commit returns "" for a revision that names none.
func (c checkout) commit(ctx context.Context, revision string) string {
	id, _ := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return id
}

func (c checkout) paths(ctx context.Context, command string, args ...string) ([]string, error) {
	out, err := c.git(ctx, append([]string{command, "--name-only", "-z"}, args...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// changed lists the files that differ between two commits, or between old and the index if next is "".
func (c checkout) changed(ctx context.Context, old, next string) ([]string, error) {
	if next == "" {
		return c.paths(ctx, "diff-index", "--cached", "--relative", "--no-renames", old, "--")
	}
	return c.paths(ctx, "diff-tree", "-r", "--relative", "--no-renames", old, next, "--")
}

// violations judges changes to files by the locks and pins of the commit old.
func (c checkout) violations(ctx context.Context, old string, files []string) ([]Violation, error) {
	if len(files) == 0 {
		return nil, nil
	}
	marks, err := c.paths(ctx, "ls-tree", "-r", old, "--", layout.MarksDir)
	var found []Violation
	for _, file := range marks {
		skill, mark, _ := layout.ParseMark(file)
		if mark == layout.Pinned && slices.Contains(files, file) {
			found = append(found, Violation{Skill: skill, Problem: "drops the pin on " + skill})
		}
		if mark != layout.Locked {
			continue
		}
		if slices.Contains(files, file) {
			found = append(found, Violation{Skill: skill, Problem: "drops the lock on " + skill})
		}
		own, ownErr := c.touches(ctx, old, skill, files)
		err = errors.Join(err, ownErr)
		if own {
			found = append(found, Violation{Skill: skill, Problem: "changes the locked skill " + skill})
		}
	}
	return found, err
}

// touches reports whether any of the files is the skill's own, or a link on the way to it.
func (c checkout) touches(ctx context.Context, old, skill string, files []string) (bool, error) {
	isElsewhere := func(file string) bool { return !layout.Within(file, skill) && !layout.Within(skill, file) }
	files = slices.DeleteFunc(slices.Clone(files), isElsewhere)
	if len(files) == 0 {
		return false, nil
	}
	tracked, err := c.paths(ctx, "ls-tree", "-r", old, "--", skill)
	isSkill := func(dir string) bool { return slices.Contains(tracked, dir+"/"+skillmd.FileName) }
	return slices.ContainsFunc(files, func(file string) bool {
		dir := skill
		for name := range strings.SplitSeq(strings.TrimPrefix(path.Dir(file), skill+"/"), "/") {
			if layout.Hidden(name, isSkill(dir)) {
				break
			}
			dir += "/" + name
			if layout.Within(file, dir) && isSkill(dir) {
				return false
			}
		}
		return true
	}), err
}

// VerifyStaged refuses what an agent has staged in dir, if that passes a lock. An empty dir is the current folder.
func VerifyStaged(ctx context.Context, dir string, who agent.Caller) error {
	if !who.Agent {
		return nil
	}
	c := checkout(dir)
	if _, err := c.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return hint.Wrap(err, "run it in a clone of the library, or name one with --dir")
	}
	head := c.commit(ctx, "HEAD")
	if head == "" {
		return nil
	}
	found, err := c.between(ctx, head, "")
	return errors.Join(err, refuse(who.Sign, found, "git restore --staged PATH"))
}

func (c checkout) between(ctx context.Context, old, next string) ([]Violation, error) {
	files, err := c.changed(ctx, old, next)
	if err != nil {
		return nil, err
	}
	return c.violations(ctx, old, files)
}

// DefaultCheckout returns the folder to verify when no library is named: "", the current one, if git is calling
// or its repository has marks, and else the library.
func DefaultCheckout(ctx context.Context, r *repo.Repo, isCalledByGit bool) string {
	if isCalledByGit || !r.Exists() {
		return ""
	}
	marks, _ := checkout("").git(ctx, "ls-tree", "--full-tree", "HEAD", "--", layout.MarksDir)
	if marks != "" {
		return ""
	}
	return r.Dir
}

// Verify judges each commit of a range such as OLD..NEW, and returns how many there are.
// Who typed a commit cannot be seen afterwards, so only those that say "Curator-Actor: user" may pass a lock.
// dir may be bare, and "" is the current folder.
func Verify(ctx context.Context, dir, revisions string) (commits int, found []Violation, err error) {
	c := checkout(dir)
	args := []string{"--end-of-options", revisions}
	// A pre-receive hook gets zeros for a branch that is new or deleted.
	old, next, _ := strings.Cut(revisions, "..")
	isZero := func(id string) bool { return len(id) >= 40 && strings.Trim(id, "0") == "" }
	switch {
	case isZero(next):
		return 0, nil, nil
	case isZero(old):
		args = []string{"--not", "--all", "--not", "--end-of-options", next}
	}
	logArgs := []string{"log", "-z", "--reverse", "--no-show-signature", "--format=%H %P%n%B"}
	log, err := c.git(ctx, slices.Concat(logArgs, args, []string{"--"})...)
	if err != nil {
		return 0, nil, hint.Wrap(err, "give a range such as origin/main..HEAD; in CI, fetch the whole history")
	}
	for record := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == 0 }) {
		commits++
		line, message, _ := strings.Cut(record, "\n")
		ids := strings.Fields(line)
		if len(ids) < 2 || declaresUser(message) {
			continue
		}
		list, err := c.judge(ctx, ids[0], ids[1:])
		if err != nil {
			return commits, found, err
		}
		found = append(found, list...)
	}
	if base, tip := c.commit(ctx, old), c.commit(ctx, next); base != "" && tip != "" && len(found) == 0 {
		found, err = c.rewinds(ctx, base, tip)
	}
	return commits, found, err
}

func declaresUser(message string) bool {
	return strings.Contains(message, "Curator-Actor:") &&
		change.ParseHeader(gitstore.Commit{Message: message}).Actor == change.User
}

// judge compares a commit with its first parent. A merge may bring what another parent has under the same lock,
// or with the lock ended, since that side's commits are judged by themselves.
func (c checkout) judge(ctx context.Context, commit string, parents []string) ([]Violation, error) {
	found, err := c.between(ctx, parents[0], commit)
	for _, parent := range parents[1:] {
		own, ownErr := c.changed(ctx, parent, commit)
		base, _ := c.git(ctx, "merge-base", parents[0], parent)
		err = errors.Join(err, ownErr)
		found = slices.DeleteFunc(found, func(v Violation) bool {
			marks := []string{layout.Locked.File(v.Skill), layout.Pinned.File(v.Skill)}
			known, _ := c.paths(ctx, "ls-tree", append([]string{base, "--"}, marks...)...)
			concernsSkill := func(file string) bool {
				return layout.Within(file, v.Skill) || slices.Contains(marks, file)
			}
			return len(known) > 0 && !slices.ContainsFunc(own, concernsSkill)
		})
	}
	for i := range found {
		found[i].Commit = commit
	}
	return found, err
}

// rewinds judges a range that only goes back: a forced push that brings no commit can still undo a lock.
func (c checkout) rewinds(ctx context.Context, old, next string) ([]Violation, error) {
	if base, _ := c.git(ctx, "merge-base", old, next); base != next {
		return nil, nil
	}
	found, err := c.between(ctx, old, next)
	for i, v := range found {
		found[i].Commit, found[i].Problem = next, fmt.Sprintf("goes back in history, which %s", v.Problem)
	}
	return found, err
}
