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
	switch parent := filepath.Dir(dir); {
	case home != "" && regular.RealPath(dir) == regular.RealPath(filepath.Join(home, "skills")):
		return Location{Dir: filepath.Join(home, "skills"), Home: home, InHome: true}, nil
	case filepath.Base(dir) == "skills" && hermes.IsHome(parent):
		return Location{Dir: dir, Home: parent, InHome: true}, nil
	}
	if _, err := os.Stat(home); err != nil {
		home = configHome(getenv)
	}
	return Location{Dir: dir, Home: home}, nil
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
