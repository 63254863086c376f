package history

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// driftBase is the version of a skill that drift is measured from.
type driftBase struct {
	// tree is empty if only the version's hash is known.
	tree gitstore.Tree
	// words complete "the skill …".
	words string
	// since are the steps that lead from it to the disk.
	since []step
	// isVague says that the tree is a guess, so that some differences may not show.
	isVague bool
}

// upstream says which version a bundled or installed skill is meant to be.
type upstream struct {
	words, hash string
	// shipped is Hermes's own copy, which may be of a later release.
	shipped gitstore.Tree
}

func (d *drifter) upstreamOf(skill *library.Skill) upstream {
	in, isInstalled := d.installed[skill.Path]
	if skill.Origin != library.Bundled {
		return upstream{words: "as installed", hash: in.Content}
	}
	up := upstream{"as shipped", d.view.Library.Manifest[skill.Name], d.shippedCopy(skill.Name)}
	switch {
	case isInstalled && in.Kind == records.BundledSource && in.WasContent == up.hash:
		// curator update has merged a later release since Hermes wrote its manifest.
		up.hash = in.Content
	case up.hash == "" && !isEmpty(up.shipped):
		up.hash = hermes.BundledHash(up.shipped.Contents())
	}
	return up
}

func (up upstream) is(tree gitstore.Tree) bool {
	return !isEmpty(tree) && hermes.HasHash(tree.Contents(), up.hash)
}

// readFolder reads a skill as Hermes hashes it: with nested skills and files that git ignores, but no caches.
func readFolder(dir string) map[string][]byte {
	files, root := map[string][]byte{}, os.DirFS(dir)
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && layout.IsCache(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := fs.Stat(root, name); err == nil && info.Mode().IsRegular() &&
			info.Size() <= layout.MaxFileSize && !layout.IsCache(info.Name()) {
			files[name], _ = fs.ReadFile(root, name)
		}
		return nil
	})
	return files
}

func (d *drifter) shippedCopy(name string) gitstore.Tree {
	var files []gitstore.File
	if named := d.shipped().Named(name); len(named) > 0 {
		for file, data := range readFolder(named[0].Dir) {
			files = append(files, d.view.Store.NewFile(file, data))
		}
	}
	return d.view.Store.NewTree(files...)
}

// baselineOf finds an upstream version in history, beside it, in Hermes's install, or by undoing the agent's calls.
func (up upstream) baselineOf(store *gitstore.Store, steps []step, calls []stores.SkillCall) driftBase {
	for i, s := range slices.Backward(steps) {
		if up.is(s.is) {
			return driftBase{tree: s.is, words: up.words, since: steps[i+1:]}
		}
	}
	first := steps[0].is
	rewound, isExact := rewind(first, between(calls, time.Time{}, steps[0].time), up.is)
	candidates := []gitstore.Tree{withModesOf(up.shipped, first), rewound}
	ref := "refs/curator/upstream/" + strings.TrimPrefix(up.hash, "sha256:")
	if gitstore.ValidPath(ref) && !store.Ref(ref).IsZero() {
		// An update that merged local edits keeps the source's own files here.
		if kept := store.TreeOf(store.Ref(ref)); up.is(kept) {
			return up.mergedOver(kept, store, steps, calls)
		}
	}
	if i := slices.IndexFunc(candidates, up.is); i >= 0 {
		return startingAt(candidates[i], up.words, steps)
	}
	if !isExact {
		b := startingAt(rewound, up.words+", as far as the agent's calls can be undone", steps)
		b.isVague = true
		return b
	}
	if !isEmpty(up.shipped) {
		return startingAt(candidates[0], "as Hermes ships it now, which is a later release", steps)
	}
	return driftBase{words: up.words}
}

// mergedOver measures from an updated version, and keeps the edits from before the update in the account.
func (up upstream) mergedOver(kept gitstore.Tree, store *gitstore.Store, steps []step,
	calls []stores.SkillCall,
) driftBase {
	b := driftBase{tree: kept, words: up.words, since: steps[1:]}
	for i, s := range slices.Backward(steps) {
		older := upstream{hash: s.Get("Was-Content")}
		if i > 0 && s.Action == change.Update && s.Get("Content") == up.hash && older.hash != "" {
			if before := older.baselineOf(store, steps[:i], calls); !isEmpty(before.tree) {
				b.since = slices.Concat(before.since, steps[i:])
			}
			break
		}
	}
	return b
}

// withModesOf is for a copy whose modes say nothing: packages and Hermes's hashes both drop them.
func withModesOf(tree, like gitstore.Tree) gitstore.Tree {
	var files []gitstore.File
	for file := range tree.Files("", nil) {
		if other := like.File(file.Path); other.IsRegular() && other.Mode != file.Mode {
			file.Mode = other.Mode
			files = append(files, file)
		}
	}
	return tree.With(files...)
}

// startingAt is a baseline from before history: the skill's first appearance becomes a change from it.
func startingAt(tree gitstore.Tree, words string, steps []step) driftBase {
	steps = slices.Clone(steps)
	steps[0].was = tree
	return driftBase{tree: tree, words: words, since: steps}
}

// localBaseline is the skill as its create call wrote it, or else as it first appeared.
func localBaseline(steps []step, calls []stores.SkillCall) driftBase {
	first := steps[0]
	b := driftBase{tree: first.is, words: "as created", since: steps[1:]}
	if first.isRecorded() {
		return b
	}
	earlier := slices.DeleteFunc(slices.Clone(calls), func(call stores.SkillCall) bool {
		return call.Time.After(first.time.Add(earlySlack))
	})
	for i, call := range slices.Backward(earlier) {
		if call.Action == opDelete && call.Time.Before(first.time) {
			earlier = earlier[i+1:]
			break
		}
		if call.Action == opCreate {
			store := first.is.Store()
			created := store.NewTree(store.NewFile(skillmd.FileName, []byte(call.Content)))
			return startingAt(withModesOf(created, first.is), "as created in the session "+call.Session, steps)
		}
	}
	if first.Action.Kind().Begins || first.Commit.IsZero() {
		b.words = "as first seen"
	}
	earlier = slices.DeleteFunc(earlier, func(call stores.SkillCall) bool {
		return call.Time.After(first.time.Add(time.Second))
	})
	if rewound, isExact := rewind(first.is, earlier, nil); !isExact || rewound.ID() != first.is.ID() {
		b.tree, b.words, b.isVague = rewound, "before the agent's first recorded edit", !isExact
	}
	return b
}

// shippedPath returns where Hermes puts a bundled skill.
func (d *drifter) shippedPath(name string) string {
	if named := d.shipped().Named(name); len(named) > 0 {
		return named[0].Path
	}
	return path.Clean(name)
}
