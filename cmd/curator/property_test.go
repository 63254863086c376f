package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/testenv"
)

// Random sequences of everything that a user does, with the invariants checked after each step.
// Set SEEDS to try more of them.
func TestInvariantsHoldUnderRandomUse(t *testing.T) {
	testenv.Slow(t)
	seeds := 3
	_, _ = fmt.Sscan(os.Getenv("SEEDS"), &seeds)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := newSequence(t, seed)
			for range 40 {
				s.step()
			}
			if s.changes < 10 {
				t.Errorf("only %d steps changed anything", s.changes)
			}
		})
	}
}

type sequence struct {
	*world
	random *rand.Rand
	// written holds every line that was ever put in a skill, and ignored every untracked file's content.
	written, ignored []string
	protected        map[string]string
	head             string
	changes          int
}

func newSequence(t *testing.T, seed uint64) *sequence {
	s := &sequence{world: newWorld(t), random: rand.New(rand.NewPCG(seed, 7))}
	idle := map[string]int{}
	for _, skill := range []string{"git", "git/rebase", "git/stash", "ops/deploy", "ops/logs", "ops/dns", "docs/pdf", "docs/ocr", "tax", "locked", "pinned"} {
		line, secret := "origin of "+skill+";", "ignored in "+skill
		s.write(map[string]string{
			skill + "/SKILL.md":        skillText(path.Base(skill)) + line + "\n",
			skill + "/scripts/same.sh": "echo the same in every skill\n",
			skill + "/.env":            secret,
		})
		s.written, s.ignored, idle[path.Base(skill)] = append(s.written, line), append(s.ignored, secret), 500
	}
	s.write(map[string]string{"tax/references/see.md": "See ../../docs/pdf/SKILL.md\nand ~/.hermes/skills/ops/logs/scripts/same.sh\n"})
	s.writeUsage(idle)
	s.curator("lock", "locked")
	s.curator("pin", "pinned")
	s.protected = s.files()
	maps.DeleteFunc(s.protected, func(name, _ string) bool { return !isProtected(name) })
	s.head = s.git("rev-parse", "HEAD")
	return s
}

func isProtected(file string) bool {
	return strings.HasPrefix(file, "locked/") || strings.HasPrefix(file, "pinned/")
}

func (s *sequence) pick(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return items[s.random.IntN(len(items))]
}

// ids lists changes that may be undone. Undoing a mark would rightly end its protection.
func (s *sequence) ids(command string) (ids, commits []string) {
	var entries []history.Entry
	s.decode(&entries, command)
	for _, entry := range entries {
		if entry.Action != "init" && entry.Action != "lock" && entry.Action != "pin" {
			ids, commits = append(ids, entry.ID), append(commits, entry.Commit.String())
		}
	}
	return ids, commits
}

func (s *sequence) step() {
	before := s.files()
	var live, archived []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if skill, ok := strings.CutSuffix(name, "/SKILL.md"); ok && strings.HasPrefix(name, ".archive/") {
			archived = append(archived, skill)
		} else if ok {
			live = append(live, skill)
		}
	}
	var args []string
	switch s.random.IntN(12) {
	case 0, 1:
		s.edit(before)
		before = s.files()
		args = []string{"archive", s.pick(live)}
	case 2:
		s.edit(before)
		args = []string{"snapshot"}
	case 3, 4:
		// A pin does not keep a person from adding to a skill.
		umbrella := s.pick(slices.DeleteFunc(slices.Clone(live), func(skill string) bool { return skill == "pinned" }))
		args = []string{"merge", s.pick(live), s.pick(live), "--into", s.pick([]string{"one", "two", umbrella}), "--overview", "Some words."}
	case 5, 6:
		args = []string{"restore", s.pick(archived)}
	case 7:
		args = []string{"run", "--review"}
	case 8:
		ids, _ := s.ids("review")
		args = []string{s.pick([]string{"accept", "accept", "reject"}), s.pick(ids)}
	case 9, 10:
		ids, _ := s.ids("log")
		args = []string{"revert", s.pick(ids)}
	case 11:
		s.plainRevert()
		args = []string{"snapshot"}
	}
	_, err := s.try(args...)
	s.t.Log(args, err)
	if err != nil && !isExpectedRefusal(args[0], err) {
		s.t.Fatalf("%v failed, and not by a refusal that is expected: %v", args, err)
	}
	if err != nil {
		s.requireFiles(before, "after a refusal")
		s.curator("snapshot")
	}
	s.check(before, args[0], err == nil)
}

