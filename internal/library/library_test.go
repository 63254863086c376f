package library

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/testenv"
)

func TestLinksAreFollowedOnceAndAnchorTheirSkills(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	testenv.Write(t, dir, map[string]string{"a/SKILL.md": "", "holder/SKILL.md": "", "shared/b/SKILL.md": ""})
	testenv.Write(t, outside, map[string]string{"far/SKILL.md": ""})
	for link, target := range map[string]string{"alias": "a", "holder/far": outside + "/far", "a/up": "..", "loop": "loop", "dangling": "none"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("needs symlinks:", err)
		}
	}
	lib := Load(Input{Location: Location{Dir: dir}, ExternalDirs: []string{filepath.Join(dir, "shared")}})
	var got []string
	for _, skill := range lib.Skills {
		got = append(got, strings.TrimSpace(skill.Path+" "+string(skill.Origin)+" "+skill.Anchor))
	}
	if want := []string{"a user alias", "alias external", "holder user holder/far", "holder/far external", "shared/b external"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPastALimitTheOtherSkillsGoOn(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"fine/SKILL.md": "", "huge/SKILL.md": "",
		"wordy/SKILL.md": "---\n" + strings.Repeat("# padding\n", skillmd.MaxFrontmatter/5) + "---\n",
		strings.Repeat("d/", layout.MaxDepth+1) + "SKILL.md": "",
	})
	if err := os.Truncate(filepath.Join(dir, "huge", "SKILL.md"), layout.MaxFileSize+1); err != nil {
		t.Fatal(err)
	}
	lib := Load(Input{Location: Location{Dir: dir}})
	if len(lib.Warnings) != 3 || lib.At("fine").Check(AgainstRunRemoval) != nil || lib.At("huge").Problem == nil || lib.At("wordy").Problem == nil {
		t.Errorf("found %v with the warnings %v", Paths(lib.Skills), lib.Warnings)
	}
}

func TestAPathThatIsNotUTF8IsLeftAlone(t *testing.T) {
	if _, err := readName(&Skill{Path: "caf\xe9"}, nil); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("got %v", err)
	}
}

func TestRecordsByNameFolderAndPathAreJoined(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"ml/vlm/SKILL.md": "---\nname: serving\n---\n",
		".usage.json": `{"serving": {"created_by": "agent", "last_used_at": "2026-01-01"},
			"vlm": {"locked": true}, "ml/vlm": {"last_viewed_at": "2026-06-01"}}`,
	})
	skill := Load(Input{Location: Location{Dir: dir}}).At("ml/vlm")
	if skill.Origin != Agent || !skill.Locked || skill.LastActivity().Month() != 6 {
		t.Errorf("got %+v", skill)
	}
}

func TestAnotherSpellingOfANameStillProtects(t *testing.T) {
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"skills/caf\u00e9/SKILL.md": "",
		"skills/.usage.json":        "{\"Cafe\u0301\": {\"pinned\": true}}",
		"cron/jobs.json":            "[{\"id\": \"1\", \"skills\": [\"cafe\u0301\"]}]",
	})
	skill, err := Load(Input{Location: Location{Dir: filepath.Join(home, "skills"), Home: home}}).Find("CAFE\u0301")
	if err != nil || !skill.Pinned || skill.CronJob == "" {
		t.Errorf("got %+v, %v", skill, err)
	}
}
