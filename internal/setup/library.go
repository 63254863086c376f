package setup

import (
	"path/filepath"
	"slices"

	"curator/internal/agent"
	"curator/internal/library"
	"curator/internal/links"
	"curator/internal/regular"
	"curator/repo"
)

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
