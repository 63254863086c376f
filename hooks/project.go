package hooks

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"curator/guard/shell"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/project"
	"curator/repo"
)

// AnswerProject handles one of a project's git hooks for one of its libraries. An error refuses the commit.
// index is the one that git is committing from.
func AnswerProject(ctx context.Context, r *repo.Repo, name, index string) error {
	switch name {
	// Git skips the first for --no-verify, and in a merge, a revert or a pick. It never skips the second.
	case "pre-commit", "prepare-commit-msg":
		if !r.Caller.Agent || !r.Exists() {
			return nil
		}
		return checkProjectCommit(ctx, r, index)
	case "post-checkout", "post-commit", "post-merge", "post-rewrite":
		// Only the end of a rebase counts.
		if name == "post-rewrite" || !project.IsRebasing(r.Project) {
			if err := followProject(ctx, r); err != nil {
				r.Warn(err)
			}
		}
		return nil
	}
	return fmt.Errorf("curator has no git hook called %q", name)
}

func checkProjectCommit(ctx context.Context, r *repo.Repo, index string) error {
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	git := project.Open(ctx, r.Project, store)
	git.Index = index
	// Most commits are about the rest of the project, and no damage to curator's own files may stop those.
	if git.LeavesLibrary() {
		return nil
	}
	view, err := r.View()
	if err != nil {
		return err
	}
	defer view.Close()
	rules, err := r.ProjectRules(view.Store)
	rules.Displaced = view.Displaced
	git = project.Open(ctx, r.Project, view.Store)
	git.Index = index
	var found []Violation
	for _, problem := range git.StagedBreaches(rules) {
		found = append(found, Violation{Problem: problem})
	}
	undo := "git restore --staged " + r.Project.Path + ", or git reset --merge, or git rebase --abort"
	return cmp.Or(err, git.Err(), refuse(r.Caller.Sign, found, undo))
}

// followProject takes in what the project's git has brought, before the disk is compared with the baselines.
func (h *hook) followProject(ctx context.Context, byAgent bool) {
	if !h.ProjectMoved() {
		return
	}
	h.prepare()
	if !byAgent {
		defer func(caller agent.Caller) { h.Caller = caller }(h.Caller)
		h.Caller = agent.Caller{}
	}
	h.warn(followProject(ctx, h.Repo))
}

// followProject also tells the baselines of the files that no commit of curator's can show.
func followProject(ctx context.Context, r *repo.Repo) error {
	untracked, err := r.FollowProject(ctx)
	if err != nil || len(untracked) == 0 {
		return err
	}
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	return watch.Open(r.Location, store).Amend(ctx, func(b *watch.Baseline) error { return b.TakeFromDisk(untracked) })
}

// unstageInProject takes what a repair displaced out of the project's index, where the next commit would pick it up.
func (h *hook) unstageInProject(ctx context.Context, displaced []string) {
	if h.Project == nil {
		return
	}
	rules, err := h.ProjectRules(h.store)
	git := project.Open(ctx, h.Project, h.store)
	git.Unstage(rules, func(file string) bool {
		return layout.WithinAny(file, displaced)
	})
	h.warn(cmp.Or(err, git.Err()))
}

// sweepChanges reports whether a git command that rewrites the project's files would change a locked skill or its mark.
// Most leave it as it is, and a project's everyday commands must go on working.
func (h *hook) sweepChanges(ctx context.Context) func(shell.Sweep, library.Ref) bool {
	differing := map[shell.Sweep][]string{}
	return func(sweep shell.Sweep, skill library.Ref) bool {
		if _, isKnown := differing[sweep]; !isKnown {
			// What git cannot tell, such as a branch that the same command fetches, is left to the repair.
			git := project.Open(ctx, h.Project, h.store)
			files := git.Overwritten(sweep.From, sweep.Untracked, sweep.Ignored)
			if len(files) > 0 && sweep.Branch != "" {
				there := git.Overwritten(sweep.Branch, false, false)
				files = slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(there, file) })
			}
			differing[sweep] = files
		}
		return slices.ContainsFunc(differing[sweep], func(file string) bool {
			isCache := slices.ContainsFunc(strings.Split(file, "/"), layout.IsDisposable)
			return layout.Within(file, skill.Path) && !isCache || file == layout.Locked.File(skill.Path)
		})
	}
}

// protectedInProject lists what the locks depend on in the project's git directory.
func (h *hook) protectedInProject() []string {
	p := h.Project
	paths := []string{
		p.SharedDir(), filepath.Join(p.CommonDir, stubsDir),
		filepath.Join(p.CommonDir, "config"), filepath.Join(p.Top, ".git", "config"),
	}
	for name := range strings.FieldsSeq(projectHookNames) {
		if file := placeOf(p, name); isStub(file) {
			paths = append(paths, file)
		}
	}
	return paths
}
