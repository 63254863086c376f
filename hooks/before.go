package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/setup"
	"curator/repo"
)

// callLimit is how long a call may go without its second hook before it counts as ended.
// Hermes and Claude Code end a foreground command after ten minutes.
const callLimit = 11 * time.Minute

// before judges a call, and opens a lease if it goes ahead. It starts a process only to repair the git hooks,
// or in a project.
func (h *hook) before(ctx context.Context) guard.Verdict {
	if h.call.Session != setup.ProbeSession && h.ProjectMoved() {
		h.followProject(ctx, slices.ContainsFunc(h.watch.Leases(), isOpenCall))
	}
	if !h.Exists() || h.call.Session == setup.ProbeSession {
		return h.judge(ctx, h.marks().With(layout.Locked))
	}
	unlock, err := h.watch.Lock(ctx)
	if err != nil {
		h.warn(err)
		return h.judge(ctx, h.marks().With(layout.Locked))
	}
	defer unlock()
	leases := h.watch.Leases()
	isQuiet := func() bool { return !slices.ContainsFunc(leases, isOpenCall) && !h.IsInterrupted() }
	baseline, err := h.watch.Baseline(isQuiet)
	h.warn(err)
	h.warn(h.watch.NoteHook())
	h.completeCall(leases)

	v := h.judge(ctx, lockedIn(baseline))
	if v.Refusal != nil {
		h.log(watch.Refused, v.Refusal.Skill)
		h.warn(h.watch.Note(watch.Settled, h.key, "refused"))
		return v
	}
	lease := watch.Lease{Session: h.call.Session, Task: h.call.Task, Dir: h.call.Dir}
	if v.Opaque {
		lease.Until = time.Now().UTC().Add(max(callLimit, v.Timeout+time.Minute))
	}
	if v.Opaque && len(baseline.Skills) > 0 && h.Prepare != nil {
		// The call may run git, and an earlier one may have turned the git hooks off.
		h.warn(h.Prepare(ctx, h.Repo))
	}
	if v.Opaque || h.namesLibrary(v) {
		h.warn(h.watch.Begin(h.key, h.call.ID != "", lease))
	}
	return v
}

func isOpenCall(lease watch.Lease) bool { return lease.Open() && lease.Edits == "" }

// completeCall fills in what a payload can leave out: the session of a nested call, and where the shell is.
func (h *hook) completeCall(leases []watch.Lease) {
	for _, lease := range leases {
		if h.call.Task != "" && lease.Task == h.call.Task {
			h.call.Session = cmp.Or(h.call.Session, lease.Session)
		}
	}
	if h.call.Agent().OmitsShellDir {
		h.call.Dir = cmp.Or(h.watch.Recall(watch.ShellDir, h.call.Session), h.call.Dir)
	}
	if h.call.Dir == "" {
		h.call.Dir, _ = os.Getwd()
	}
}

func lockedIn(baseline *watch.Baseline) []library.Ref {
	skills := make([]library.Ref, len(baseline.Skills))
	for i, skill := range baseline.Skills {
		skills[i] = library.Ref{Path: skill.Path, Name: skill.Name}
	}
	return skills
}

// marks reads the mark files on disk and on the live branch.
func (h *hook) marks() library.Marks {
	_, tip := h.store.Head()
	marks, _, err := h.ReadMarks(change.MarkFiles(h.store.TreeOf(tip)))
	h.warn(err)
	return marks
}

// flagged lists the skills with a mark if Hermes has flagged one that is not known. Only then is the library read.
func (h *hook) flagged(mark layout.Mark, known []library.Ref) []library.Ref {
	found, err := library.HasOtherFlags(h.StateDir(), mark, known)
	h.warn(err)
	if !found {
		return nil
	}
	h.prepare()
	view, err := h.View()
	if err != nil {
		h.warn(err)
		return nil
	}
	defer view.Close()
	return view.Library.Marked(mark)
}

func (h *hook) judge(ctx context.Context, locked []library.Ref) guard.Verdict {
	pinned := func() []library.Ref { return append(h.marks().With(layout.Pinned), h.flagged(layout.Pinned, nil)...) }
	rules := guard.Rules{
		Library: h.Dir, Locked: locked, Protected: h.protected(), Pinned: sync.OnceValue(pinned),
		MoreLocked: func() []library.Ref { return h.flagged(layout.Locked, locked) }, LinksTo: h.linksTo(),
	}
	if h.Project != nil && len(locked) > 0 {
		rules.Project = &guard.Project{Top: h.Project.Top, Changes: h.sweepChanges(ctx)}
		rules.Protected = append(rules.Protected, h.protectedInProject()...)
	}
	v := rules.Check(h.call)
	for _, dir := range h.otherLibraries(v.Writes) {
		marks, _, err := library.ReadMarks(dir, nil)
		h.warn(err)
		other := guard.Rules{
			Library: dir, Locked: marks.With(layout.Locked), Protected: []string{filepath.Join(dir, layout.MarksDir)},
			Pinned: func() []library.Ref { return marks.With(layout.Pinned) },
		}
		v.Refusal = cmp.Or(v.Refusal, other.Check(h.call).Refusal)
	}
	return v
}

// protected lists what locks depend on.
func (h *hook) protected() []string {
	paths := []string{
		h.Abs(layout.MarksDir), h.Abs(hermes.UsageFile), h.Abs(".git"), h.GitDir(),
		filepath.Join(h.Home, "settings.toml"), filepath.Join(h.Home, "settings.json"),
	}
	if program, err := os.Executable(); err == nil {
		paths = append(paths, program)
	}
	for _, a := range agent.All() {
		target := setup.Target{Agent: a, Location: h.Location, Getenv: os.Getenv}
		// One agent may configure another, as long as that one does not call us.
		if a.Sends(h.call.Event) || target.MentionsHook() {
			paths = append(paths, target.Files()...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

// otherLibraries finds the folders with marks that some paths lie in, such as another profile's skills.
func (h *hook) otherLibraries(paths []string) []string {
	var found []string
	seen := map[string]bool{}
	for _, dir := range paths {
		for ; !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if marks, err := os.Stat(filepath.Join(dir, layout.MarksDir)); err == nil {
				isServed := slices.ContainsFunc(h.served, func(r *repo.Repo) bool {
					own, _ := os.Stat(r.Abs(layout.MarksDir))
					return own != nil && os.SameFile(own, marks)
				})
				if !isServed {
					found = append(found, dir)
				}
			}
		}
	}
	return found
}

// canonical spells a tool's arguments the same way, whoever encoded them.
func canonical(input json.RawMessage) string {
	var value any
	_ = json.Unmarshal(input, &value) // ParseCall has seen that it is JSON.
	data, _ := json.Marshal(value)
	return string(data)
}
