package hooks

import (
	"context"
	"os"
	"path"
	"slices"
	"time"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/repo"
)

// backgroundGrace keeps the baseline from following the disk for a while after a call has left a job running.
// It is short because a person's save in that time is displaced too.
const backgroundGrace = 2 * time.Minute

// after repairs and records, and returns what the agent should be told.
func (h *hook) after(ctx context.Context) (notices []string) {
	if !h.Exists() {
		return nil
	}
	leases := h.watch.Leases()
	h.completeCall(leases)
	var lease watch.Lease
	i := slices.IndexFunc(leases, func(l watch.Lease) bool { return l.Is(h.key) })
	if i >= 0 {
		lease, h.call.Dir = leases[i], leases[i].Dir
	} else if h.call.Failed || h.watch.Recall(watch.Settled, h.key) != "" {
		return nil
	}
	v := guard.Rules{Library: h.Dir}.Check(h.call)
	// Without a lease, there is no telling what happened during the call.
	v.Opaque = !lease.Until.IsZero()
	if v.Opaque {
		h.AwaitProject()
		h.followProject(ctx, true)
		notices = append(h.repair(ctx), h.repairLinks(ctx)...)
		h.followShell(v)
	}
	if i >= 0 {
		lease.End()
	}
	if h.namesLibrary(v) {
		h.warn(h.watch.Note(watch.Settled, h.key, "recorded"))
	}

	c := callChanges{h, v, h.inLibrary(v.Writes), lease.Start}
	return slices.Concat(notices, c.commit(ctx), c.stubsBeside(ctx), h.afterArchiveRead(ctx, v.Reads))
}

// commit records what the call did, and returns what the agent should be told.
func (c callChanges) commit(ctx context.Context) []string {
	h := c.hook
	pending, _ := h.watch.Displaced()
	used := h.newlyUsed(c.verdict)
	if len(pending) == 0 && len(used) == 0 && c.recordInPlace(ctx) {
		return nil
	}
	h.prepare()
	var told []string
	var stubbed []result
	var proposed []func()
	err := h.Write(ctx, repo.Manual, func(tx *repo.Tx) (err error) {
		recordUse(tx, used)
		proposed, err = h.proposeDisplaced(ctx, tx)
		if err == nil {
			told, stubbed, err = c.record(tx)
		}
		return err
	})
	if err != nil {
		h.warn(err) // A later call proposes what was displaced, and the next snapshot takes the rest.
		return nil
	}
	for _, deleteCopies := range proposed {
		deleteCopies()
	}
	for _, skill := range used {
		h.warn(h.watch.Note(watch.Used, skill, today()))
	}
	for _, a := range h.settle(ctx, stubbed) {
		told = append(told, "The skill that you wrote has been taken back out. "+h.explain(a))
	}
	return told
}

// followShell remembers what a command leaves behind for later calls.
func (h *hook) followShell(v guard.Verdict) {
	if v.Background {
		h.warn(h.watch.Begin("background", true, watch.Lease{Until: time.Now().Add(backgroundGrace)}))
	}
	if h.call.Kind() != agent.PersistentShell || v.Background || v.Dir == h.call.Dir {
		return
	}
	// If the directory is unknown, the note is emptied. If it does not exist, cd failed.
	if _, err := os.Stat(v.Dir); err == nil || v.Dir == "" {
		h.warn(h.watch.Note(watch.ShellDir, h.call.Session, v.Dir))
	}
}

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// newlyUsed names the skills that the call loaded for the first time today.
func (h *hook) newlyUsed(v guard.Verdict) []string {
	if h.call.Agent().CountsUse {
		return nil
	}
	used := []string{v.Loads}
	for _, file := range h.inLibrary(v.Reads) {
		if path.Base(file) == skillmd.FileName {
			used = append(used, path.Dir(file))
		}
	}
	isOld := func(skill string) bool { return skill == "" || h.watch.Recall(watch.Used, skill) == today() }
	return slices.DeleteFunc(used, isOld)
}

func recordUse(tx *repo.Tx, used []string) {
	for _, skill := range tx.Library.Skills {
		ref := library.Ref{Path: skill.Path, Name: skill.Name}
		if slices.ContainsFunc(used, ref.IsCalled) {
			tx.NoteUse(skill.Path)
		}
	}
}
