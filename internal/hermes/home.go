// Package hermes reads and writes the files that Hermes Agent keeps, so that Hermes still reads them.
//
// Unlike Hermes, it never takes a damaged file for an empty one: that is how pins get lost.
package hermes

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/text"
)

// FindHome returns the home that Hermes would use for profile, which may be "".
// A named profile must exist; the default home need not.
func FindHome(profile string, getenv func(string) string) (string, error) {
	configured := getenv("HERMES_HOME")
	if configured != "" {
		var err error
		if configured, err = filepath.Abs(configured); err != nil {
			return "", err
		}
	}
	root, err := findRoot(configured, getenv)
	if err != nil {
		return "", err
	}
	if profile != "" {
		return profileHome(root, profile)
	}
	if Profile(configured) != "" {
		return configured, nil
	}
	activeFile := filepath.Join(root, "active_profile")
	active, _ := regular.ReadFile(activeFile)
	if name := strings.TrimSpace(text.Decode(active)); name != "" && name != "default" {
		home, err := profileHome(root, name)
		return home, hint.Wrap(err, "correct or delete "+activeFile+", or pass -p default")
	}
	if configured != "" {
		return configured, nil
	}
	return root, nil
}

// Profile returns the name of the profile whose home this is, or "" for a root.
func Profile(home string) string {
	if filepath.Base(filepath.Dir(home)) == "profiles" {
		return filepath.Base(home)
	}
	return ""
}

// SharedRoot returns the folder that all profiles share: the default home.
func SharedRoot(home string) string {
	if Profile(home) != "" {
		return filepath.Dir(filepath.Dir(home))
	}
	return home
}

// IsHome reports whether dir holds something that only a Hermes home has.
func IsHome(dir string) bool {
	if filepath.Base(dir) == ".hermes" {
		return true
	}
	for _, sign := range []string{"curator/skills.git", "state.db", "SOUL.md", "cron/jobs.json"} {
		if _, err := os.Stat(filepath.Join(dir, filepath.FromSlash(sign))); err == nil {
			return true
		}
	}
	return false
}

func findRoot(configured string, getenv func(string) string) (string, error) {
	usual := usualRoot(getenv)
	switch {
	case configured == "" && usual == "":
		return "", hint.Errorf("set HERMES_HOME, or pass --dir", "cannot find the Hermes home: HOME is not set")
	case configured == "", usual != "" && strings.HasPrefix(configured, usual+string(filepath.Separator)):
		return usual, nil
	case Profile(configured) != "":
		return filepath.Dir(filepath.Dir(configured)), nil
	}
	return configured, nil
}

func usualRoot(getenv func(string) string) string {
	base, name := getenv("HOME"), ".hermes"
	if runtime.GOOS == "windows" {
		base, name = getenv("LOCALAPPDATA"), "hermes"
	}
	if base == "" {
		return ""
	}
	return filepath.Join(base, name)
}

func profileHome(root, name string) (string, error) {
	name = strings.ToLower(name)
	if name == "default" {
		return root, nil
	}
	home := filepath.Join(root, "profiles", name)
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return "", hint.Errorf("a profile name has only letters, digits, _ and -", "%q is not a profile name", name)
	}
	if info, err := os.Stat(home); err != nil || !info.IsDir() {
		return "", hint.Errorf("see the profiles with: hermes profile list",
			"no profile %q: %s does not exist", name, home)
	}
	return home, nil
}
