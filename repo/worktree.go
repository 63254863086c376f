package repo

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/layout"
)

// Curator updates the files itself, where git's checkout would delete and rewrite them. A rename takes ignored files,
// permissions and a write in flight along with the skill, and every step is atomic and can be repeated after a crash.

func (r *Repo) updateWorkTree(ctx context.Context, store *gitstore.Store, j journal) error {
	config, err := readConfig(store)
	if err != nil {
		return err
	}
	// After a crash a person may have moved the branch on, so the files go to where it is now.
	_, head := store.Head()
	was, landed, want := store.Tree(j.Disk), store.TreeOf(j.Refs[0].New), store.TreeOf(head)
	if !j.Moved && len(j.Moves) > 0 && head == j.Refs[0].New {
		for _, m := range j.Moves {
			if err := r.moveFiles(m); err != nil {
				return err
			}
		}
		j.Moved = true
		if err := r.saveJournal(j); err != nil {
			return err
		}
	}
	w := workTree{r, &disk{Location: r.Location, tree: was, config: config}, map[gitstore.ID]bool{}}
	paths := map[string]bool{}
	for _, delta := range was.Diff(landed) {
		paths[delta.New.Path], w.known[delta.Old.ID], w.known[delta.New.ID] = true, true, true
	}
	for _, m := range j.Moves {
		for _, file := range change.OwnFiles(was, m.From) {
			paths[file.Path], paths[layout.Rebase(file.Path, m.From, m.To)], w.known[file.ID] = true, true, true
		}
	}
	if err := w.update(slices.Sorted(maps.Keys(paths)), want); err != nil {
		return err
	}
	var entries []gitstore.File
	for _, delta := range store.TreeOf(j.Refs[0].Old).Diff(landed) {
		entries = append(entries, want.File(delta.New.Path))
	}
	for _, file := range j.Reindex {
		entries = append(entries, want.File(file))
	}
	return errors.Join(updateIndex(ctx, store, entries), store.Err())
}

// updateIndex waits out the brief locks of editors and shell prompts, which run git status all the time.
func updateIndex(ctx context.Context, store *gitstore.Store, entries []gitstore.File) error {
	err := store.UpdateIndex(ctx, entries)
	for attempt := 0; attempt < 10 && err != nil && strings.Contains(err.Error(), "index.lock"); attempt++ {
		waitUntilGone(filepath.Join(store.Dir(), "index.lock"), time.Second)
		err = store.UpdateIndex(ctx, entries)
	}
	return err
}

type workTree struct {
	repo *Repo
	*disk
	// known holds the contents that git has. No other content is ever replaced or removed.
	known map[gitstore.ID]bool
}

// update makes the files at these paths those of a tree.
func (w workTree) update(paths []string, want gitstore.Tree) error {
	var writes []gitstore.File
	changed := map[string]bool{}
	for _, name := range paths {
		file := want.File(name)
		if file.Mode == gitstore.Gitlink || !file.Exists() && w.isBehindLink(name) {
			continue
		}
		switch have, _, err := w.read(file); {
		case err == nil && have.Same(file) && !w.isBehindLink(name):
			continue
		case err != nil || have.Exists() && !w.known[have.ID] && !w.isBehindLink(name):
			w.repo.Warn(hint.Errorf("the next snapshot records it", "%s was edited while a change landed, and is left as it is", name))
			continue
		case file.Exists():
			writes = append(writes, file)
		default:
			durable.Step("remove " + name)
			if err := os.Remove(w.Abs(name)); err != nil {
				return err
			}
		}
		changed[path.Dir(name)] = true
	}
	for dir := range changed {
		w.repo.removeTempFiles(dir)
		w.repo.pruneFolders(dir)
	}
	// Each write waits for the disk, so several at once finish far sooner.
	var writers errgroup.Group
	writers.SetLimit(16)
	for _, file := range writes {
		writers.Go(func() error { return w.write(file, want.Read(file.Path)) })
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	for dir := range changed {
		_ = durable.SyncDir(w.Abs(dir))
	}
	return nil
}

func (w workTree) isBehindLink(file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(w.Abs(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

func (w workTree) write(file gitstore.File, data []byte) error {
	name := w.Abs(file.Path)
	if err := w.tree.Store().Err(); err != nil {
		return err
	}
	if w.isBehindLink(file.Path) {
		return hint.Errorf("move the link away, then run: curator doctor --fix", "%s is behind a symlink, which curator does not write through", name)
	}
	if file.Mode == gitstore.Symlink && w.config["core.symlinks"] != "false" {
		temp := filepath.Join(filepath.Dir(name), durable.TempPrefix+change.NewID())
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(string(data), temp)); err != nil {
			return err
		}
		return os.Rename(temp, name)
	}
	perm := fs.FileMode(0o644)
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
		perm = info.Mode().Perm() &^ 0o111
	}
	if file.Mode == gitstore.Executable {
		perm |= perm & 0o444 >> 2
	}
	return durable.Replace(name, data, perm)
}

// removeTempFiles clears what a killed write left in a folder.
func (r *Repo) removeTempFiles(dir string) {
	entries, _ := os.ReadDir(r.Abs(dir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), durable.TempPrefix) {
			_ = os.Remove(r.Abs(dir + "/" + entry.Name()))
		}
	}
}

// pruneFolders removes a folder if it is empty, and so on upwards, as git does.
func (r *Repo) pruneFolders(dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(r.Abs(dir)); err == nil && (!info.IsDir() || os.Remove(r.Abs(dir)) != nil) {
			return
		}
	}
}