// refusals are what each command may say no with. Snapshots and runs never refuse.
var refusals = map[string][]string{
	"archive": {"is locked", "is pinned"},
	"merge":   {"is locked", "is pinned", "nothing to merge into", "exists and is not a skill"},
	"restore": {`named "none"`, "cannot come back", "conflicts with the undo"},
	"accept":  {`has the id "none"`, "the next run looks at its skills again"},
	"reject":  {`has the id "none"`},
	"revert": {
		`"none" names no change`, "already undone", "conflicts with the undo", "is no longer there", "cannot come back",
		"merge them afresh", "to take it out again",
	},
}

func isExpectedRefusal(command string, err error) bool {
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	return says("exit status 1") && slices.ContainsFunc(refusals[command], says)
}

func (s *sequence) edit(files map[string]string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		// A line of text would damage an umbrella's records, and damage rightly stops a restore.
		return isProtected(name) || path.Base(name) == ".env" || path.Base(name) == change.ManifestFile
	})
	name, line := s.pick(names), fmt.Sprintf("edit %d;", len(s.written))
	if s.random.IntN(4) == 0 {
		name = path.Join(path.Dir(name), fmt.Sprintf("note-%d.md", len(s.written)))
	}
	s.t.Log("edit", name, line)
	s.write(map[string]string{name: files[name] + line + "\n"})
	s.written = append(s.written, line)
}

func (s *sequence) plainRevert() {
	_, commits := s.ids("log")
	commit := s.pick(commits[:min(len(commits), 3)])
	revert := exec.Command("git", "revert", "--no-edit", commit)
	revert.Dir, revert.Env = s.lib(), s.env
	err := revert.Run()
	s.t.Log("git revert", commit, err)
	if err != nil {
		s.git("reset", "--merge")
	}
}

func (s *sequence) check(before map[string]string, command string, succeeded bool) {
	s.t.Helper()
	s.requireClean("after " + command)
	after := s.files()
	for name, content := range s.protected {
		if after[name] != content {
			s.t.Fatalf("the protected %s changed", name)
		}
	}
	s.git("merge-base", "--is-ancestor", s.head, "HEAD")
	onDisk := strings.Join(slices.Collect(maps.Values(after)), "\n")
	wasOnDisk := strings.Join(slices.Collect(maps.Values(before)), "\n")
	for _, content := range s.ignored {
		if !slices.Contains(slices.Collect(maps.Values(after)), content) {
			s.t.Fatalf("lost the untracked file %q", content)
		}
	}
	past := s.git("log", "-p", "--format=")
	// Only undoing an edit takes a line off the disk, and history keeps it even then.
	mayDrop := command == "revert" || command == "snapshot"
	for _, line := range s.written {
		if !strings.Contains(past, line) || !mayDrop && strings.Contains(wasOnDisk, line) && !strings.Contains(onDisk, line) {
			s.t.Fatalf("lost %q", line)
		}
	}
	if head := s.git("rev-parse", "HEAD"); head != s.head {
		s.head = head
		s.changes++
		if succeeded && command != "snapshot" && s.random.IntN(3) == 0 {
			s.checkUndo(before, after)
		}
	}
}

// checkUndo undoes the last change and undoes that, and wants each to be exact.
func (s *sequence) checkUndo(before, after map[string]string) {
	s.t.Helper()
	tracked := func(files map[string]string) map[string]string {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(name, _ string) bool { return path.Base(name) == ".env" })
		return files
	}
	for _, want := range []map[string]string{before, after} {
		_, err := s.try("revert", "HEAD")
		s.t.Log("revert HEAD", err)
		// A source that was edited in the archive is no longer what its umbrella held, so it may not be merged away again.
		if err != nil && strings.Contains(err.Error(), "merge them afresh") {
			break
		} else if err != nil {
			s.t.Fatal(err)
		}
		if got := s.files(); !maps.Equal(tracked(got), tracked(want)) {
			s.requireFiles(want, "after undoing the last change")
		}
	}
	s.head = s.git("rev-parse", "HEAD")
}
