package hooks

import (
	"context"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/text"
)

//go:embed stub.sh
var stub string

// stubsDir, in the git directory, is the repository's core.hooksPath.
// A local value beats a global one, which would turn .git/hooks off.
const stubsDir = "curator-hooks"

// stubSign is in each file that curator writes there.
const stubSign = "Written by curator, which overwrites it."

// stubNames are all the hooks that git looks for, so that each of the user's still runs.
const stubNames = `applypatch-msg pre-applypatch post-applypatch pre-merge-commit prepare-commit-msg commit-msg
	post-commit pre-rebase post-checkout post-merge pre-push pre-receive update post-receive post-update pre-auto-gc
	post-rewrite sendemail-validate reference-transaction pre-commit`

// rareStubNames change what git does, or slow it, merely by existing. They get a stub only if the user has them.
const rareStubNames = "push-to-checkout proc-receive post-index-change"

// Program returns the absolute path of the running curator. It prefers the name it was started by:
// a package manager's link outlasts the versioned file behind it.
func Program() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	named, _ := exec.LookPath(os.Args[0])
	a, _ := os.Stat(running)
	if b, _ := os.Stat(named); a != nil && b != nil && os.SameFile(a, b) {
		return filepath.Abs(named)
	}
	return running, nil
}

// InstallGit points a library's git hooks at program, and chains them to the user's own.
// It starts no process if they are in place.
func InstallGit(ctx context.Context, at library.Location, store *gitstore.Store, program string) error {
	if at.Project != nil {
		return installInProject(ctx, at.Project, program)
	}
	dir := filepath.Join(store.CommonDir(), stubsDir)
	script := strings.NewReplacer("\r\n", "\n", "@PROGRAM@", shellPath(program), "@LIBRARY@", shellPath(at.Dir),
		"@HOOKS@", shellPath(dir)).Replace(stub)
	for _, name := range stubsFor(store.CommonDir()) {
		if err := writeStub(filepath.Join(dir, name), script); err != nil {
			return err
		}
	}
	want := hooksPath(at, store, dir)
	if err := writeIncluded(dir, want); err != nil {
		return err
	}
	if err := setHooksPath(ctx, store, want); err != nil {
		return err
	}
	return keepIncludeLast(ctx, store, false)
}

func shellPath(path string) string { return text.ShellWord(filepath.ToSlash(path)) }

func stubsFor(gitDir string) []string {
	names := strings.Fields(stubNames)
	for name := range strings.FieldsSeq(rareStubNames) {
		if _, err := os.Stat(filepath.Join(gitDir, "hooks", name)); err == nil {
			names = append(names, name)
		}
	}
	return names
}

// setHooksPath is for the clients that follow no includes. It keeps the user's value for the stubs to find.
func setHooksPath(ctx context.Context, store *gitstore.Store, want string) error {
	config, err := store.LocalConfig()
	current := config["core.hookspath"]
	if err != nil || current == want {
		return err
	}
	if current != "" && filepath.Base(current) != stubsDir {
		if _, err := store.Git(ctx, "config", "--local", "curator.userHooksPath", current); err != nil {
			return err
		}
	}
	_, err = store.Git(ctx, "config", "--local", "--replace-all", "core.hooksPath", want)
	return err
}

// writeStub also restores the executable bit, which "hermes import" drops.
func writeStub(path, script string) error {
	old, _ := regular.ReadFile(path)
	if string(old) == script {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o100 != 0 {
			return err
		}
		return os.Chmod(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A tool such as lefthook installs its hook where core.hooksPath points. It goes where the stub will run it.
	if strings.HasPrefix(string(old), "#!") && !strings.Contains(string(old), stubSign) {
		theirs := filepath.Join(filepath.Dir(path), "..", "hooks", filepath.Base(path))
		if _, err := os.Lstat(theirs); err == nil {
			theirs += ".displaced"
		}
		if err := durable.WriteFile(theirs, old, 0o755); err != nil {
			return err
		}
	}
	// A stub that a crash cuts short is rewritten by the next command, so twenty syncs are not worth it.
	temp := filepath.Join(filepath.Dir(path), durable.TempPrefix+strconv.Itoa(os.Getpid()))
	if err := os.WriteFile(temp, []byte(script), 0o755); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// hooksPath is relative in a Hermes home, which gets copied, moved and mounted in containers.
// Elsewhere it is absolute, so that it holds in linked work trees.
func hooksPath(at library.Location, store *gitstore.Store, dir string) string {
	if at.InHome && gitstore.Pointer(at.Dir) != "" && store.Dir() == store.CommonDir() {
		from, err1 := filepath.EvalSymlinks(at.Dir)
		to, err2 := filepath.EvalSymlinks(dir)
		if rel, err := filepath.Rel(from, to); err == nil && err1 == nil && err2 == nil {
			dir = rel
		}
	}
	return filepath.ToSlash(dir)
}
