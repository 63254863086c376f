//go:build bench

package bench

import (
	"os/exec"
	"path/filepath"
	"testing"

	"curator/internal/testenv"
)

// hermesScan gives Hermes's scanner the whole corpus as one skill, so that it too reads each file once.
const hermesScan = `
import sys
from pathlib import Path
from tools.skills_guard import scan_skill
assert scan_skill(Path(sys.argv[1])).findings
`

func BenchmarkScan(b *testing.B) {
	python, corpus := filepath.Join(testenv.HermesVenv(b), "bin", "python"), testenv.Corpus(b)
	h := &home{b: b, dir: b.TempDir()}
	testenv.Write(b, h.library(), map[string]string{"empty/SKILL.md": ""})
	// One round: Hermes takes long enough to even out the noise.
	timings := sideBySide(b, 1,
		func() *exec.Cmd { return h.command(python, "-c", hermesScan, corpus) },
		// The corpus has findings, so success is exit 1 with a verdict.
		func() *exec.Cmd {
			return h.command("sh", "-c", `"$0" scan "$1" | grep '^Verdict: dangerous'`, testenv.Binary(b), corpus)
		},
	)
	reportRatio(b, "x-faster-than-hermes", timings[0].median, timings[1].median)
}
