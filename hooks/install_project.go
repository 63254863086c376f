package hooks

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/regular"
)

// A project's hooks are not curator's to rearrange. Where it has none of these names and no core.hooksPath, curator's
// are plain files in its hooks folder, and its settings stay as they are. Otherwise an
// include sends git to curator's own folder, whose stubs then run the project's hooks from wherever they are.
const projectHookNames = "pre-commit prepare-commit-msg post-commit post-checkout post-merge post-rewrite"

//go:embed project.sh
var projectStub string

func isStub(file string) bool {
	script, _ := regular.ReadFile(file)
	return bytes.Contains(script, []byte(stubSign))
}

// projectHooks returns the folder that curator's hooks belong in, and whether git needs an include to find them there.
func projectHooks(ctx context.Context, p *library.Project) (dir string, needsInclude bool) {
	own, usual := filepath.Join(p.CommonDir, stubsDir), filepath.Join(p.CommonDir, "hooks")
	isTaken := func(name string) bool {
		return regular.HasEntry(filepath.Join(usual, name)) && !isStub(filepath.Join(usual, name))
	}
	// A link may lead to a folder that the project tracks.
	_, notLink := os.Readlink(usual)
	if regular.Exists(own) || notLink == nil || slices.ContainsFunc(strings.Fields(projectHookNames), isTaken) ||
		projectHooksPath(ctx, p) != "" {
		return own, true
	}
	return usual, false
}

func projectHooksPath(ctx context.Context, p *library.Project) string {
	store := gitstore.Open(p.GitDir, p.Top)
	defer store.Close()
	path, _ := effectiveHooksPath(ctx, store) // The command that follows reports a git that does not work.
	return path
}

func installInProject(ctx context.Context, p *library.Project, program string) error {
	dir, needsInclude := projectHooks(ctx, p)
	names := strings.Fields(projectHookNames)
	if needsInclude {
		names = stubsFor(p.CommonDir)
	}
	script := strings.NewReplacer("\r\n", "\n", "@PROGRAM@", shellPath(program), "@NAMES@", projectHookNames).
		Replace(projectStub)
	for _, name := range names {
		if err := writeStub(filepath.Join(dir, name), script); err != nil {
			return err
		}
	}
	if !needsInclude {
		return nil
	}
	if err := writeProjectIncludes(p, dir); err != nil {
		return err
	}
	store := gitstore.Open(p.GitDir, p.Top)
	defer store.Close()
	if err := keepIncludeLast(ctx, store, true); err != nil {
		return err
	}
	for name := range strings.FieldsSeq(projectHookNames) {
		// The pre-commit framework keeps the hook that it finds under the second name.
		for _, file := range []string{name, name + ".legacy"} {
			if file = filepath.Join(p.CommonDir, "hooks", file); isStub(file) {
				_ = os.Remove(file) // One that stays only checks twice.
			}
		}
	}
	return nil
}

// writeProjectIncludes names the hooks' folder only where it is sure to be. A path that led nowhere, as after a move
// of the project, would turn the project's own hooks off too.
func writeProjectIncludes(p *library.Project, dir string) error {
	glob := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.ToSlash(p.CommonDir))
	config := "# " + stubSign + "\n"
	for _, include := range [][2]string{{"**/.git", "relative-config"}, {glob, "absolute-config"}, {glob + "/", "absolute-config"}} {
		config += fmt.Sprintf("[includeIf %s]\n\tpath = %s\n", quoteForConfig("gitdir:"+include[0]), include[1])
	}
	return errors.Join(
		writeStub(filepath.Join(dir, "relative-config"), hooksPathSetting(".git/"+stubsDir)),
		writeStub(filepath.Join(dir, "absolute-config"), hooksPathSetting(dir)),
		writeStub(filepath.Join(dir, includedFile), config))
}

// checkProjectHooks is [CheckGit] for a project.
func checkProjectHooks(ctx context.Context, p *library.Project) error {
	dir, needsInclude := projectHooks(ctx, p)
	if needsInclude && filepath.Base(projectHooksPath(ctx, p)) != stubsDir {
		return errors.New("the project's git does not run curator's hooks: its own have taken their place")
	}
	return checkStubs(dir, projectHookNames)
}
