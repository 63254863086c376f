package run

import (
	"os"
	"path/filepath"
	"slices"
)

// keptReports is a year of weekly runs. What older runs changed stays in git.
const keptReports = 52

// pruneReports removes the oldest of curator's own reports. It leaves Hermes's, and any other file.
func pruneReports(dir string) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= keptReports {
		return
	}
	seen := 0
	for _, entry := range slices.Backward(entries) {
		folder := filepath.Join(dir, entry.Name())
		// Hermes's reports list no commits.
		report, err := readReport(folder)
		if !entry.IsDir() || err != nil || report.Commits == nil || report.Run != entry.Name() {
			continue
		}
		seen++
		if seen > keptReports {
			for _, name := range []string{"REPORT.md", "run.json", ""} {
				// What cannot be removed now is tried again after the next run.
				_ = os.Remove(filepath.Join(folder, name))
			}
		}
	}
}
