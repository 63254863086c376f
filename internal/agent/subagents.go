package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/regular"
	"curator/internal/text"
)

// Subagent is a file that defines a subagent of Claude Code, and the skills that it loads by name.
type Subagent struct {
	File   string
	Skills []string
}

// SubagentFolders lists where the user's subagents are defined. withProjects adds every project that Claude Code
// has been started in, which takes longer.
func SubagentFolders(getenv func(string) string, withProjects bool) []string {
	own := Claude.Folder("", getenv)
	if !filepath.IsAbs(own) {
		return nil
	}
	folders := []string{filepath.Join(own, "agents")}
	if !withProjects {
		return folders
	}
	for _, file := range []string{own + ".json", filepath.Join(own, ".claude.json")} {
		// The file is also a record of use, and is reported as that if it cannot be read.
		data, _ := regular.ReadFile(file)
		for _, project := range gjson.Get(text.Decode(data), "projects.@keys").Array() {
			folders = append(folders, filepath.Join(project.Str, ".claude", "agents"))
		}
	}
	return folders
}

// ReadSubagents reads the subagents under a folder, which need not exist. With an error, some may be missing.
func ReadSubagents(folder string) ([]Subagent, error) {
	var found []Subagent
	var failed error
	note := func(err error) {
		if !regular.IsAbsent(err) {
			failed = errors.Join(failed, err)
		}
	}
	entries, err := os.ReadDir(folder)
	note(err)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".md") {
			data, err := regular.ReadFile(path)
			note(err)
			found = append(found, Subagent{path, listedSkills(text.Decode(data))})
		} else if !entry.Type().IsRegular() && !leadsBack(path) {
			inner, err := ReadSubagents(path)
			note(err)
			found = append(found, inner...)
		}
	}
	return found, failed
}

// leadsBack reports whether a path is a link to a folder that it has come through.
func leadsBack(path string) bool {
	target := regular.RealPath(path)
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if regular.RealPath(dir) == target {
			return true
		}
	}
	return false
}

// listedSkills reads "skills:" line by line, because the descriptions around it are often not valid YAML.
func listedSkills(content string) []string {
	rest, hasFrontmatter := strings.CutPrefix(strings.TrimSpace(content), "---")
	if !hasFrontmatter {
		return nil
	}
	front, _, _ := strings.Cut(rest, "\n---")
	var names []string
	inList := false
	for line := range strings.Lines(front) {
		if key, value, isKey := strings.Cut(line, ":"); isKey && !strings.ContainsAny(line[:1], " \t-#") {
			inList, line = strings.EqualFold(strings.TrimSpace(key), "skills"), value
		}
		if !inList {
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.FieldsFunc(line, func(r rune) bool {
			return strings.ContainsRune(" \t\r\n,[]\"'", r)
		})...)
	}
	return names
}
