package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/text"
)

// Keys in the repository's configuration.
const (
	formatKey  = "curator.format"
	machineKey = "curator.machine"
)

// Placeholder is the identity of a user who has given git none.
var Placeholder = gitstore.Person{Name: change.Nameless, Email: "curator@localhost"}

// checkFirstUse finds what would stop the first write before that write has made anything.
func (r *Repo) checkFirstUse(ctx context.Context) error {
	if r.Exists() {
		return nil
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	if _, err := readConfig(store); err != nil {
		return err
	}
	if err := cmp.Or(r.checkNotInLibrary(), gitstore.CheckVersion(ctx)); err != nil {
		return err
	}
	damage := library.Load(library.Input{Location: r.Location}).Damage
	if damage == nil && r.OnFirstUse != nil {
		r.OnFirstUse(r.gitDir)
	}
	return damage
}

// checkNotInLibrary refuses a second repository inside a curated library. It would know nothing of that library's
// marks, and would turn the skills in it into a nested clone.
func (r *Repo) checkNotInLibrary() error {
	dir, err := filepath.EvalSymlinks(r.Dir)
	if err != nil || r.InHome || r.Project != nil || IsGitDir(r.gitDir) {
		return nil //nolint:nilerr // The folder was checked already.
	}
	if above := Above(dir); above != nil {
		return hint.Errorf("name the whole library: --dir "+text.ShellWord(above.Dir),
			"%s is inside the library %s", r.Dir, above.Dir)
	}
	return nil
}

// setUp makes or adopts the repository, and puts back what backups and rollbacks drop. Each step can be repeated.
func (r *Repo) setUp(ctx context.Context, store *gitstore.Store) error {
	lost, _, err := r.LostBranches()
	if err == nil && len(lost) > 0 {
		// A write would begin a second history on top of the one whose refs were lost.
		return hint.Run("bring it back with:", "doctor", "--fix").Errorf("%s has lost %s", r.gitDir, lost[0].Name)
	}
	if err := cmp.Or(err, os.MkdirAll(r.Dir, 0o755)); err != nil {
		return err
	}
	if r.gitDir == HomeGitDir(r.Home) {
		// A backup repository around the home then carries on unchanged.
		if err := writeIfDifferent(filepath.Join(filepath.Dir(r.gitDir), ".gitignore"), "*\n"); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.adoptRecords(), configure(ctx, store)); err != nil {
		return err
	}
	if _, head := store.Head(); !head.IsZero() && !exists(filepath.Join(r.gitDir, "index")) && !r.IsInterrupted() {
		if _, err := store.Git(ctx, "read-tree", "HEAD"); err != nil {
			return err
		}
	}
	if r.gitDir != HomeGitDir(r.Home) {
		return r.finishUnnesting(ctx, store)
	}
	return r.writePointer(store)
}

func configure(ctx context.Context, store *gitstore.Store) error {
	config, err := readConfig(store)
	if err != nil {
		return err
	}
	// A repository of the user's own says that it is not bare. Ours does once it is whole.
	isNew := config[formatKey] == "" &&
		(!IsGitDir(store.Dir()) || config["core.bare"] != "false" && store.Dir() == store.CommonDir())
	if isNew {
		if err := create(ctx, store); err != nil {
			return err
		}
	}
	// Hermes's backup keeps no empty folders, and git knows no repository without these.
	for _, dir := range []string{"refs/heads", "objects"} {
		if err := os.MkdirAll(filepath.Join(store.CommonDir(), dir), 0o755); err != nil {
			return err
		}
	}
	if err := writeRules(store); err != nil || config[formatKey] != "" {
		return err
	}
	if err := os.Chmod(store.Dir(), 0o700); err != nil {
		return err
	}
	file := filepath.Join(store.CommonDir(), "config")
	data, err := regular.ReadFile(file)
	if err != nil {
		return err
	}
	content := string(data)
	if isNew {
		content = strings.Replace(content, "bare = true", "bare = false\n\tlogallrefupdates = true", 1)
	}
	// With directory renames on, a file added to the archive later would break a plain git revert.
	content += fmt.Sprintf("\n[merge]\n\tdirectoryRenames = false\n[curator]\n\tformat = %d\n\tmachine = %s\n",
		formatVersion, newMachineName())
	return durable.WriteFile(file, []byte(content), 0o600)
}

// create makes a bare repository, so that git records no absolute path: a copied home must not point at its original.
func create(ctx context.Context, store *gitstore.Store) error {
	gitDir := store.Dir()
	for _, stale := range []string{"config.lock", "HEAD.lock"} {
		_ = os.Remove(filepath.Join(gitDir, stale))
	}
	durable.Step("git init")
	cmd := gitstore.Command(ctx, "init", "--quiet", "--bare", "--template=", "--initial-branch=main",
		"--object-format=sha1", gitDir)
	cmd.Env = append(cmd.Env, "GIT_DEFAULT_REF_FORMAT=files")
	_, err := store.Output(cmd)
	return err
}

// newMachineName has a random part, so that two clones on one host keep separate state.
func newMachineName() string {
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(strings.ToLower(host), ".")
	if host == "" || strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		host = "machine"
	}
	return host + "-" + change.NewID()[:4]
}

