package console

import (
	"os"
	"testing"

	"curator/internal/testenv"
	"curator/transitions"
)

func TestASkillIsFollowedToWhereItWent(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	s, r := serve(t, home), openRepo(t, home)
	merge := func(into string, skills ...string) {
		_, err := transitions.Merge(t.Context(), r, transitions.MergeRequest{Skills: skills, Into: into, Description: "Back up."})
		must(t, err)
	}
	merge("data/backups", "data/dump", "data/restore")

	_, err := transitions.Restore(t.Context(), r, transitions.RestoreRequest{Skills: []string{"data/restore"}})
	must(t, err)
	_, err = transitions.Archive(t.Context(), r, transitions.ArchiveRequest{Skills: []string{"data/restore"}})
	must(t, err)
	s.expect("/skills/.archive/data/restore", "!Went into")

	must(t, os.MkdirAll(r.Abs("other/dump"), 0o755))
	must(t, os.WriteFile(r.Abs("other/dump/SKILL.md"), []byte("---\nname: dump\ndescription: Another.\n---\nText.\n"), 0o644))
	merge("data/all", "data/backups")
	s.expect("/skills/.archive/data/dump", "Went into", `href="/skills/.archive/data/backups"`, `href="/skills/data/all"`)
	s.expect("/skills/other/dump", "!Went into")

	must(t, os.RemoveAll(r.Abs(".archive/data/backups")))
	_, err = transitions.Snapshot(t.Context(), r, "")
	must(t, err)
	s.expect("/skills/.archive/data/dump", `href="/skills/data/all"`)
}

func TestAnUmbrellasPathCanBeUsedAgain(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	s, r := serve(t, home), openRepo(t, home)
	merge := func(into, skill string) {
		_, err := transitions.Merge(t.Context(), r, transitions.MergeRequest{Skills: []string{skill}, Into: into, Description: "Back up."})
		must(t, err)
	}
	merge("data/backups", "data/dump")
	merge("data/all", "data/backups")
	testenv.Write(t, home, map[string]string{"skills/data/backups/SKILL.md": skillText("backups", "Another.")})
	merge("data/backups", "data/restore")
	s.expect("/skills/.archive/data/restore", `Went into <a href="/skills/data/backups"`, "!which went into")
	s.expect("/skills/.archive/data/dump", `Went into <a href="/skills/.archive/data/backups"`, `href="/skills/data/all"`)
	s.expect("/skills/data/backups", `href="/skills/.archive/data/restore"`, `!href="/skills/.archive/data/dump"`)

	must(t, os.RemoveAll(r.Abs(".archive/data/dump")))
	snapshot(t, home)
	s.expect("/skills/data/dump", `href="/skills/data/all"`, "curator restore data/dump")
}
