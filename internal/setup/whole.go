package setup

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/library"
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

// Library is the plan for one library.
type Library struct {
	*repo.Repo
	// Readers are the agents, among those being set up, that will load skills from it.
	Readers []*agent.Agent
	Links   *links.Plan

	shares        []links.Share
	changesRecord bool
	isFirstUse    bool
	// linkFolders are those of the shares that end.
	linkFolders []string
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

// scope lists the agents and the libraries that a request is about.
func (m Machine) scope(req Request) (agents []*agent.Agent, dirs []string, err error) {
	switch {
	case req.Agent != nil && req.Agent.OwnsHome && !m.hasHermes():
		return nil, nil, hint.Errorf("set HERMES_HOME", "there is no Hermes home at %s", m.Hermes.Home)
	case req.Agent != nil:
		agents = []*agent.Agent{req.Agent}
	case req.Remove:
		agents = m.possible()
	default:
		agents = m.Agents()
	}
	if len(agents) == 0 && !req.Remove {
		return nil, nil, hint.Run("install one, or name it:", "setup", "AGENT").
			Errorf("found no agent: curator knows %s", strings.Join(agent.Names(), ", "))
	}
	if req.Dir != "" {
		return agents, []string{req.Dir}, nil
	}
	if req.Agent != nil && !req.Remove {
		dir, err := m.libraryOf(req.Agent)
		return agents, []string{dir}, err
	}
	for _, f := range m.Libraries() {
		dirs = append(dirs, f.Dir)
	}
	if len(dirs) == 0 && !req.Remove {
		dirs = []string{m.mostRead(agents)}
	}
	return agents, dirs, nil
}

// libraryOf returns the agent's own library, or else the one that other commands would use.
func (m Machine) libraryOf(who *agent.Agent) (string, error) {
	own := who.SkillsFolder(m.Hermes.Home, m.Getenv)
	if who.OwnsHome || isLibrary(own) {
		return own, nil
	}
	if served := m.target(who).Served(); len(served.Read) > 0 && regular.Exists(served.Read[0]) {
		return served.Read[0], nil
	}
	entries, err := os.ReadDir(own)
	if err == nil && len(entries) == 0 || len(m.Libraries()) == 0 {
		return own, nil
	}
	return m.Choose("")
}

// mostRead returns the folder for a first library: the one that needs the fewest links.
func (m Machine) mostRead(agents []*agent.Agent) (best string) {
	most := 0
	for _, who := range agents {
		folder := who.SkillsFolder(m.Hermes.Home, m.Getenv)
		readers := slices.DeleteFunc(slices.Clone(agents), func(other *agent.Agent) bool { return !m.owns(other, folder) })
		if len(readers) > most {
			best, most = folder, len(readers)
		}
	}
	return best
}

// owns reports whether a folder is one that the agent reads by itself.
func (m Machine) owns(who *agent.Agent, dir string) bool {
	return slices.ContainsFunc(m.folders(who), sameAs(dir))
}

func (m Machine) isAnAgents(dir string) bool {
	return slices.ContainsFunc(m.possible(), func(who *agent.Agent) bool { return m.owns(who, dir) })
}

func (m Machine) planLibrary(lib *Library, req Request, agents []*agent.Agent) error {
	isNew := !regular.Exists(lib.Dir) && m.isAnAgents(lib.Dir) && !repo.IsGitDir(lib.GitDir())
	if err := lib.CheckFolder(); err != nil && !isNew && !req.Remove {
		return err
	}
	record, err := lib.Repo.Links()
	if err != nil {
		return err
	}
	// A folder that was only ever named for one agent, such as a project's, is not pressed on the others.
	isOffered := req.Dir != "" && lib.Project == nil
	mayShare := req.Agent == nil && !req.NoShare && (isOffered || len(record.Shares) > 0 || m.isAnAgents(lib.Dir))
	before := slices.Clone(record.Shares)
	for _, who := range agents {
		share := m.shareFor(who, lib)
		isOwn := share.Folders[0] == record.Library
		i := slices.IndexFunc(record.Shares, func(s links.Share) bool { return s.Agent == who.Name })
		switch {
		case req.Remove && i >= 0:
			lib.linkFolders = append(lib.linkFolders, record.Shares[i].Folders[0])
			record.Shares = slices.Delete(record.Shares, i, i+1)
		case req.Remove || !mayShare || isOwn || m.isAnotherProfiles(who, lib.Dir):
		case i >= 0:
			record.Shares[i] = share
		default:
			record.Shares = append(record.Shares, share)
		}
	}
	lib.shares = record.Shares
	lib.changesRecord = !slices.EqualFunc(before, record.Shares, func(a, b links.Share) bool {
		return a.Agent == b.Agent && slices.Equal(a.Folders, b.Folders)
	})
	if lib.Links, err = lib.PlanLinks(record, m.isAnAgentsSkill); err != nil || req.Remove {
		return err
	}
	for _, who := range agents {
		folders, served := m.shareFor(who, lib).Folders, m.target(who).Served()
		// A person who names the agent may know of a way by which it reads the library.
		isNamed := req.Agent != nil && (req.Dir != "" || !served.Has(lib.Dir))
		reads := slices.Contains(folders, record.Library) || record.SharesWith(who) || lib.Links.Reaches(folders)
		if (reads || isNamed || served.Reads(lib.Dir)) && !m.isAnotherProfiles(who, lib.Dir) {
			lib.Readers = append(lib.Readers, who)
		}
	}
	return nil
}

// isAnAgentsSkill stands in for the histories that a first setup has yet to make.
func (m Machine) isAnAgentsSkill(dir string) bool { return m.isAnAgents(filepath.Dir(dir)) }

func (m Machine) shareFor(who *agent.Agent, lib *Library) links.Share {
	folders := m.folders(who)
	if who.OwnsHome && lib.Home == m.Hermes.Home {
		folders = append(folders, lib.Settings.ExternalDirs...)
	}
	return links.NewShare(who, folders)
}

// isAnotherProfiles reports whether a library belongs to a Hermes other than this one. Each has its own locks.
func (m Machine) isAnotherProfiles(who *agent.Agent, dir string) bool {
	at, err := library.Locate(dir, "", m.Getenv)
	return who.OwnsHome && err == nil && at.InHome && !sameAs(dir)(m.Hermes.Dir)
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
	save := func() error {
		for _, lib := range w.Libraries {
			if w.request.Remove {
				continue
			}
			if err := os.MkdirAll(lib.Dir, 0o755); err != nil {
				return err
			}
			if err := lib.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil }); err != nil {
				return err
			}
		}
		return nil
	}
	if err := save(); err != nil {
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
		errs = append(errs, save())
	}
	return errors.Join(errs...)
}
