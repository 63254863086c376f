package repo

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/text"
)

// A rule in a .gitignore outranks those in info/exclude, so it is this code that keeps key files out of history.

// WithoutKeyFiles returns a tree less its key files.
func WithoutKeyFiles(tree gitstore.Tree) gitstore.Tree { return tree.Without(layout.IsKeyFile, nil) }

// untrackKeys takes the key files among the indexed ones out of the index and off the live branch. They stay on disk.
func (tx *Tx) untrackKeys(ctx context.Context, indexed []string) error {
	var removals []Edit
	var names []string
	var staged []gitstore.File
	for _, file := range indexed {
		switch {
		case !layout.IsKeyFile(file):
		case tx.Tree.File(file).Exists():
			removals, names = append(removals, Edit{File: gitstore.File{Path: file}}), append(names, file)
		default:
			staged = append(staged, gitstore.File{Path: file})
		}
	}
	if len(removals) > 0 {
		tx.record(change.Header{
			Action: change.Snapshot, Actor: change.Curator,
			Subject: "snapshot: stop tracking " + text.Count(len(names), "key file"), Reason: "Key files stay on disk.",
		}, removals)
		tx.warnOfTrackedKeys(names)
	}
	if tx.isDry() {
		return nil
	}
	return tx.Store.UpdateIndex(ctx, staged)
}

func (tx *Tx) warnOfTrackedKeys(files []string) {
	tx.Warn(hint.Errorf("history still has what was committed: revoke any key that was pushed, and make a new one",
		"git tracked %s; a key file is no longer tracked, and stays on disk", text.List(files, 8)))
}

// withholdKeys takes the key files out of a change. The landing puts them on disk, untracked.
func (d *Draft) withholdKeys(c *change.Change) (keys []gitstore.File) {
	for _, delta := range d.Tree.Diff(c.Tree) {
		if delta.New.Exists() && !delta.Old.Exists() && layout.IsKeyFile(delta.New.Path) {
			keys = append(keys, delta.New)
			c.Tree = c.Tree.With(gitstore.File{Path: delta.New.Path})
		}
	}
	return keys
}

// WithShippedKeys adds to an installed skill the key files that its source shipped, such as a ca.pem, so that an update
// does not take them for deleted. The landing may then replace those that nobody has edited.
func (tx *Tx) WithShippedKeys(skill, shipped gitstore.Tree) gitstore.Tree {
	tx.shippedKeys = map[gitstore.ID]bool{}
	for file := range shipped.Files("", nil) {
		if layout.IsKeyFile(file.Path) {
			skill, tx.shippedKeys[file.ID] = skill.With(file), true
		}
	}
	return skill
}

// placeKeys writes the key files that are not on disk, or are as their source shipped them.
func (tx *Tx) placeKeys(keys []gitstore.File) error {
	for _, key := range keys {
		seen, _, _ := tx.disk.read(key)
		if key.Mode == gitstore.Gitlink || exists(tx.Abs(key.Path)) && !tx.shippedKeys[seen.ID] {
			continue
		}
		key.Mode = ownerOnly(key.Mode)
		if err := tx.placeFile(tx.Store, seen, key); err != nil {
			return err
		}
	}
	return nil
}

// keepPulledKeys puts back the key files that plain git deleted when it pulled the commit that untracks them.
func (tx *Tx) keepPulledKeys(ctx context.Context, before gitstore.ID) error {
	was := tx.Store.TreeOf(before)
	var keys []gitstore.File
	for _, delta := range was.Diff(tx.Tree) {
		if !delta.New.Exists() && layout.IsKeyFile(delta.Old.Path) && !exists(tx.Abs(delta.Old.Path)) {
			keys = append(keys, delta.Old)
		}
	}
	if len(keys) == 0 || tx.isDry() {
		return nil
	}
	pulled, err := tx.Store.Log(ctx, "--max-count=1", "--grep=^Curator-Id:",
		tx.Head.String(), "^"+before.String(), "--")
	if err != nil || len(pulled) == 0 {
		return err
	}
	moves := change.InferMoves(was, tx.Tree)
	var names []string
	for _, key := range keys {
		skill := change.Owner(was, key.Path)
		if i := slices.IndexFunc(moves, func(moved change.Move) bool { return moved.From == skill }); i >= 0 {
			key.Path = layout.Rebase(key.Path, skill, moves[i].To)
		}
		if tx.Tree.File(key.Path).Exists() || skill != "" && change.Owner(tx.Tree, key.Path) == "" {
			continue
		}
		if err := tx.placeKeys([]gitstore.File{key}); err != nil {
			return err
		}
		names = append(names, key.Path)
	}
	if len(names) > 0 {
		tx.warnOfTrackedKeys(names)
	}
	return nil
}
