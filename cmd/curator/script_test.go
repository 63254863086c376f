package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"curator": testMain})
}

// testMain is main with dials that the released binary lacks: TEST_NOW sets the clock,
// TEST_EDIT adds a line to a file just before curator first replaces it,
// TEST_FAIL_READ fails the nth read of an object or a ref,
// and TEST_KILL_AT kills the process before its nth write step, or before the step of that name.
func testMain() {
	a := newApp()
	if now, ok := hermes.ParseTime(os.Getenv("TEST_NOW")); ok {
		a.clock = func() time.Time { return now }
	}
	if file := os.Getenv("TEST_EDIT"); file != "" {
		var once sync.Once
		durable.BeforeStep = func(step string) {
			if step == "rename "+file {
				once.Do(func() {
					old, _ := os.ReadFile(file)
					_ = os.WriteFile(file, append(old, "Written meanwhile.\n"...), 0o644)
				})
			}
		}
	}
	if killAt := os.Getenv("TEST_KILL_AT"); killAt != "" {
		var steps atomic.Int64
		durable.BeforeStep = func(step string) {
			if strconv.FormatInt(steps.Add(1), 10) == killAt || step == killAt {
				fmt.Fprintln(os.Stderr, "killed before:", step)
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
		}
	}
	if failAt := os.Getenv("TEST_FAIL_READ"); failAt != "" {
		var reads atomic.Int64
		gitstore.BeforeRead = func(what string) error {
			if strconv.FormatInt(reads.Add(1), 10) != failAt {
				return nil
			}
			fmt.Fprintln(os.Stderr, "failing the read of:", what)
			return errors.New("input/output error")
		}
	}
	os.Exit(a.main(os.Args[1:]))
}

// TestScripts runs testdata/scripts. Each script has its own home in $WORK, and $LIB is its library.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(testenv.Root(), "testdata", "scripts"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                scriptCommands,
		Setup: func(env *testscript.Env) error {
			for _, pair := range testenv.Environ(env.WorkDir) {
				if name, value, _ := strings.Cut(pair, "="); name != "PATH" && name != "TMPDIR" {
					env.Setenv(name, value)
				}
			}
			env.Setenv("LIB", filepath.Join(env.WorkDir, ".hermes", "skills"))
			env.Setenv("GIT_EDITOR", "true")
			binary, err := exec.LookPath("curator")
			env.Setenv("CURATOR", binary)
			return err
		},
		Condition: func(condition string) (bool, error) {
			if condition == "root" {
				return os.Geteuid() == 0, nil
			}
			return false, fmt.Errorf("unknown condition %q", condition)
		},
	})
}

// scriptCommands are the words that scripts have beyond testscript's own. Other test files add theirs.
var scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"skill":   scriptSkill,
	"record":  scriptRecord,
	"append":  scriptAppend,
	"exits":   scriptExits,
	"capture": scriptCapture,
	"clean":   scriptClean,
	"commits": scriptCommits,
}

// skill PATH...: write a small skill named for its folder.
func scriptSkill(ts *testscript.TestScript, _ bool, args []string) {
	for _, skill := range args {
		dir, name := filepath.Join(ts.Getenv("LIB"), skill), path.Base(skill)
		ts.Check(os.MkdirAll(dir, 0o755))
		content := fmt.Sprintf("---\nname: %s\ndescription: How to do %s.\n---\n\n# %s\n\nThe steps of %s.\n", name, name, name, skill)
		ts.Check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(content), 0o644))
	}
}

// record NAME IDLE-DAYS [agent] [pinned] [locked] [stale]: set a usage record.
// Unless AWAY is set, a skill that is no longer there was used today, so that the idle days count.
func scriptRecord(ts *testscript.TestScript, _ bool, args []string) {
	days, err := strconv.Atoi(args[1])
	ts.Check(err)
	file := filepath.Join(ts.Getenv("LIB"), hermes.UsageFile)
	records := map[string]map[string]any{}
	if data, err := os.ReadFile(file); err == nil {
		ts.Check(json.Unmarshal(data, &records))
	}
	then := hermes.FormatTime(time.Now().Add(-time.Duration(days) * 24 * time.Hour))
	record := map[string]any{"created_at": then, "last_used_at": then, "use_count": 1, "state": "active", "pinned": false, "created_by": nil}
	for _, word := range args[2:] {
		switch word {
		case "agent":
			record["created_by"] = word
		case "stale":
			record["state"] = word
		default:
			record[word] = true
		}
	}
	records[args[0]] = record
	if ts.Getenv("AWAY") == "" {
		records["gone-today"] = map[string]any{"last_used_at": hermes.FormatTime(time.Now())}
	}
	data, err := json.MarshalIndent(records, "", "  ")
	ts.Check(errors.Join(err, os.WriteFile(file, data, 0o600)))
}

// append FILE LINE: add a line to a file, making it and its folder if need be.
func scriptAppend(ts *testscript.TestScript, _ bool, args []string) {
	file := ts.MkAbs(args[0])
	old, _ := os.ReadFile(file)
	ts.Check(errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, append(old, args[1]+"\n"...), 0o644)))
}

// exits CODE PROGRAM ARGS...: exec, with an exact exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// capture NAME PATTERN: set a variable to the pattern's first group in stdout.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if len(match) < 2 {
		ts.Fatalf("no match for %#q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// clean: git status has nothing to say about the library, and git fsck passes.
func scriptClean(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "-C", ts.Getenv("LIB"), "status", "--porcelain"))
	if status := ts.ReadFile("stdout"); status != "" {
		ts.Fatalf("the library is not clean:\n%s", status)
	}
	ts.Check(ts.Exec("git", "-C", ts.Getenv("LIB"), "fsck", "--strict", "--no-dangling"))
}

// commits N [RANGE]: the live branch, or the range, has so many commits.
func scriptCommits(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "-C", ts.Getenv("LIB"), "rev-list", "--count", append(args, "HEAD")[1], "--"))
	if count := strings.TrimSpace(ts.ReadFile("stdout")); count != args[0] {
		ts.Fatalf("%s commits, want %s", count, args[0])
	}
}
