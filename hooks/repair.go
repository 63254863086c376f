package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/hooks/watch"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/repo"
)

const askTheUser = " Do not try another way." +
	" Describe the change that you wanted to the user, who can find it with: curator review"

// repair puts back the locked skills that differ from their baselines.
func (h *hook) repair(ctx context.Context) (notices []string) {
	// The first look needs no write lock, and nearly always finds nothing.
	changed := false
	h.eachChanged(ctx, func(*watch.Baseline, string) { changed = true })
	if !changed {
		return nil
	}
	h.Exclusively(ctx, 20*time.Second, func() {
		h.eachChanged(ctx, func(baseline *watch.Baseline, skill string) {
			unstaged, diffErr := h.store.Git(ctx, "diff", "--name-only", "-z", "--no-renames")
			displaced, err := baseline.Repair(skill, h.call.Session, h.call.Tool)
			if diffErr == nil {
				h.unstage(ctx, displaced.Paths, strings.Split(string(unstaged), "\x00"))
			}
			h.unstageInProject(ctx, displaced.Paths)
			h.log(watch.PutBack, skill)
			h.warn(err)
			outcome := "has been put back"
			if err != nil {
				outcome = "not all of it could be put back: " + err.Error()
			}
			notice := fmt.Sprintf("The user has locked the skill %q. It changed during this call, and %s.",
				skill, outcome)
			notices = append(notices, notice+askTheUser)
		})
	})
	return notices
}

// eachChanged visits the locked skills that have changed, except those open in a person's editor.
func (h *hook) eachChanged(ctx context.Context, visit func(*watch.Baseline, string)) {
	unlock, err := h.watch.Lock(ctx)
	h.warn(err)
	if err != nil {
		return
	}
	defer unlock()
	baseline, err := h.watch.Baseline(nil)
	h.warn(err)
	changed, err := baseline.Changed()
	h.warn(err)
	for _, skill := range changed {
		if !slices.ContainsFunc(h.watch.Leases(), func(l watch.Lease) bool { return l.Edits == skill && l.Open() }) {
			visit(baseline, skill)
		}
	}
}

// unstage takes the displaced content out of the index, where a person's next commit would pick it up.
// At the paths in unstaged, the index held something else, which stays.
func (h *hook) unstage(ctx context.Context, displaced, unstaged []string) {
	_, head := h.store.Head()
	tree := h.store.TreeOf(head)
	var files []gitstore.File
	for _, path := range displaced {
		inside := slices.Collect(tree.Files(path, nil))
		if len(inside) == 0 {
			inside = append(inside, tree.File(path))
		}
		for _, file := range inside {
			if gitstore.ValidPath(file.Path) && !slices.Contains(unstaged, file.Path) {
				files = append(files, file)
			}
		}
	}
	h.warn(h.store.UpdateIndex(ctx, files))
}

// proposeDisplaced turns what repairs took out into proposals.
// Call the functions that it returns once they have landed.
func (h *hook) proposeDisplaced(ctx context.Context, tx *repo.Tx) (cleanUps []func(), err error) {
	pending, _ := h.watch.Displaced()
	for _, d := range pending {
		var writes []change.Write
		// Git does not hold an external skill, so its files stay where the repair put them.
		if change.HasSkill(tx.Tree, d.Skill) {
			if writes, err = h.withoutIgnored(ctx, d.Writes()); err != nil {
				return nil, err
			}
		}
		cleanUps = append(cleanUps, func() { d.DeleteCopies(writes) })
		// Deleting a skill is no work to keep, and could not be accepted while it is locked.
		deletesSkill := slices.ContainsFunc(writes, func(w change.Write) bool {
			return w.Delete && w.Path == d.Skill+"/"+skillmd.FileName
		})
		kept := slices.DeleteFunc(slices.Clone(writes), func(w change.Write) bool {
			now := tx.Tree.File(w.Path)
			if w.Delete {
				return deletesSkill || !now.Exists()
			}
			return now.Mode == w.Mode && now.ID == gitstore.BlobID(w.Data)
		})
		p := change.Proposal{Session: d.Session, Tool: d.Tool, OverLock: true, Why: "the skill is locked"}
		if err := propose(tx, p, d.Skill, "It changed during a tool call, and was put back.", kept); err != nil {
			return nil, err
		}
	}
	return cleanUps, nil
}

// withoutIgnored keeps files such as .env out of git.
func (h *hook) withoutIgnored(ctx context.Context, writes []change.Write) ([]change.Write, error) {
	writes = slices.DeleteFunc(writes, func(w change.Write) bool { return !gitstore.ValidPath(w.Path) })
	var paths strings.Builder
	for _, w := range writes {
		paths.WriteString("./" + w.Path + "\x00")
	}
	cmd := gitstore.Command(ctx, "--no-literal-pathspecs", "--git-dir", h.GitDir(), "--work-tree", h.Dir,
		"check-ignore", "-z", "--stdin")
	cmd.Dir, cmd.Stdin = h.Dir, strings.NewReader(paths.String())
	out, err := gitstore.Output(cmd)
	switch code := gitstore.ExitCode(err); {
	case code > 1:
		h.warn(err) // A path behind a link, say. All the files then stay on disk.
		return nil, nil
	case code < 0 && err != nil:
		return nil, err
	}
	ignored := strings.Split(string(out), "\x00")
	return slices.DeleteFunc(writes, func(w change.Write) bool { return slices.Contains(ignored, "./"+w.Path) }), nil
}

// propose queues an agent's writes for a person to accept one by one. The same attempt is queued once.
func propose(tx *repo.Tx, p change.Proposal, skill, reason string, writes []change.Write) error {
	if len(writes) == 0 {
		return nil
	}
	p.Actor, p.Approval, p.NeverOutdated = change.Agent, change.OneByOne, true
	p.OverPin = tx.Library.Marks.Has(skill, layout.Pinned)
	p.Intent = change.Intent{Action: change.Edit, Skills: []string{skill}, Reason: reason, Writes: writes}
	p, err := tx.Enqueue(p)
	isTwin := func(other change.Proposal) bool { return other.IntentBlob == p.IntentBlob && other.ID != p.ID }
	if slices.ContainsFunc(tx.Queue, isTwin) {
		tx.Dequeue(p.ID)
	}
	return err
}
