// Package hooks makes locks hold against an agent, and records what else the agent changes.
//
// Before a tool call it refuses the writes that the guard can see. After one it
// puts back any locked skill that changed, keeps the attempt as a proposal, and
// commits the call's other changes. Its git hooks refuse an agent's commit to a
// locked skill. A fault of its own never stops a tool, or a person's commit.
//
// It is also the way back: an agent that asks for a skill which a run took away is given it, or told where it is.
package hooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/regular"
	"curator/internal/settings"
	"curator/repo"
)

// Reply is the answer to an agent's hook. The zero value lets the call pass in silence.
type Reply struct {
	// Refusal says why a call must not run.
	Refusal string
	// Notice tells the agent what was done after its call, or where a skill is.
	Notice string
}

// A hook is one run of an agent's hook.
type hook struct {
	*repo.Repo
	store *gitstore.Store
	watch *watch.Watch
	call  agent.Call
	// key is the same before and after a call.
	key string
	// served are all the libraries that this call is put to.
	served []*repo.Repo
	// read are those of them that the agent loads skills from.
	read []*repo.Repo
}

// answer handles a call for one of the libraries that are served.
func answer(ctx context.Context, r *repo.Repo, call agent.Call, served, read []*repo.Repo) Reply {
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	h := hook{Repo: r, store: store, watch: watch.Open(r.Location, store), call: call, key: keyOf(call), served: served}
	h.read = read
	if r.Project != nil && r.Exists() {
		h.warn(r.CheckFolder())
	}
	if !call.AtTool() {
		return Reply{Notice: strings.Join(h.between(ctx), "\n")}
	}
	if call.After() {
		return Reply{Notice: strings.Join(h.after(ctx), "\n")}
	}
	v := h.before(ctx)
	if v.Refusal != nil {
		return Reply{Refusal: v.Refusal.Error()}
	}
	// A restore takes the write lock, which must not be waited for under the watch's.
	refusal := h.wayBackBefore(ctx, h.asksOf(v.Wants))
	if refusal != "" {
		endLease(r, call)
		h.warn(h.watch.Note(watch.Settled, h.key, "refused"))
	}
	return Reply{Refusal: refusal}
}

func keyOf(call agent.Call) string {
	if call.ID == "" {
		return strings.Join([]string{call.Session, call.Task, call.Tool, canonical(call.Input)}, " ")
	}
	return call.Task + " " + call.ID
}

func watchOf(r *repo.Repo) *watch.Watch {
	return watch.Open(r.Location, gitstore.Open(r.GitDir(), r.Dir))
}

func (h *hook) warn(err error) {
	if err != nil {
		h.Warn(err)
	}
}

// prepare fills in what reading the whole library, or writing to it, needs.
func (h *hook) prepare() {
	s, err := settings.Load(h.Home, os.Getenv)
	if err != nil {
		h.warn(err)
		s = settings.Default()
	}
	h.Settings, h.Caller = s, agent.Caller{Agent: true, Session: h.call.Session, Sign: "this is its hook"}
}

// inLibrary returns the library paths among some absolute ones.
func (h *hook) inLibrary(paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	resolved, _ := filepath.EvalSymlinks(h.Dir)
	var inside []string
	for _, path := range paths {
		for _, dir := range slices.Compact([]string{h.Dir, resolved}) {
			if rel, ok := regular.Inside(dir, path); ok {
				inside = append(inside, rel)
			}
		}
	}
	return inside
}

// namesLibrary reports whether a call says that it changes something in the library.
func (h *hook) namesLibrary(v guard.Verdict) bool {
	return len(v.Skills) > 0 || len(h.inLibrary(v.Writes)) > 0
}

func (h *hook) log(outcome watch.Outcome, skill string) {
	h.warn(h.watch.Log(watch.Attempt{
		Outcome: outcome, Skill: skill, Tool: h.call.Tool, Session: h.call.Session, Call: h.call.ID,
	}))
}
