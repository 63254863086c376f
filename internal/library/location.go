package library

import (
	"os"
	"path/filepath"
	"strings"

	"curator/internal/hermes"
	"curator/internal/regular"
)

// Location says where a library and its settings are.
type Location struct {
	// Dir is the skills folder, as an absolute path.
	Dir string
	// Home holds the settings and Hermes's stores. It need not exist.
	Home string
	// InHome reports whether Dir is Home's own skills folder.
	InHome bool
	// Project is set if Dir holds a project's skills, and has no repository of its own.
	Project *Project
}

// Locate finds the library for the --dir and --profile flags, either of which may be "".
func Locate(dir, profile string, getenv func(string) string) (Location, error) {
	home, err := hermes.FindHome(profile, getenv)
	if dir == "" || err != nil && profile != "" {
		return Location{Dir: filepath.Join(home, "skills"), Home: home, InHome: true}, err
	}
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir), "~/"); ok {
		dir = filepath.Join(getenv("HOME"), rest)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return Location{}, err
	}
	var project *Project
	if !hasOwnRepository(dir) {
		project = ProjectAround(dir, home, getenv)
	}
	switch parent := filepath.Dir(dir); {
	case project != nil:
	case home != "" && regular.RealPath(dir) == regular.RealPath(filepath.Join(home, "skills")):
		return Location{Dir: filepath.Join(home, "skills"), Home: home, InHome: true}, nil
	case filepath.Base(dir) == "skills" && hermes.IsHome(parent):
		return Location{Dir: dir, Home: parent, InHome: true}, nil
	}
	if _, err := os.Stat(home); err != nil {
		home = configHome(getenv)
	}
	return Location{Dir: dir, Home: home, Project: project}, nil
}

// configHome holds the settings of a user who has no Hermes.
func configHome(getenv func(string) string) string {
	if base := getenv("XDG_CONFIG_HOME"); base != "" {
		return filepath.Join(base, "curator")
	}
	if base := getenv("APPDATA"); base != "" {
		return filepath.Join(base, "curator")
	}
	return filepath.Join(getenv("HOME"), ".config", "curator")
}

// Abs returns where a library path is on disk.
func (l Location) Abs(path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.Dir, path)
}
