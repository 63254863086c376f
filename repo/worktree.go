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
	"curator/internal/library/layout"
	"curator/internal/skillmd"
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
		if err := r.moveAll(j.Moves, was); err != nil {
			return err
		}
		j.Moved = true
		if err := r.saveJournal(j); err != nil {
			return err
		}
	}
	w := workTree{
		repo: r, disk: &disk{Location: r.Location, tree: was, config: config},
		known: map[gitstore.ID]bool{}, edited: map[string]bool{},
	}
	paths := map[string]bool{}
	for _, delta := range was.Diff(landed) {
		paths[delta.New.Path], w.known[delta.Old.ID], w.known[delta.New.ID] = true, true, true
	}
	for _, m := range j.Moves {
		for _, file := range change.OwnFiles(was, m.From) {
			paths[file.Path], paths[layout.Rebase(file.Path, m.From, m.To)], w.known[file.ID] = true, true, true
		}
		if m.Umbrella != "" {
			w.umbrellas = append(w.umbrellas, m.Umbrella+"/"+skillmd.FileName)
		}
	}
	w.umbrellas = slices.Compact(w.umbrellas)
	if slices.ContainsFunc(j.Moves, func(m move) bool { return m.isLost(landed, want) }) {
		// A commit of half-moved files has the skill in neither place, so what is on disk must stay for the next
		// snapshot.
		maps.DeleteFunc(paths, func(name string, _ bool) bool {
			return landed.File(name).Exists() && !want.File(name).Exists()
		})
	}
	if err := w.update(ctx, slices.Sorted(maps.Keys(paths)), want); err != nil {
		return err
	}
	var entries []gitstore.File
	for _, delta := range store.TreeOf(j.Refs[0].Old).Diff(landed) {
		entries = append(entries, want.File(delta.New.Path))
	}
	for _, file := range j.Reindex {
		entries = append(entries, want.File(file))
	}
	if err := errors.Join(updateIndex(ctx, store, entries), store.Err()); err != nil {
		return err
	}
	return w.confirmUmbrellas(ctx, want)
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
	// known holds the contents that git has. No other content is ever removed, or replaced by less than a merge of it.
	known map[gitstore.ID]bool
	// umbrellas holds the SKILL.md of each skill that the landing merges others into.
	umbrellas []string
	// edited holds the files that were found edited since the snapshot.
	edited map[string]bool
}

// replacement is a file to write, and what was last seen in its place.
type replacement struct {
	seen, file gitstore.File
	// growing holds the bytes that were seen, if more may be added to them before the write.
	growing []byte
}

// update makes the files at these paths those of a tree. It looks again at any that is edited meanwhile.
func (w workTree) update(ctx context.Context, paths []string, want gitstore.Tree) error {
	for attempt := range maxAttempts {
		var err error
		paths, err = w.tryUpdate(ctx, paths, want, attempt > 0)
		if err != nil || len(paths) == 0 {
			return err
		}
	}
	return stillEdited(paths[0])
}

func (w workTree) tryUpdate(
	ctx context.Context, paths []string, want gitstore.Tree, isRetry bool,
) (edited []string, err error) {
	var writes []replacement
	changed, emptied := map[string]bool{}, map[string]bool{}
	for _, name := range paths {
		file := want.File(name)
		if file.Mode == gitstore.Gitlink || !file.Exists() && w.isBehindLink(name) {
			continue
		}
		have, data, err := w.read(file)
		if err == nil && have.Same(file) && !w.isBehindLink(name) {
			continue
		}
		if err == nil && have.Exists() && !w.known[have.ID] && !w.isBehindLink(name) {
			w.tree.Store().PutBlob(data)
			w.edited[name] = true
			file, err = w.withEdit(ctx, have, file)
		}
		switch {
		case errors.Is(err, errHasChange):
			continue
		case err != nil:
			w.warnOfEdit(name)
			continue
		case file.Exists() && isRetry && have.IsRegular():
			writes = append(writes, replacement{have, file, data})
		case file.Exists():
			writes = append(writes, replacement{have, file, nil})
		default:
			durable.Step("remove " + name)
			if err := os.Remove(w.Abs(name)); err != nil {
				return nil, err
			}
			emptied[path.Dir(name)] = true
		}
		changed[path.Dir(name)] = true
	}
	for dir := range changed {
		w.repo.removeTempFiles(dir)
	}
	for dir := range emptied {
		w.repo.pruneFolders(dir)
	}
	if edited, err = w.writeAll(writes); err != nil {
		return nil, err
	}
	var syncs errgroup.Group
	syncs.SetLimit(16)
	for dir := range changed {
		syncs.Go(func() error { return durable.SyncDir(w.Abs(dir)) })
	}
	_ = syncs.Wait()
	return edited, nil
}

// writeAll returns the files that it left because they were no longer as seen.
func (w workTree) writeAll(writes []replacement) (edited []string, err error) {
	// Each write waits for the disk, so several at once finish far sooner.
	var writers errgroup.Group
	writers.SetLimit(16)
	edited = make([]string, len(writes))
	for i, r := range writes {
		writers.Go(func() error {
			err := w.write(r)
			if errors.Is(err, errEdited) {
				edited[i], err = r.file.Path, nil
			}
			return err
		})
	}
	err = writers.Wait()
	return slices.DeleteFunc(edited, func(name string) bool { return name == "" }), err
}

func (d *disk) isBehindLink(file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(d.Abs(dir)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}

func (w workTree) write(r replacement) error {
	file := r.file
	name, data := w.Abs(file.Path), w.tree.Store().Blob(file.ID)
	if err := w.tree.Store().Err(); err != nil {
		return err
	}
	if w.isBehindLink(file.Path) {
		return hint.Run("move the link away, then run:", "doctor",
			"--fix").Errorf("%s is behind a symlink, which curator does not write through", name)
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
		perm = info.Mode().Perm()
	}
	switch isExecutable := perm&0o100 != 0; {
	case file.Mode == gitstore.Executable && !isExecutable:
		perm |= perm & 0o444 >> 2
	case file.Mode != gitstore.Executable && isExecutable:
		perm &^= 0o111
	}
	if len(r.growing) > 0 {
		return replaceGrowing(name, r.growing, data, perm)
	}
	return durable.ReplaceIf(name, data, perm, func() error {
		if now, _, err := w.read(file); err != nil || !now.Same(r.seen) {
			return errEdited
		}
		return nil
	})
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
