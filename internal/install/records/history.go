// Package records says where installed skills came from, and which findings a person has accepted.
// Commits carry both as trailers, and Hermes's lock.json is kept in step with them.
package records

import (
	"context"
	"path"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// BundledSource is the [Installation.Kind] of an update to a skill that ships with Hermes. It has no entry in
// lock.json.
const BundledSource = "bundled"

// Installation says where a skill came from. Commits carry it as trailers, so it follows every revert and pull.
type Installation struct {
	Path string
	// Kind, Identifier and Ref name the source, and Revision is what the source gave.
	Kind, Identifier, Ref, Revision string
	Pinned, Forced                  bool
	Trust, Verdict                  string
	// Content is the hash of the files as the source had them, without local edits.
	Content string
	// WasContent and WasRevision are what an update replaced.
	WasContent, WasRevision string
	// NpxHash is what the lock of "npx skills" said of the skill at the time, if it listed it.
	NpxHash string
	// Files are the skill's files at the time.
	Files []string

	// commit is zero for what Hermes installed.
	commit gitstore.ID
	action change.Action
	at     time.Time
}

type trailerField struct {
	key   string
	value *string
}

func (in *Installation) texts() []trailerField {
	return []trailerField{
		{"Source", &in.Identifier},
		{"Source-Kind", &in.Kind},
		{"Ref", &in.Ref},
		{"Revision", &in.Revision},
		{"Trust", &in.Trust},
		{"Verdict", &in.Verdict},
		{"Content", &in.Content},
		{"Was-Content", &in.WasContent},
		{"Was-Revision", &in.WasRevision},
		{"Npx-Hash", &in.NpxHash},
	}
}

// Trailers spells the installation for the header of a change whose first skill is its Path.
func (in Installation) Trailers() []change.Trailer {
	var trailers []change.Trailer
	for _, field := range in.texts() {
		trailers = append(trailers, change.Trailer{Key: field.key, Value: *field.value})
	}
	if in.Pinned {
		trailers = append(trailers, change.Trailer{Key: "Pinned", Value: "true"})
	}
	if in.Forced {
		trailers = append(trailers, change.Trailer{Key: "Forced", Value: "true"})
	}
	return trailers
}

// HasInstallation reports whether a commit records an [Installation].
func HasInstallation(h change.Header) bool {
	return h.Get("Source-Kind") != "" && len(h.Skills) > 0 && gitstore.ValidPath(h.Skills[0])
}

// pathHistory is what the commits say about one path.
type pathHistory struct {
	// standing are the records that no revert has undone, newest first.
	standing []Installation
	// changed is when a record was last made or undone.
	changed time.Time
}

func readHistory(ctx context.Context, store *gitstore.Store, head gitstore.ID) (map[string]*pathHistory, error) {
	if head.IsZero() {
		return nil, nil
	}
	commits, err := store.Log(ctx, "--topo-order", "--grep=^Curator-Source-Kind:", "--grep=^Curator-Reverts:",
		"--grep=This reverts commit", head.String(), "--")
	histories, undoneAt := map[string]*pathHistory{}, map[gitstore.ID]time.Time{}
	for _, commit := range commits {
		h := change.ParseHeader(commit)
		when, isUndone := undoneAt[commit.ID]
		if !isUndone {
			when, undoneAt[h.Reverts] = commit.Time, commit.Time
		}
		if !HasInstallation(h) {
			continue
		}
		in := Installation{
			Path: h.Skills[0], Pinned: h.Get("Pinned") != "", Forced: h.Get("Forced") != "", commit: commit.ID,
			action: h.Action, at: commit.Time,
		}
		for _, field := range in.texts() {
			*field.value = h.Get(field.key)
		}
		if histories[in.Path] == nil {
			histories[in.Path] = &pathHistory{changed: when}
		}
		histories[in.Path].add(in, isUndone, commit.Parent())
	}
	return histories, err
}

// add takes records newest first. An undone update or uninstall still says what was there before it,
// which nothing else does if Hermes made the install. That counts only until an older record turns up.
func (h *pathHistory) add(in Installation, isUndone bool, parent gitstore.ID) {
	if last := len(h.standing) - 1; last >= 0 && h.standing[last].action == change.Revert {
		h.standing = h.standing[:last]
	}
	if isUndone && in.action == change.Install {
		return
	}
	if isUndone && in.action == change.Update {
		in.Content, in.Revision, in.Ref, in.Pinned = in.WasContent, in.WasRevision, "", false
	}
	if isUndone {
		in.action, in.commit = change.Revert, parent
	}
	h.standing = append(h.standing, in)
}

// current returns the record of the skill that head has, or false if it has none, or another skill in its place.
// It follows a skill that was moved by hand, if lock.json still lists it or its text is unchanged.
func (h *pathHistory) current(
	ctx context.Context, store *gitstore.Store, head gitstore.ID, isListed bool,
) (Installation, bool, error) {
	if len(h.standing) == 0 {
		return Installation{}, false, nil
	}
	tree, in := store.TreeOf(head), h.standing[0]
	treeOf := func(record Installation) gitstore.Tree {
		if record.action == change.Uninstall {
			return store.TreeOf(store.Commit(record.commit).Parent())
		}
		return store.TreeOf(record.commit)
	}
	// A rollback names no commit, but it leaves the files as an older record had them.
	same := slices.IndexFunc(h.standing, func(old Installation) bool {
		return treeOf(old).Dir(in.Path).ID() == tree.Dir(in.Path).ID()
	})
	in = h.standing[max(same, 0)]
	then := treeOf(in)
	for file := range then.Dir(in.Path).Files("", nil) {
		in.Files = append(in.Files, file.Path)
	}
	manifest := then.File(in.Path + "/" + skillmd.FileName)
	switch {
	case !change.HasSkill(tree, in.Path):
		moved := slices.DeleteFunc(change.Skills(tree), func(skill string) bool {
			return path.Base(skill) != path.Base(in.Path) || change.HasSkill(then, skill) ||
				!isListed && !tree.File(skill+"/"+skillmd.FileName).Same(manifest)
		})
		if len(moved) != 1 {
			return in, false, nil
		}
		in.Path = moved[0]
		return in, true, nil
	case same >= 0:
		return in, true, nil
	}
	replaced, err := wasReplaced(ctx, store, in, manifest, head)
	return in, !replaced, err
}

// wasReplaced reports whether someone wrote a new skill at the path after the installed one had gone.
func wasReplaced(
	ctx context.Context, store *gitstore.Store, in Installation, manifest gitstore.File, head gitstore.ID,
) (bool, error) {
	arrivals, err := store.Log(ctx, "--full-history", "--no-renames", "--diff-filter=A",
		head.String(), "^"+in.commit.String(), "--", manifest.Path)
	return slices.ContainsFunc(arrivals, func(commit gitstore.Commit) bool {
		c := change.Load(store, commit.ID)
		cameBack := c.After.File(manifest.Path).Same(manifest) ||
			slices.ContainsFunc(c.Moves, func(m change.Move) bool {
				return m.To == in.Path && layout.IsArchived(m.From)
			})
		return !cameBack && !c.Action.Kind().GoesBack
	}), err
}
