package library

import (
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// projectsDir, in a project's git directory, holds a folder for each of its libraries.
const projectsDir = "curator-skills"

// Project is a library's place in a repository that is not curator's.
type Project struct {
	// Top is the work tree. GitDir is its git directory, and CommonDir the one that all work trees share.
	Top, GitDir, CommonDir string
	// Path leads from Top to the library, with slashes.
	Path string
}

// SharedDir holds what curator keeps for the library in all of the project's work trees.
func (p *Project) SharedDir() string {
	return filepath.Join(p.CommonDir, projectsDir, url.PathEscape(p.Path))
}

// HistoryDir is curator's git directory for this work tree. It outlasts "git worktree remove".
func (p *Project) HistoryDir() string {
	if p.GitDir == p.CommonDir {
		return filepath.Join(p.SharedDir(), "main.git")
	}
	return filepath.Join(p.SharedDir(), "worktree-"+filepath.Base(p.GitDir)+".git")
}

// Enclosing returns the nearest repository above a folder, or nil. The folder need not exist.
func Enclosing(dir string) *Project {
	dir = regular.Resolve(dir)
	p := repositoryAround(filepath.Dir(dir))
	if p != nil {
		rel, _ := filepath.Rel(p.Top, dir)
		p.Path = filepath.ToSlash(rel)
	}
	return p
}

func repositoryAround(dir string) *Project {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !regular.HasEntry(filepath.Join(dir, ".git")) {
			continue
		}
		gitDir := regular.RealPath(gitstore.DirOf(dir))
		if regular.Exists(filepath.Join(gitDir, "HEAD")) {
			return &Project{Top: dir, GitDir: gitDir, CommonDir: gitstore.Open(gitDir, dir).CommonDir()}
		}
	}
	return nil
}

// agentFolders lists where in a project the agents look for skills.
func agentFolders() (folders []string) {
	for _, a := range agent.All() {
		folders = append(append(folders, "."+a.Name+"/skills"), a.AlsoReads...)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// ProjectAround returns the project whose skills a folder holds, or nil. home is the Hermes home in use.
// The folder may still have a repository of its own: see [Location.Project].
func ProjectAround(dir, home string, getenv func(string) string) *Project {
	p := Enclosing(dir)
	if p == nil || regular.Exists(filepath.Join(p.GitDir, "curator")) {
		return nil // That repository is a library itself.
	}
	if regular.Exists(p.SharedDir()) {
		return p
	}
	resolved := regular.Resolve(dir)
	isAnAgents := slices.ContainsFunc(agentFolders(), func(folder string) bool {
		return strings.HasSuffix(filepath.ToSlash(dir), "/"+folder) ||
			strings.HasSuffix(filepath.ToSlash(resolved), "/"+folder)
	})
	// A repository of the whole home holds dotfiles, and seldom the folders that lie under it.
	if !isAnAgents || SamePath(p.Top, regular.Resolve(agent.UserHome(getenv))) || isUsedAsHome(filepath.Dir(dir)) {
		return nil
	}
	own := []string{filepath.Join(home, "skills")}
	for _, folder := range agentFolders() {
		own = append(own, filepath.Join(agent.UserHome(getenv), folder))
	}
	for _, a := range agent.All() {
		own = append(own, a.SkillsFolders(home, getenv)...)
	}
	if slices.ContainsFunc(own, func(folder string) bool { return SamePath(regular.Resolve(folder), resolved) }) {
		return nil
	}
	return p
}

// isUsedAsHome tells a Hermes home in a backup repository from a project's .hermes folder.
func isUsedAsHome(dir string) bool {
	signs := []string{"state.db", "SOUL.md", "cron", "config.yaml", "settings.toml", "settings.json"}
	return filepath.Base(dir) == ".hermes" &&
		slices.ContainsFunc(signs, func(sign string) bool { return regular.Exists(filepath.Join(dir, sign)) })
}

// ProjectLibraries lists the libraries of the repositories that a folder is in: those that curator has been used on in
// any work tree, and those whose marks came with a clone. It reads no more than a few folders, for a hook.
func ProjectLibraries(workDir string) (dirs []string) {
	for p := repositoryAround(regular.Resolve(workDir)); p != nil; p = repositoryAround(filepath.Dir(p.Top)) {
		dirs = append(dirs, p.libraries()...)
	}
	return dirs
}

// Submodules lists the folders of the submodules of the repository that a folder is in. It starts no process.
func Submodules(workDir string) (dirs []string) {
	p := repositoryAround(regular.Resolve(workDir))
	if p == nil {
		return nil
	}
	modules, _ := regular.ReadFile(filepath.Join(p.Top, ".gitmodules"))
	for line := range strings.Lines(string(modules)) {
		key, value, _ := strings.Cut(line, "=")
		if rel := strings.Trim(value, " \t\r\n\""); strings.TrimSpace(key) == "path" && filepath.IsLocal(rel) {
			dirs = append(dirs, filepath.Join(p.Top, rel))
		}
	}
	return dirs
}

func (p *Project) libraries() (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(p.CommonDir, projectsDir))
	for _, entry := range entries {
		if rel, err := url.PathUnescape(entry.Name()); err == nil && filepath.IsLocal(rel) {
			dirs = append(dirs, filepath.Join(p.Top, rel))
		}
	}
	for _, folder := range agentFolders() {
		dir := filepath.Join(p.Top, folder)
		isKnown := func(known string) bool { return known == regular.Resolve(dir) }
		if regular.Exists(filepath.Join(dir, layout.MarksDir)) && !slices.ContainsFunc(dirs, isKnown) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// KnownProject returns the project of a folder that curator has been used on as a project's skills, or nil.
func KnownProject(dir string) *Project {
	if p := Enclosing(dir); p != nil && regular.Exists(p.SharedDir()) && !hasOwnRepository(dir) {
		return p
	}
	return nil
}

func hasOwnRepository(dir string) bool {
	return regular.Exists(filepath.Join(gitstore.DirOf(dir), "HEAD"))
}

// StateDir holds .usage.json, .hub and the other records in Hermes's formats. A project's tree gets none of them.
func (l Location) StateDir() string {
	if l.Project == nil {
		return l.Dir
	}
	return filepath.Join(l.Project.HistoryDir(), "records")
}

// ReadMarks is [ReadMarks] with the locks that a project has on record.
func (l Location) ReadMarks(committed Marks) (marks Marks, folders []string, err error) {
	marks, folders, err = ReadMarks(l.Dir, committed)
	recorded, recordFolders, recordErr := l.RecordedLocks()
	maps.Copy(marks, recorded)
	return marks, append(folders, recordFolders...), errors.Join(err, recordErr)
}

// RecordedLocks returns the locks that hold on every branch of a project, as mark files, and the folders that it read.
func (l Location) RecordedLocks() (marks Marks, folders []string, err error) {
	if l.Project == nil {
		return nil, nil, nil
	}
	marks, folders, err = ReadMarks(l.Project.SharedDir(), nil)
	for i, folder := range folders {
		folders[i] = filepath.ToSlash(filepath.Join(l.Project.SharedDir(), folder))
	}
	return marks, folders, err
}
