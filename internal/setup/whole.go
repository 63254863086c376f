package setup

import (
	"context"
	"errors"
	"os"
	"slices"

	"curator/internal/agent"
	"curator/internal/links"
	"curator/internal/regular"
	"curator/repo"
)

// Request is one call of setup.
type Request struct {
	// Agent is nil for all that are installed. Only then are libraries shared.
	Agent *agent.Agent
	// Dir is "" for all the libraries that are found, or for the Agent's own.
	Dir     string
	Remove  bool
	NoShare bool
	// Program is the absolute path of curator.
	Program string
	// Open opens the library in a folder.
	Open func(dir string) (*repo.Repo, error)
}

// Whole is all that a [Request] would do.
type Whole struct {
	Hooks     []Hook
	Libraries []*Library

	finders *Plan
	request Request
	// keepsDefault is the library that commands chose before another joined, or nil.
	keepsDefault *repo.Repo
}

// Hook is the plan for one agent's configuration.
type Hook struct {
	Target
	*Plan
}

// Plan works out what a request would do. It writes nothing.
func (m Machine) Plan(req Request) (*Whole, error) {
	agents, dirs, err := m.scope(req)
	if err != nil {
		return nil, err
	}
	w := &Whole{request: req}
	// A library that joins must not make ambiguous the commands that worked before.
	chosen, _ := m.Choose("")
	joins := slices.ContainsFunc(dirs, func(dir string) bool { return !sameAs(chosen)(dir) })
	if joins && !req.Remove && !m.hasHermes() && len(m.Hooked(chosen)) > 0 {
		if w.keepsDefault, err = req.Open(chosen); err != nil {
			return nil, err
		}
	}
	for _, dir := range dirs {
		r, err := req.Open(dir)
		if err != nil {
			return nil, err
		}
		lib := &Library{Repo: r, isFirstUse: !req.Remove && !r.Exists()}
		if err := m.planLibrary(lib, req, agents); err != nil {
			return nil, err
		}
		w.Libraries = append(w.Libraries, lib)
	}
	served := map[*agent.Agent]Served{}
	for _, who := range m.possible() {
		target := m.target(who)
		served[who], target.Program = target.Served(), req.Program
		if !slices.Contains(agents, who) {
			continue
		}
		served[who] = m.toServe(who, w)
		target.want = served[who]
		plan, err := target.Serve(target.want)
		if err != nil {
			return nil, err
		}
		w.Hooks = append(w.Hooks, Hook{target, plan})
	}
	w.finders, err = m.planFinders(served, req.Program)
	for _, lib := range w.Libraries {
		w.finders.emptied = append(w.finders.emptied, lib.linkFolders...)
	}
	return w, err
}

// Edits lists the plans that change files.
func (w *Whole) Edits() (plans []*Plan) {
	for _, h := range w.Hooks {
		plans = append(plans, h.Plan)
	}
	return append(plans, w.finders)
}

// toServe lists the libraries that an agent's hook should serve afterwards.
func (m Machine) toServe(who *agent.Agent, w *Whole) Served {
	if w.request.Remove && w.request.Dir == "" {
		return Served{}
	}
	served := m.target(who).Served()
	for _, dir := range served.All() {
		if !regular.Exists(dir) && !sameAs(dir)(m.Hermes.Dir) || m.isAnotherProfiles(who, dir) {
			served = served.Without(dir)
		}
	}
	for _, lib := range w.Libraries {
		if w.request.Remove {
			served = served.Without(lib.Dir)
		} else if !m.isAnotherProfiles(who, lib.Dir) {
			served = served.With(lib.Dir, slices.Contains(lib.Readers, who))
		}
	}
	return served
}

// Empty reports whether there is nothing to do.
func (w *Whole) Empty() bool {
	return !slices.ContainsFunc(w.Edits(), func(p *Plan) bool { return !p.Empty() }) &&
		!slices.ContainsFunc(w.Libraries, func(lib *Library) bool {
			return lib.changesRecord || len(lib.Links.Make)+len(lib.Links.Remove) > 0 || lib.isFirstUse
		})
}

// Permit refuses an agent what only a person may do: all but a first setup.
func (w *Whole) Permit(caller agent.Caller) error {
	who := repo.Options{Caller: caller}
	if w.request.Remove {
		return who.RequirePerson("turn its hooks off")
	}
	if !w.Empty() && slices.ContainsFunc(w.Hooks, func(h Hook) bool { return h.MentionsHook() }) {
		return who.RequirePerson("change its hooks")
	}
	return nil
}

// Apply carries the plan out. Each step can be repeated, and no link is made before its library has a history.
func (w *Whole) Apply(ctx context.Context) error {
	if err := w.saveLibraries(ctx); err != nil {
		return err
	}
	var errs []error
	if r := w.keepsDefault; r != nil && r.Exists() {
		errs = append(errs, r.Share(ctx, func(record *links.Record) { record.Default = true }))
	}
	for _, h := range w.Hooks {
		if err := h.Apply(ctx); err != nil {
			return err
		}
	}
	for _, lib := range w.Libraries {
		if !lib.Exists() {
			continue
		}
		errs = append(errs, lib.Share(ctx, func(record *links.Record) {
			// The plan has shown these. What only came of another library's new links is still told.
			record.Shares, record.Skipped = lib.shares, lib.Links.Skipped
			record.Default = record.Default && (!w.request.Remove || w.request.Agent != nil)
		}))
	}
	// The finder goes last, and takes with it a folder that is left empty.
	errs = append(errs, w.finders.Apply(ctx))
	if len(w.Libraries) > 1 {
		// Git is told to ignore the links that one library has just put in another.
		errs = append(errs, w.saveLibraries(ctx))
	}
	return errors.Join(errs...)
}

// saveLibraries makes each library and its history if need be, and commits its edits.
func (w *Whole) saveLibraries(ctx context.Context) error {
	if w.request.Remove {
		return nil
	}
	for _, lib := range w.Libraries {
		if err := os.MkdirAll(lib.Dir, 0o755); err != nil {
			return err
		}
		if err := lib.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}
