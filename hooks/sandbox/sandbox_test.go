package sandbox

import (
	"os"
	"os/exec"
	"testing"

	"curator/internal/library"
	"curator/internal/testenv"
)

func TestTheKernelHoldsTheLock(t *testing.T) {
	if exec.Command("bwrap", "--dev-bind", "/", "/", "true").Run() != nil {
		t.Skip("bubblewrap does not work here")
	}
	dir := testenv.LockHome(t, t.TempDir())
	testenv.Write(t, dir, map[string]string{".curator-marks/ops/deploy.locked": ""})
	lib := library.Load(library.Input{Location: library.Location{Dir: dir}})
	for script, allowed := range map[string]bool{
		"cat ops/deploy/SKILL.md && ops/deploy/scripts/run.sh": true,
		"echo x >> notes/SKILL.md && mkdir ops/new":            true,
		"echo x >> ops/deploy/canary/SKILL.md":                 true,
		`test "$CURATOR_ACTOR" = agent`:                        true,
		"echo x >> ops/deploy/SKILL.md":                        false,
		"touch ops/deploy/new.md":                              false,
		"rm ops/deploy/scripts/run.sh":                         false,
		"chmod -x ops/deploy/scripts/run.sh":                   false,
		"ln ops/deploy/SKILL.md hard":                          false,
		"mv ops/deploy ops/old":                                false,
		"mv ops old":                                           false,
		"mv ../skills ../old":                                  false,
		"rm .curator-marks/ops/deploy.locked":                  false,
	} {
		argv, err := Command(t.Context(), lib, []string{"sh", "-c", script})
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); (err == nil) != allowed {
			t.Errorf("%s: %v\n%s", script, err, out)
		}
	}
	if _, err := os.Stat(lib.Abs("ops/new")); err != nil {
		t.Errorf("allowed work did not last: %v", err)
	}
}