func (r *Repo) writePointer(store *gitstore.Store) error {
	gitDir, err := filepath.EvalSymlinks(r.gitDir)
	if err != nil || gitstore.Pointer(r.Dir) == gitDir {
		return err
	}
	if _, head := store.Head(); !head.IsZero() && isEmptied(r.Location, store.TreeOf(head)) {
		return r.deleted()
	}
	if err := store.Err(); err != nil {
		return err
	}
	return gitstore.SetPointer(r.Dir, gitDir)
}

// isEmptied reports whether a tree has skills and the folder has none of them.
// Bundled skills in a folder with no .git do not count: Hermes copies them into an empty one as it starts.
func isEmptied(at library.Location, tree gitstore.Tree) bool {
	var seeded hermes.Manifest
	if !exists(at.Abs(".git")) {
		seeded, _ = hermes.ReadManifest(at.Dir)
	}
	lacksOwn, hasAny := false, false
	skills := change.Skills(tree)
	for _, skill := range skills {
		isThere := exists(at.Abs(skill))
		_, isSeeded := seeded[change.Name(tree, skill)]
		if isThere && !isSeeded {
			return false
		}
		lacksOwn, hasAny = lacksOwn || !isSeeded, hasAny || isThere
	}
	return len(skills) > 0 && (lacksOwn || !hasAny)
}

func writeIfDifferent(file, content string) error {
	if old, err := regular.ReadFile(file); err == nil && string(old) == content {
		return nil
	}
	return durable.WriteFile(file, []byte(content), 0o644)
}

// identity returns the author of new commits. For a user with no git identity it sets a local one,
// so that plain git revert works, and takes it away again once they have their own.
func (tx *Tx) identity(ctx context.Context) (gitstore.Person, error) {
	person, outer, err := tx.Store.Identities(ctx)
	if err != nil {
		return person, err
	}
	for _, part := range []struct {
		key            string
		value          *string
		outer, standIn string
	}{
		{
			"user.name", &person.Name, outer.Name, Placeholder.Name,
		}, {"user.email", &person.Email, outer.Email, Placeholder.Email},
	} {
		var args []string
		switch {
		case *part.value == "":
			*part.value, args = part.standIn, []string{part.key, part.standIn}
		case tx.config[part.key] == part.standIn && part.outer != "":
			*part.value, args = part.outer, []string{"--unset", part.key}
		}
		if args != nil && !tx.isDry() {
			// Curator's own commits do not need the setting, so a failure stops nothing.
			_, _ = tx.Store.Git(ctx, append([]string{"config", "--local"}, args...)...)
		}
	}
	return person, nil
}
