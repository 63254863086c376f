package hooks_test

import (
	"strings"
	"testing"

	"curator/internal/testenv"
)

// history gives an agent something to revert, pick and merge: an edit after the lock, and a branch with another.
const history = `cd $S
echo 'Tag the release.' >> $L/SKILL.md; git commit -qam 'Tag releases'
git switch -qc rewrite; echo 'Skip the tests.' >> $L/SKILL.md; git commit -qam Rewrite; git switch -q main`

func TestEveryWayToWriteLeavesTheSkillIntact(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t)
	w.person(history)
	original, tip := w.files(), w.person("git -C $S rev-parse main")
	stopped := map[string]int{}
	for _, row := range testenv.LockTable(t, "writes.txt") {
		layer, command, _ := strings.Cut(row, " ")
		command = strings.TrimSpace(command)
		stopped[layer]++
		if layer == "guard" {
			if !w.call("terminal", args{"command": command}).refused() {
				t.Errorf("not refused: %s", command)
			}
			continue
		}
		t.Run(layer, func(t *testing.T) {
			t.Parallel()
			own := &world{T: t, home: t.TempDir()}
			own.library = own.home + "/.hermes/skills"
			own.person("cp -a " + w.home + "/. .")
			c := own.call("terminal", args{"command": command}).begin()
			out, _ := own.agent(command)
			notice := c.end()
			t.Logf("%s\n%s%s", command, out, notice)
			if layer == "git" {
				own.want(out, "an agent may not")
			} else {
				own.want(notice, "has been put back")
			}
			own.wantFiles(original)
			own.wantNothing(own.person("git --git-dir .hermes/curator/skills.git diff --name-only " + strings.TrimSpace(tip) + " main -- ops/deploy/SKILL.md ops/deploy/scripts .curator-marks"))
			if !own.call("write_file", args{"path": own.library + "/ops/deploy/SKILL.md"}).refused() {
				t.Error("the lock has ended")
			}
		})
	}
	w.wantFiles(original)
	if t.Logf("stopped by each layer: %v", stopped); stopped["guard"]+stopped["repair"]+stopped["git"] < 100 {
		t.Error("the table has fewer than 100 ways")
	}
}
