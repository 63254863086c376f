//go:build e2e

// Package gitdir tests what real Hermes does to a library's repository, and what curator makes of that.
package gitdir

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

// The three ways in which a library can hold its repository.
const (
	folder   = "a .git folder"
	absolute = "an absolute pointer"
	relative = "a relative pointer"
)

type home struct {
	*hermestest.User
	t *testing.T
	// profile is "" for the default one.
	profile string
}

func newHome(t *testing.T) home {
	t.Parallel()
	return anotherHome(t)
}

func anotherHome(t *testing.T) home {
	h := home{User: hermestest.New(t), t: t}
	h.Configure(llmtest.Script(), false)
	return h
}

// eachLayout runs a test on a library with two skills, of which one is locked.
func eachLayout(t *testing.T, test func(t *testing.T, h home, layout string)) {
	t.Parallel()
	for _, layout := range []string{folder, absolute, relative} {
		t.Run(layout, func(t *testing.T) {
			h := newHome(t)
			h.setUp(layout)
			test(t, h, layout)
		})
	}
}

func (h home) setUp(layout string) {
	h.addSkill("ops/deploy")
	h.addSkill("tax")
	if layout == folder {
		h.git("init", "-q", "-b", "main")
	}
	h.curator("lock", "tax")
	if layout == absolute {
		testenv.Write(h.t, h.library(), map[string]string{".git": "gitdir: " + filepath.Join(h.dir(), "curator", "skills.git") + "\n"})
	}
}

func (h home) in(profile string) home {
	h.profile = profile
	return h
}

func (h home) dir() string {
	if h.profile != "" {
		return filepath.Join(h.Home, ".hermes", "profiles", h.profile)
	}
	return filepath.Join(h.Home, ".hermes")
}

func (h home) library() string { return filepath.Join(h.dir(), "skills") }

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: How to do " + name + ".\n---\n\nThe steps.\n"
}

func (h home) addSkill(skill string) {
	testenv.Write(h.t, h.library(), map[string]string{skill + "/SKILL.md": skillText(path.Base(skill))})
}

func (h home) has(file string) bool {
	_, err := os.Lstat(filepath.Join(h.library(), file))
	return err == nil
}

func (h home) git(args ...string) string {
	h.t.Helper()
	return testenv.Git(h.t, h.library(), args...)
}

func (h home) withProfile(args []string) []string {
	if h.profile != "" {
		return append([]string{"-p", h.profile}, args...)
	}
	return args
}

func (h home) curator(args ...string) string {
	h.t.Helper()
	return h.Run("curator", h.withProfile(args)...)
}

// try runs a program that may fail, and returns all that it printed.
func (h home) try(program string, args ...string) string {
	cmd := h.Command(program, h.withProfile(args)...)
	cmd.Env = append(cmd.Env, "COLUMNS=200", "HERMES_BUNDLED_SKILLS="+filepath.Join(h.Home, "shipped"))
	out, _ := cmd.CombinedOutput()
	return string(out)
}

// hermes checks the output, since hermes curator can exit 0 when it fails.
func (h home) hermes(want string, args ...string) string {
	h.t.Helper()
	return h.expect(h.try("hermes", args...), want)
}

func (h home) expect(got, want string) string {
	h.t.Helper()
	if !strings.Contains(got, want) {
		h.t.Fatalf("want %q in:\n%s", want, got)
	}
	return got
}

// commitSkill adds a skill, and returns the commit that records it.
func (h home) commitSkill(skill string) string {
	h.addSkill(skill)
	h.curator("snapshot")
	return h.git("rev-parse", "HEAD")
}

// assertSound repairs the home, and then wants a history of its own that holds these commits, and a lock that stands.
func (h home) assertSound(commits ...string) {
	h.t.Helper()
	h.curator("doctor", "--fix")
	h.curator("snapshot")
	h.expect(h.git("rev-parse", "--absolute-git-dir"), filepath.Join(h.dir(), "curator", "skills.git"))
	h.expect(h.git("rev-parse", "--path-format=absolute", "--git-path", "hooks"), filepath.Join(h.dir(), "curator", "skills.git"))
	h.git("fsck", "--strict")
	for _, commit := range commits {
		h.expect(h.git("rev-list", "--all"), commit)
	}
	h.expect(h.curator("status"), "locked (1): tax")
}
