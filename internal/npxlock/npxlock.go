// Package npxlock reads the lock files of "npx skills". They belong to that tool, so nothing here writes them.
package npxlock

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// The lock file of a project, and that of a user.
const (
	ProjectFile = "skills-lock.json"
	UserFile    = ".skill-lock.json"
)

// Entry is the record of one skill.
type Entry struct {
	// Name is the entry's key, and File the lock file that holds it.
	Name, File string `json:"-"`

	Source, SourceType, SourceURL, SourceBaseURL, Ref string
	// SkillPath is the skill's SKILL.md within the source, if the tool knew it.
	SkillPath                                      string
	SkillFolderHash, ComputedHash, WellKnownDigest string
	UpdatedAt                                      string
}

// Lock holds entries by the name of the skill's folder.
type Lock map[string]Entry

// Read reads one lock file. A missing file lists nothing.
func Read(file string) (Lock, error) {
	data, err := regular.ReadFile(file)
	if regular.IsAbsent(err) {
		return nil, nil
	}
	var parsed struct{ Skills map[string]Entry }
	if err == nil {
		err = json.Unmarshal([]byte(text.Decode(data)), &parsed)
	}
	if err != nil {
		return nil, hint.Errorf("repair the JSON: it says which skills npx skills installed, and runs leave those alone",
			"cannot read %s: %w", file, err)
	}
	lock := Lock{}
	for name, entry := range parsed.Skills {
		entry.Name, entry.File = name, file
		lock[folderOf(name)] = entry
	}
	return lock, nil
}

// folderOf spells a name as the tool does on disk.
func folderOf(name string) string {
	isOdd := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '_' }
	return strings.Trim(strings.Join(strings.FieldsFunc(strings.ToLower(name), isOdd), "-"), ".-")
}

// For returns the entries for the skills at the top of an agent's skills folder.
func For(dir string) (Lock, error) {
	root, files := lockFiles(dir)
	all := Lock{}
	for _, file := range files {
		lock, err := Read(file)
		if err != nil {
			return nil, err
		}
		for folder, entry := range lock {
			if !isNamesake(filepath.Join(dir, folder), filepath.Join(root, ".agents", "skills", folder)) {
				all[folder] = entry
			}
		}
	}
	return all, nil
}

// lockFiles returns the project or home that a skills folder serves, and its lock files.
func lockFiles(dir string) (root string, files []string) {
	parent := filepath.Dir(dir)
	root = filepath.Dir(parent)
	if !strings.HasPrefix(filepath.Base(parent), ".") {
		// A project may keep them in a plain skills folder.
		root = parent
	}
	home, _ := os.UserHomeDir()
	user := filepath.Join(root, ".agents", UserFile)
	if home != "" && servesUser(dir, root, home) {
		root, user = home, filepath.Join(home, ".agents", UserFile)
		if state := os.Getenv("XDG_STATE_HOME"); state != "" {
			return root, []string{filepath.Join(root, ProjectFile), user, filepath.Join(state, "skills", UserFile)}
		}
	}
	return root, []string{filepath.Join(root, ProjectFile), user}
}

func servesUser(dir, root, home string) bool {
	same := func(a, b string) bool { return a == b || regular.RealPath(a) == regular.RealPath(b) }
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME"} {
		if moved := os.Getenv(variable); moved != "" && same(moved, filepath.Dir(dir)) {
			return true
		}
	}
	return same(root, home) || same(dir, filepath.Join(home, ".agents", "skills"))
}

// isNamesake reports whether a skill only shares its name with the tool's own copy. A lock does not say which agents
// got a skill, and the tool may give each a copy, so the description decides.
func isNamesake(skill, toolCopy string) bool {
	if regular.RealPath(skill) == regular.RealPath(toolCopy) {
		return false
	}
	ours, err := regular.ReadFile(filepath.Join(skill, skillmd.FileName))
	theirs, theirErr := regular.ReadFile(filepath.Join(toolCopy, skillmd.FileName))
	return err == nil && theirErr == nil && skillmd.Parse(ours).Description != skillmd.Parse(theirs).Description
}

// Identify spells the entry's source as Hermes's lock.json would: a kind and an identifier.
func (e Entry) Identify() (kind, identifier string) {
	dir := path.Dir(strings.ReplaceAll(e.SkillPath, `\`, "/"))
	if dir == "." {
		dir = ""
	}
	switch e.SourceType {
	case "github", "":
		if !strings.Contains(e.Source, ":") {
			return "github", path.Join(e.Source, dir)
		}
		fallthrough
	case "git", "gitlab":
		return "git", strings.TrimSuffix(cmp.Or(e.SourceURL, e.Source)+"#"+dir, "#")
	case "local":
		folder := filepath.FromSlash(e.Source)
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(filepath.Dir(e.File), folder)
		}
		return "local", filepath.Join(folder, dir)
	case "well-known":
		site, _, _ := strings.Cut(cmp.Or(e.SourceBaseURL, e.SourceURL), "#")
		return "well-known", "well-known:" + site + "#" + e.Name
	}
	return e.SourceType, cmp.Or(e.SourceURL, e.Source)
}

// written is when the tool last wrote the skill. A project's lock does not say.
func (e Entry) written() time.Time {
	at, _ := time.Parse(time.RFC3339, e.UpdatedAt)
	return at
}
