package library_test

import (
	"strings"
	"testing"

	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/testenv"
)

func TestALockReservesEachOfItsNames(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"ops/deploy/SKILL.md": "---\nname: ship-it\n---\n", ".curator-marks/ops/deploy.locked": "",
		"tea/SKILL.md": "---\nname: tea\n---\n", "tax/SKILL.md": "---\nname: tax\n---\n",
		".usage.json": `{"tea": {"locked": true}, "tax": {"pinned": true}}`,
	})
	lib := library.Load(library.Input{Location: library.Location{Dir: dir, Home: t.TempDir()}})
	for name, holder := range map[string]string{"ship-it": "ops/deploy", "deploy": "ops/deploy", "tea": "tea", "tax": "", "ops": ""} {
		err := lib.CheckNames("new/skill", name)
		if (err == nil) != (holder == "") || err != nil && !strings.HasSuffix(hint.Of(err), "unlock "+holder) {
			t.Errorf("%s: got %v, want it held by %q", name, err, holder)
		}
	}
	if err := lib.CheckNames("ops/deploy", "ship-it"); err != nil {
		t.Errorf("a skill may keep its own name: %v", err)
	}
}
