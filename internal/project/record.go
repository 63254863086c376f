package project

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/durable"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// The record is one empty file for each fact, so that the work trees can share it without a lock.
const (
	// endedDir holds the locks that a person has ended. A mark that an older branch still has does not renew them.
	endedDir = "ended"
	// agentCommitsDir holds the commits by which an agent got past the git hooks.
	agentCommitsDir = "agent-commits"
)

func lockFiles(p *library.Project, skill string) (holds, ended string) {
	mark := filepath.FromSlash(layout.Locked.File(skill))
	return filepath.Join(p.SharedDir(), mark), filepath.Join(p.SharedDir(), endedDir, mark)
}

// RecordLock makes a lock hold on every branch. Unless isNew, one that a person has ended stays so.
func RecordLock(p *library.Project, skill string, isNew bool) error {
	holds, ended := lockFiles(p, skill)
	if regular.Exists(holds) || !isNew && regular.Exists(ended) {
		return nil
	}
	return durable.WriteFile(holds, nil, 0o644)
}

// EndLock takes a lock out of the record.
func EndLock(p *library.Project, skill string) error {
	holds, ended := lockFiles(p, skill)
	if err := durable.WriteFile(ended, nil, 0o644); err != nil {
		return err
	}
	if err := os.Remove(holds); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, durable.SyncDir(filepath.Dir(holds)))
	}
	return nil
}

// RecordAgentCommit keeps a commit from passing for a person's.
func RecordAgentCommit(p *library.Project, commit string) error {
	return durable.WriteFile(filepath.Join(p.SharedDir(), agentCommitsDir, commit), nil, 0o644)
}

// TrustApproved ends the distrust of each commit whose protected changes a person has now made their own.
func (g *Git) TrustApproved(rules Rules) error {
	for _, name := range g.agentCommits() {
		ids := g.resolve(name+"^{commit}", name+"^")
		next := g.filesOf(ids[0])
		changes := slices.DeleteFunc(differing(g.filesOf(ids[1]), next), func(file string) bool {
			return rules.Protects(file, next[file].ID != "") == ""
		})
		differs := func(file string) bool { return !g.Holds(rules.Approved.File(file), next[file]) }
		if len(changes) > 0 && !slices.ContainsFunc(changes, differs) && g.err == nil {
			g.err = os.Remove(filepath.Join(g.SharedDir(), agentCommitsDir, name))
		}
	}
	return g.err
}

func (g *Git) agentCommits() (commits []string) {
	entries, err := os.ReadDir(filepath.Join(g.SharedDir(), agentCommitsDir))
	if !errors.Is(err, fs.ErrNotExist) {
		g.err = cmp.Or(g.err, err)
	}
	for _, entry := range entries {
		commits = append(commits, entry.Name())
	}
	return commits
}
