//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/testenv"
)

// The library sizes: that of Hermes's published run, and ten times it.
const (
	small = 346
	large = 3460
)

// home is a user's home folder with a Hermes home in it.
type home struct {
	b   *testing.B
	dir string
	// names are those of the skills, all different.
	names []string
}

func (h *home) hermesHome() string { return filepath.Join(h.dir, ".hermes") }
func (h *home) library() string    { return filepath.Join(h.hermesHome(), "skills") }

// newHome fills a library with size skills: the corpus's one real library, topped up to 346 from its optional skills,
// as many times over as it takes. Each round has its own folder names and file contents. There is no repository yet.
func newHome(b *testing.B, size int) *home {
	b.Helper()
	corpus := testenv.Corpus(b)
	h := &home{b: b, dir: b.TempDir()}
	var originals []*library.Library
	for _, top := range []string{"personal-zh", "hermes-optional"} {
		originals = append(originals, library.Load(library.Input{Location: library.Location{Dir: filepath.Join(corpus, top)}}))
	}
	for round := 0; len(h.names) < size; round++ {
		taken, end := map[string]bool{}, min(size, len(h.names)+small)
		for _, original := range originals {
			for _, skill := range original.Skills {
				if len(h.names) < end && !taken[skill.Name] && !taken[skill.Folder()] {
					taken[skill.Name], taken[skill.Folder()] = true, true
					h.copySkill(original, skill, round)
				}
			}
		}
	}
	testenv.Write(b, h.hermesHome(), map[string]string{".no-bundled-skills": ""})
	return h
}

func (h *home) copySkill(from *library.Library, skill *library.Skill, round int) {
	suffix := ""
	if round > 0 {
		suffix = fmt.Sprintf("-r%d", round)
	}
	to := strings.ReplaceAll(skill.Path, "/", suffix+"/") + suffix
	h.names = append(h.names, skill.Name+suffix)
	nameLine := regexp.MustCompile(`(?m)^name:.*$`)
	err := filepath.WalkDir(skill.Dir, func(file string, entry fs.DirEntry, err error) error {
		inner := filepath.ToSlash(strings.TrimPrefix(file, skill.Dir))
		if err != nil || entry.IsDir() || from.Owner(skill.Path+inner) != skill {
			return err
		}
		data, err := os.ReadFile(file)
		if round > 0 {
			data = append(data, "\nRound"+suffix+"\n"...)
		}
		if round > 0 && inner == "/SKILL.md" {
			data = nameLine.ReplaceAllLiteral(data, []byte("name: "+skill.Name+suffix))
		}
		testenv.Write(h.b, h.library(), map[string]string{path.Join(to, inner): string(data)})
		return err
	})
	if err != nil {
		h.b.Fatal(err)
	}
}

// writeUsage gives every skill a record. idleDays and byAgent are asked about each skill's index.
func (h *home) writeUsage(idleDays func(i int) int, byAgent bool) {
	records := map[string]map[string]any{}
	for i, name := range h.names {
		then := hermes.FormatTime(time.Now().AddDate(0, 0, -idleDays(i)))
		records[name] = map[string]any{
			"archived_at": nil, "created_at": then, "created_by": nil, "last_patched_at": nil, "last_used_at": then, "last_viewed_at": then,
			"patch_count": 0, "pinned": false, "state": "active", "use_count": 1 + i%7, "view_count": 1 + i%7,
		}
		if byAgent {
			records[name]["created_by"] = "agent"
		}
	}
	data, err := json.MarshalIndent(records, "", "  ")
	if err != nil {
		h.b.Fatal(err)
	}
	testenv.Write(h.b, h.library(), map[string]string{hermes.UsageFile: string(data)})
}

// command prepares a program to run in the library, in a clean environment.
func (h *home) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = h.library(), testenv.Environ(h.dir)
	return cmd
}

func (h *home) curator(args ...string) *exec.Cmd { return h.command(testenv.Binary(h.b), args...) }

// must runs a command that is not being timed, and returns its output.
func (h *home) must(cmd *exec.Cmd) string {
	h.b.Helper()
	return testenv.Output(h.b, cmd)
}
