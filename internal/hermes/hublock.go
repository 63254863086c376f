package hermes

import (
	"path"
	"path/filepath"
	"strings"
)

// HubEntry is Hermes's record of an installed skill.
type HubEntry struct {
	Source      string `json:"source"`
	Identifier  string `json:"identifier"`
	TrustLevel  string `json:"trust_level"`
	ScanVerdict string `json:"scan_verdict"`
	ContentHash string `json:"content_hash"`
	// InstallPath is relative to the library, with slashes. It may be empty.
	InstallPath string `json:"install_path"`
}

// ReadHubLock returns the installed skills by hub name. A missing file lists none.
func ReadHubLock(library string) (map[string]HubEntry, error) {
	var lock struct {
		Installed map[string]HubEntry `json:"installed"`
	}
	const fix = "repair the JSON: it says which skills came from a hub, and a run must leave those alone"
	err := readJSON(filepath.Join(library, ".hub", "lock.json"), fix, &lock)
	for name, entry := range lock.Installed {
		if entry.InstallPath == "" {
			continue
		}
		if relative, err := filepath.Rel(library, entry.InstallPath); err == nil && filepath.IsAbs(entry.InstallPath) {
			entry.InstallPath = relative
		}
		entry.InstallPath = path.Clean(strings.ReplaceAll(entry.InstallPath, `\`, "/"))
		lock.Installed[name] = entry
	}
	return lock.Installed, err
}
