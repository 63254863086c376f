//go:build e2e

package merge

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"curator/consolidate/judge/judgetest"
	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// listed asks Hermes for the names in its index, under each choice of tools.
func listed(t *testing.T, user *hermestest.User) (names map[string][]string) {
	cmd := exec.CommandContext(t.Context(), filepath.Join(testenv.HermesVenv(t), "bin", "python"), "listed.py")
	cmd.Env, cmd.Stderr = user.Command("hermes").Env, os.Stderr
	if err := json.Unmarshal(must(cmd.Output()), &names); err != nil {
		t.Fatal(err)
	}
	return names
}

// state gives the mode of each file and folder, and each file's checksum. Dot files at the top are records.
func state(lib string) map[string]string {
	all := map[string]string{}
	_ = fs.WalkDir(os.DirFS(lib), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name[0] != '.' || strings.HasPrefix(name, ".archive") {
			data, _ := os.ReadFile(filepath.Join(lib, name))
			all[name] = fmt.Sprintf("%v %x", must(entry.Info()).Mode(), sha256.Sum256(data))
		}
		return nil
	})
	return all
}

var (
	nameLine  = regexp.MustCompile(`(?m)^name: *["']?(.*?)["']? *\r?$`)
	routeLine = regexp.MustCompile(`(?m)^- (references/\S*\.md): `)
)

func nameOf(file, content string) string {
	if front, _, _ := strings.Cut(content, "\n---"); nameLine.MatchString(front) {
		return nameLine.FindStringSubmatch(front)[1]
	}
	return path.Base(path.Dir(file))
}

// inside returns the names of the skills that an agent reaches from a file by following the lines of its router.
func inside(lib, file string) (names []string) {
	var manifest struct{ Sources []struct{ Name, File string } }
	data, _ := os.ReadFile(filepath.Join(lib, path.Dir(file), ".merged.json"))
	_ = json.Unmarshal(data, &manifest)
	for _, line := range routeLine.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(lib, file)))), -1) {
		for _, source := range manifest.Sources {
			if source.File == line[1] {
				names = append(append(names, source.Name), inside(lib, path.Join(path.Dir(file), source.File))...)
			}
		}
	}
	return names
}

// plant adds what the corpus has little of: twins that are never shown together, key files and private modes.
func plant(t *testing.T, lib string) {
	for i, gate := range []string{"requires_toolsets: [web]", "fallback_for_toolsets: [web]", "requires_tools: [terminal]"} {
		for _, twin := range []string{"a", "b"} {
			name := fmt.Sprintf("tide-tables-%d%s", i, twin)
			testenv.Write(t, lib, map[string]string{"sea/" + name + "/SKILL.md": fmt.Sprintf(
				"---\nname: %s\ndescription: Look up harbour tide tables\nmetadata:\n  hermes:\n    %s\n---\n"+
					"Find the harbour, then read the high and low tide from its tide table.\n", name, gate)})
		}
	}
	for i, file := range slices.Sorted(maps.Keys(state(lib))) {
		if path.Base(file) != "SKILL.md" || i%3 != 0 {
			continue
		}
		testenv.Write(t, lib, map[string]string{path.Dir(file) + "/.env": "OF=" + file})
		if err := os.Chmod(filepath.Join(lib, file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestHermesStillListsTheCorpusAfterARun(t *testing.T) {
	user := hermestest.New(t)
	user.Configure(llmtest.Script(), false)
	home := filepath.Join(user.Home, ".hermes")
	lib := filepath.Join(home, "skills")
	if err := os.Rename(testenv.Corpus(t), lib); err != nil {
		t.Fatal(err)
	}
	plant(t, lib)
	server := llmtest.New(t, judgetest.MergeAndFind())
	testenv.Write(t, home, map[string]string{"settings.toml": server.SettingsTOML()})
	files, before := state(lib), listed(t, user)

	var report struct {
		Run    string
		Counts struct{ Before, After int }
	}
	if err := json.Unmarshal([]byte(user.Run("curator", "run", "--consolidate", "--yes", "--json")), &report); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d skills became %d, in %d calls", report.Counts.Before, report.Counts.After, len(server.Requests()))
	if report.Counts.After > report.Counts.Before*3/4 {
		t.Error("too little was merged for the test to mean much")
	}

	holds := map[string][]string{}
	for file := range state(lib) {
		if path.Base(file) == "SKILL.md" && file[0] != '.' {
			name := nameOf(file, string(must(os.ReadFile(filepath.Join(lib, file)))))
			holds[name] = append(holds[name], inside(lib, file)...)
		}
	}
	for choice, after := range listed(t, user) {
		reached := slices.Clone(after)
		for _, name := range after {
			reached = append(reached, holds[name]...)
		}
		lost := slices.DeleteFunc(slices.Clone(before[choice]), func(name string) bool { return slices.Contains(reached, name) })
		exposed := slices.DeleteFunc(reached, func(name string) bool {
			return slices.Contains(before[choice], name) || !slices.Contains(before["unfiltered"], name)
		})
		t.Logf("%s: %d listed before, %d after, %d lost", choice, len(before[choice]), len(after), len(lost))
		if len(exposed) > 0 {
			t.Errorf("%s: a gate no longer hides %v", choice, exposed)
		}
		if len(lost) > 0 || len(before[choice]) < report.Counts.Before/2 {
			t.Errorf("%s: the agent lost %v", choice, lost)
		}
	}

	user.Run("curator", "revert", "--run", report.Run)
	reverted := state(lib)
	for file, was := range files {
		if reverted[file] != was {
			t.Errorf("%s was %s, and is %q", file, was, reverted[file])
		}
		delete(reverted, file)
	}
	t.Logf("%d files and folders compared after the revert", len(files))
	if len(reverted) > 0 {
		t.Errorf("left behind: %v", slices.Sorted(maps.Keys(reverted)))
	}
}
