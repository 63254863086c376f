package run

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"curator/internal/testenv"
)

func TestPruneRemovesOnlyOurOldestReports(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"20240101-000000/run.json": `{"started_at": "2024-01-01T00:00:00+00:00", "counts": {}}`,
		"20250101-000001/notes.md": "Mine.",
	}
	for n := range keptReports + 2 {
		name := fmt.Sprintf("20250101-%06d", n)
		files[name+"/run.json"], files[name+"/REPORT.md"] = `{"run": "`+name+`", "commits": []}`, "A report."
	}
	testenv.Write(t, dir, files)
	pruneReports(dir)
	for file, want := range map[string]bool{
		"20240101-000000/run.json": true,
		"20250101-000000":          false,
		"20250101-000001/run.json": false,
		"20250101-000001/notes.md": true,
		"20250101-000002/run.json": true,
	} {
		if _, err := os.Stat(filepath.Join(dir, file)); (err == nil) != want {
			t.Errorf("%s: kept is %v, want %v", file, err == nil, want)
		}
	}
}
