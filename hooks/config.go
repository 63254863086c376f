package hooks

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/regular"
)

// Git takes the last value of core.hooksPath, and "git config core.hooksPath .husky" changes the one near the top of
// the file. So the file ends with an include that names curator's hooks again, and those then run the user's.
const (
	includedFile = "config"
	// includeSection is true of every repository. No other tool adds to it, as they do to a plain [include].
	includeSection = "includeIf.gitdir:**/**"
)

// keepIncludeLast puts the include after whatever else could set core.hooksPath.
// With isNeeded, the repository's configuration gets one even if nothing there does.
func keepIncludeLast(ctx context.Context, store *gitstore.Store, isNeeded bool) error {
	common := store.CommonDir()
	files, _ := filepath.Glob(filepath.Join(common, "worktrees", "*", "config.worktree"))
	for _, file := range append(files, filepath.Join(common, "config.worktree"), filepath.Join(common, "config")) {
		data, err := regular.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		// With no include of ours, all of the file comes after it.
		const ours = stubsDir + "/" + includedFile
		rest, isPresent := strings.ToLower(string(data)), strings.Contains(string(data), ours)
		if isPresent {
			rest = rest[strings.LastIndex(rest, ours):]
		}
		rest = strings.ReplaceAll(rest, "userhookspath", "")
		isMissing := isNeeded && !isPresent && filepath.Base(file) == "config"
		if !isMissing && !strings.Contains(rest, "hookspath") && !strings.Contains(rest, "[include") {
			continue
		}
		if isPresent {
			// If a person has moved the line, it stays there, and does no harm.
			_, _ = store.Git(ctx, "config", "--file", file, "--remove-section", includeSection)
		}
		path, err := filepath.Rel(filepath.Dir(file), filepath.Join(common, ours))
		if err != nil {
			return err
		}
		_, err = store.Git(ctx, "config", "--file", file, includeSection+".path", filepath.ToSlash(path))
		if err != nil {
			return err
		}
	}
	return nil
}

// writeIncluded writes the included file into the hooks' folder, dir.
func writeIncluded(dir, hooksPath string) error {
	config := hooksPathSetting(hooksPath)
	// A relative path leads nowhere from a linked work tree.
	if !filepath.IsAbs(hooksPath) {
		config += "[includeIf \"gitdir:**/skills.git/worktrees/\"]\n\tpath = linked-config\n"
		if err := writeStub(filepath.Join(dir, "linked-config"), hooksPathSetting(dir)); err != nil {
			return err
		}
	}
	return writeStub(filepath.Join(dir, includedFile), config)
}

func hooksPathSetting(path string) string {
	return "# " + stubSign + "\n[core]\n\thooksPath = " + quoteForConfig(filepath.ToSlash(path)) + "\n"
}

func quoteForConfig(value string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(value) + `"`
}

// hooksPaths lists the values of core.hooksPath, of which the last counts. Only git knows all of its configuration.
func hooksPaths(ctx context.Context, store *gitstore.Store) (paths []string, err error) {
	out, err := store.Git(ctx, "config", "-z", "--show-scope", "--get-all", "core.hooksPath")
	fields := strings.Split(string(out), "\x00")
	for i := 0; i+1 < len(fields); i += 2 {
		// Curator's own commands turn hooks off.
		if fields[i] != "command" {
			paths = append(paths, fields[i+1])
		}
	}
	return paths, err
}
