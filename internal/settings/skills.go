package settings

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/regular"
)

// readSkills reads the "skills" section of Hermes's config.
func (s *Settings) readSkills(skills layers) error {
	if err := skills.fill(nil); err != nil {
		return err
	}
	dirs, err := skills.list("external_dirs")
	if err != nil {
		return err
	}
	created, err := skills.list("create_dir")
	if err != nil {
		return err
	}
	// Hermes loads what it creates there. Inside the library, that is the library's own.
	own := regular.RealPath(filepath.Join(s.sources.home, "skills")) + string(filepath.Separator)
	created = slices.DeleteFunc(created, func(dir string) bool {
		return strings.TrimSpace(dir) == "" || strings.HasPrefix(realDir(s.sources.expandPath(dir)), own)
	})
	s.ExternalDirs = s.sources.externalDirs(append(created, dirs...))
	s.Disabled, err = disabledSkills(skills)
	return err
}

// Getenv reads a variable as Hermes does: from the home's .env, and else from the environment.
func (s Settings) Getenv(name string) string { return s.sources.variable(name) }

// list reads one name or a list of them from the highest layer that has key.
func (l layers) list(key string) ([]string, error) {
	s, found := l.find(key)
	if !found {
		return nil, nil
	}
	var names []string
	// "hermes config set" stores a list as the text that was typed.
	if typed, isText := s.sub(key).get().(string); isText && json.Unmarshal([]byte(typed), &names) == nil {
		return names, nil
	}
	for _, item := range s.sub(key).items() {
		if item.get() == nil {
			continue
		}
		name, ok := scalar(item.get())
		if !ok {
			return nil, hint.Errorf("write it as a list, such as [one, two]", "%s must be a list of names", s.name(key))
		}
		names = append(names, name)
	}
	return names, nil
}

func disabledSkills(skills layers) (map[string][]string, error) {
	disabled := map[string][]string{}
	perPlatform := skills.sub("platform_disabled")
	if err := perPlatform.fill(nil); err != nil {
		return nil, err
	}
	for _, layer := range perPlatform {
		for _, platform := range layer.keys() {
			names, err := perPlatform.list(platform)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				disabled[name] = slices.Compact(slices.Sorted(slices.Values(append(disabled[name], platform))))
			}
		}
	}
	names, err := skills.list("disabled")
	for _, name := range names {
		disabled[name] = []string{everywhere}
	}
	return disabled, err
}

// externalDirs drops what Hermes drops: missing folders, repeats and the library itself.
func (src *sources) externalDirs(written []string) []string {
	var dirs []string
	for _, dir := range written {
		dir = realDir(src.expandPath(dir))
		if dir != "" && dir != realDir(filepath.Join(src.home, "skills")) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (src *sources) expandPath(path string) string {
	path = os.Expand(path, func(name string) string { return cmp.Or(src.variable(name), "$"+name) })
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = cmp.Or(src.getenv("HOME"), src.getenv("USERPROFILE")) + rest
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(src.home, path)
	}
	return path
}

// realDir returns "" unless path leads to a folder.
func realDir(path string) string {
	path, _ = filepath.Abs(path) // With an error it is "", which leads nowhere.
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return ""
	}
	return regular.RealPath(path)
}
