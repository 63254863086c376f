package repo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// hide has git ignore private files and skills where no rule of the person's does.
func (p PrivateTx) hide(paths []string) error {
	if len(paths) == 0 || p.tx.isDry() {
		return nil
	}
	return leaveOut(p.tx.Store, ignoredMoved, paths, func(file string) bool {
		return exists(p.tx.Abs(file)) && !slices.Contains(paths, file)
	})
}

// followMoves takes the private files along with the skills that the write has moved so far.
func (p PrivateTx) followMoves() {
	for _, m := range p.tx.moves[p.followed:] {
		p.files, p.disk = m.apply(p.files), m.apply(p.disk)
	}
	p.followed = len(p.tx.moves)
}

func (m move) apply(tree gitstore.Tree) gitstore.Tree {
	var removed, added []gitstore.File
	for file := range tree.Files(m.From, func(dir string) bool { return slices.Contains(m.Stay, dir) }) {
		removed = append(removed, gitstore.File{Path: file.Path})
		added = append(added, file.At(layout.Rebase(file.Path, m.From, m.To)))
	}
	return tree.With(removed...).With(added...)
}

// landAll lands the write, and then its changes to what git does not track.
// A crash between the two loses nothing: the private history has every file that is about to be replaced.
func (tx *Tx) landAll(ctx context.Context) error {
	p := tx.Private
	defer p.store.Close()
	p.returnGoneFiles()
	if err := p.store.Err(); err != nil {
		return err
	}
	atRisk := p.atRisk()
	if err := p.hide(atRisk); err != nil {
		return err
	}
	if err := tx.keepIgnoredInProject(ctx); err != nil {
		return err
	}
	if err := tx.land(ctx); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := tx.recordForProject(ctx); err != nil {
		return err
	}
	if err := p.hideOnlyExposed(ctx, atRisk); err != nil {
		return err
	}
	if err := tx.placeKeys(tx.keys); err != nil {
		return err
	}
	for _, m := range p.moves {
		if err := p.moveOnDisk(ctx, m); err != nil {
			return err
		}
	}
	if err := p.updateFiles(ctx); err != nil {
		return err
	}
	if p.files.ID() != p.store.TreeOf(p.tip).Dir(filesDir).ID() {
		p.commit(change.Header{Action: change.Snapshot, Subject: "snapshot: files that followed their skills"})
	}
	return p.save()
}

// atRisk lists the private skills and files under each .gitignore that the landing changes.
// A rollback or a sync that takes a rule away is no decision to share what it hid here.
func (p PrivateTx) atRisk() []string {
	disk := p.disk
	if disk.ID().IsZero() {
		return nil
	}
	listed := newPathSet(listedPaths(p.tx.Store, ignoredMoved))
	atRisk := map[string]bool{}
	for _, delta := range p.tx.disk.tree.Diff(p.tx.Tree) {
		dir, name := path.Split(delta.New.Path)
		if name != ".gitignore" {
			continue
		}
		for file := range disk.Files(strings.TrimSuffix(dir, "/"), nil) {
			if !listed.covers(file.Path) {
				atRisk[cmp.Or(change.Owner(disk, file.Path), file.Path)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(atRisk))
}

// hideOnlyExposed takes paths off curator's list again where a rule of the person's still hides them.
func (p PrivateTx) hideOnlyExposed(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	isAsked := newPathSet(paths)
	if err := leaveOut(p.tx.Store, ignoredMoved, nil, func(file string) bool { return !isAsked[file] }); err != nil {
		return err
	}
	// An interrupted check must leave them hidden.
	if err := p.hideUnlessIgnored(ctx, paths); err != nil {
		return errors.Join(err, p.hide(paths))
	}
	return nil
}

func (p PrivateTx) moveOnDisk(ctx context.Context, m move) error {
	isPrivateAnywhere, err := p.tx.privateAnywhere(ctx)
	if err != nil {
		return err
	}
	var hidden []string
	if isPrivateAnywhere(m.From) {
		hidden = []string{m.To}
	} else {
		for _, file := range listedPaths(p.tx.Store, ignoredMoved) {
			if layout.Within(file, m.From) {
				hidden = append(hidden, layout.Rebase(file, m.From, m.To))
			}
		}
	}
	if err := p.hideUnlessIgnored(ctx, hidden); err != nil {
		return err
	}
	return p.tx.Repo.moveFiles(m, p.tx.Tree)
}

func (p PrivateTx) hideUnlessIgnored(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	// A skill is hidden if its SKILL.md is.
	asked := make([]string, len(paths))
	for i, name := range paths {
		asked[i] = name
		if change.HasSkill(p.files, name) {
			asked[i] += "/" + skillmd.FileName
		}
	}
	ignored, err := p.tx.Store.WouldIgnore(ctx, asked...)
	if err != nil {
		return err
	}
	var exposed []string
	for i, name := range paths {
		if !ignored[asked[i]] {
			exposed = append(exposed, name)
		}
	}
	return p.hide(exposed)
}

// updateFiles makes the disk hold the private files. Git ignores each before it is written:
// the rule that hid it may have been deleted with it.
func (p PrivateTx) updateFiles(ctx context.Context) error {
	// Rules come first. SKILL.md comes last, so that a skill that a crash leaves half written still counts as gone.
	var rules, docs, others []gitstore.Delta
	var appearing []string
	for _, delta := range p.disk.Diff(p.files) {
		name := delta.New.Path
		if p.tx.Tree.File(name).Exists() {
			continue
		}
		if owner := change.Owner(p.files, name); !delta.Old.Exists() {
			appearing = append(appearing, cmp.Or(owner, name))
		}
		switch path.Base(name) {
		case ".gitignore":
			rules = append(rules, delta)
		case skillmd.FileName:
			docs = append(docs, delta)
		default:
			others = append(others, delta)
		}
	}
	if err := p.place(rules); err != nil {
		return err
	}
	slices.Sort(appearing)
	if err := p.hideUnlessIgnored(ctx, slices.Compact(appearing)); err != nil {
		return err
	}
	return p.place(append(others, docs...))
}

func (p PrivateTx) place(deltas []gitstore.Delta) error {
	for _, delta := range deltas {
		if err := p.tx.placeFile(p.store, delta.Old, delta.New); err != nil {
			return err
		}
	}
	return nil
}

// placeFile writes or removes a file that git does not track, if the disk holds what was seen there.
func (tx *Tx) placeFile(store *gitstore.Store, seen, file gitstore.File) error {
	name, data := tx.Abs(file.Path), store.Blob(file.ID)
	if err := cmp.Or(store.Err(), tx.disk.checkFolder(path.Dir(file.Path))); err != nil {
		return err
	}
	now, _, err := tx.readWithPermissions(file.Path)
	switch {
	case err == nil && now.Same(file):
		return nil
	case err != nil || now.ID != seen.ID || !now.Exists() && exists(name):
		tx.Warn(hint.Errorf("move it away, and try again", "%s is left as it is: curator has no copy of it", file.Path))
		return nil
	case !file.Exists():
		defer tx.Repo.pruneFolders(path.Dir(file.Path))
		return os.Remove(name)
	case file.Mode == gitstore.Symlink:
		_ = os.Remove(name)
		return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(string(data), name))
	}
	return durable.WriteFile(name, data, fs.FileMode(file.Mode).Perm())
}
