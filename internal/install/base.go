package install

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/npxlock"
	"curator/repo"
)

// BaseRefs keep the source's own files for each update that merged local edits, since no commit holds those.
const BaseRefs = "refs/curator/upstream/"

func baseRef(content string) string { return BaseRefs + strings.TrimPrefix(content, "sha256:") }

func keepBase(tx *repo.Tx, in records.Installation, upstream gitstore.Tree) {
	if tx.Store.Ref(baseRef(in.Content)).IsZero() {
		tx.SetRef(baseRef(in.Content), tx.Store.PutCommit(gitstore.Commit{
			Tree: upstream.ID(), Author: tx.Store.Commit(tx.Tip).Author, Time: tx.Now, Message: "upstream\n",
		}))
	}
}

// findBase looks for the files that have the installed version's hash. Without them it returns an empty tree.
func (m *merger) findBase(
	ctx context.Context, tx *repo.Tx, in records.Installation,
) (base gitstore.Tree, found bool, err error) {
	none := tx.Store.NewTree()
	candidates := []gitstore.Tree{tx.Tree.Dir(in.Path)}
	if ref := baseRef(in.Content); gitstore.ValidPath(ref) {
		candidates = append(candidates, tx.Store.TreeOf(tx.Store.Ref(ref)))
	}
	if m.fetchedBase != nil && npxlock.IsHash(in.Content) {
		// It was found by that hash, which covers the source's own links and not the copies made of them.
		return treeOf(tx.Store, m.fetchedBase), true, nil
	} else if m.fetchedBase != nil {
		candidates = append(candidates, treeOf(tx.Store, m.fetchedBase))
	}
	commits, err := tx.Log(ctx, []string{in.Path}, "--full-history")
	if err != nil {
		return none, false, err
	}
	for _, commit := range commits {
		candidates = append(candidates, tx.Store.Tree(commit.Tree).Dir(in.Path))
	}
	for _, tree := range candidates {
		if records.HasHash(tree, in.Content) {
			return tree, true, nil
		}
	}
	if !m.triedFetch && (in.Revision != "" || npxlock.IsHash(in.Content)) {
		return none, false, missingBaseError{in}
	}
	for _, commit := range commits {
		if npxlock.IsHash(in.Content) && records.NpxWrote(change.ParseHeader(commit), in.Path) {
			return tx.Store.Tree(commit.Tree).Dir(in.Path), true, nil
		}
	}
	return none, false, nil
}

func treeOf(store *gitstore.Store, b *hub.Bundle) gitstore.Tree {
	files := make([]gitstore.File, len(b.Files))
	for i, f := range b.Files {
		files[i] = store.NewFile(f.Path, f.Data)
		if f.Executable {
			files[i].Mode = gitstore.Executable
		}
	}
	return store.NewTree(files...)
}

// installationOf adds bundled skills to what history and lock.json say. Hermes's manifest is left as it is,
// so curator's last update is the installed version until Hermes changes the manifest itself.
func installationOf(
	v *repo.View, skill *library.Skill, installed map[string]records.Installation,
) (records.Installation, bool) {
	in, ok := installed[skill.Path]
	if skill.Origin != library.Bundled {
		return in, ok && in.Kind != records.BundledSource
	}
	if shipped := v.Library.Manifest[skill.Name]; !ok || in.WasContent != shipped {
		in = records.Installation{
			Path: skill.Path, Kind: records.BundledSource, Identifier: skill.Name, Trust: string(hub.Builtin),
			Content: shipped,
		}
	}
	return in, true
}

// isAsShipped reports whether Hermes will update a bundled skill by itself.
func isAsShipped(skill *library.Skill, hash string) bool {
	files, dir := map[string][]byte{}, os.DirFS(skill.Dir)
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name], err = fs.ReadFile(dir, name)
		}
		return err
	})
	return hash == "" || err == nil && hermes.BundledHash(files) == hash
}
