package change

import (
	"context"
	"path"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// Unmerge brings one source of a merge back, and takes it out of its umbrella.
func (b *Builder) Unmerge(
	ctx context.Context, tree gitstore.Tree, merge Landed, source string, follow Follow,
) (Change, error) {
	c := Change{Header{
		Action: Restore, Subject: Subject(Restore, []string{source}, ""), Reason: "Taken out of " + merge.Into + ".",
		Skills: []string{source}, Into: merge.Into,
	}, tree}
	return c, b.unmerge(ctx, &c, merge, []string{source}, follow)
}

func (b *Builder) unmerge(ctx context.Context, c *Change, merge Landed, sources []string, follow Follow) error {
	// The umbrella may itself have been moved, archived or merged since.
	recorded, original := follow, c.Tree
	follow = follow.withMoves(merge.After, original)
	home := follow(merge.Into)
	isLast := true
	c.Copies = nil
	for _, copied := range merge.Copies {
		now := layout.Rebase(copied.To, merge.Into, home)
		moved := slices.IndexFunc(merge.Moves, func(move Move) bool { return move.From == copied.From })
		if moved < 0 || !slices.Contains(sources, copied.From) {
			isLast = isLast && !HoldsSource(c.Tree, now)
			continue
		}
		// It has left this umbrella already, and may have been moved, archived or merged again since.
		if !HoldsSource(c.Tree, now) {
			isLive := HasSkill(c.Tree, copied.From) || liveAt(merge.Before, c.Tree, copied.From) != ""
			if isLive || recorded(copied.From) != layout.Rebase(copied.To, merge.Into, recorded(merge.Into)) {
				continue
			}
		}
		if err := unarchive(ctx, c, merge, merge.Moves[moved]); err != nil {
			return err
		}
		c.Copies = append(c.Copies, copied)
		if hasManifest(merge) {
			continue
		}
		// The index line goes first, or its link would be redirected like any other.
		link := indexLink(merge.Into, CopyNames(merge.Before, merge.After, copied)[copied.From+"/"+skillmd.FileName])
		if index := umbrellaFile(c.Tree, home); index.IsRegular() {
			index.ID = c.Tree.Store().PutBlob([]byte(dropFromIndex(string(c.Tree.Read(index.Path)), link)))
			c.Tree = c.Tree.With(index)
		}
		if err := b.takeOut(ctx, c, merge, copied, now); err != nil {
			return err
		}
	}
	if len(c.Copies) == 0 {
		return nil
	}
	if hasManifest(merge) {
		if err := b.leave(ctx, c, merge, home, isLast); err != nil {
			return err
		}
	}
	if isLast {
		if err := b.revertOtherFiles(ctx, c, original, merge, follow); err != nil {
			return err
		}
		if hasManifest(merge) {
			rewindUmbrella(c, original, merge, home)
		} else {
			trimUmbrella(c, original, merge, home)
		}
	}
	b.restoreRelated(c, merge, follow, isLast)
	return settleFields(c, original, merge, home)
}

// unarchive brings a source back as it was before the merge, with any edits to its archived files since.
// A merge that was undone and redone may have archived an older version than the one that it took in.
func unarchive(ctx context.Context, c *Change, merge Landed, move Move) error {
	alone, err := FromHistory(moveSkill(merge.After, move.Reversed()), merge.Before, move.From, move.From)
	if err != nil {
		return err
	}
	return revertPaths(ctx, c, Landed{Header: Header{Moves: []Move{move}}, Before: alone.Tree, After: merge.After})
}

// umbrellaFile returns the SKILL.md of an umbrella, which has another name once the umbrella is merged in turn.
func umbrellaFile(tree gitstore.Tree, home string) gitstore.File {
	if file := tree.File(path.Join(home, skillmd.FileName)); file.Exists() {
		return file
	}
	return tree.File(path.Join(home, MergedFile))
}

// takeOut deletes a source's copy, which is now in dir, after merging any edits to it into the restored skill.
func (b *Builder) takeOut(ctx context.Context, c *Change, merge Landed, copied Move, dir string) error {
	originals, asMerged := map[string]string{}, map[string]gitstore.File{}
	for original, name := range CopyNames(merge.Before, merge.After, copied) {
		now := layout.Rebase(name, copied.To, dir)
		originals[now], asMerged[now] = original, merge.After.File(name)
	}
	back := relocation{tree: c.Tree, library: b.Library, renamed: map[string]string{}}
	back.add(Move{dir, copied.From}, originals, copied.From)
	edits, err := b.redirectOthers(back, "", false)
	if err != nil {
		return err
	}
	copies := slices.Collect(c.Tree.Files(dir, nil))
	for _, file := range copies {
		if file.Same(asMerged[file.Path]) {
			continue
		}
		edited := back.carry(file, Owner(c.Tree, file.Path))
		base, archived := merge.Before.File(edited.Path), c.Tree.File(edited.Path)
		merged, clean, err := c.Tree.Store().MergeFile(ctx, base, archived, edited)
		if err != nil {
			return err
		}
		if !clean {
			return bothEdited(file.Path)
		}
		edits = append(edits, merged)
	}
	for now, original := range originals {
		if hasLeft(c.Tree, asMerged, dir, now) && c.Tree.File(original).Same(merge.Before.File(original)) {
			edits = append(edits, gitstore.File{Path: original})
		}
	}
	c.Tree = c.Tree.With(append(edits, removals(copies)...)...)
	return nil
}

// hasLeft reports whether a file of a copy belonged to a skill that was merged into it, and taken out since.
// Any other file that was deleted from a copy comes back from the archive.
func hasLeft(tree gitstore.Tree, asMerged map[string]gitstore.File, copied, file string) bool {
	for dir := path.Dir(file); layout.Within(dir, copied); dir = path.Dir(dir) {
		if was := asMerged[dir+"/"+ManifestFile]; was.Exists() && !was.Same(tree.File(dir+"/"+ManifestFile)) {
			return exists(tree, copied) && !exists(tree, file)
		}
	}
	for dir := path.Dir(file); dir != copied; dir = path.Dir(dir) {
		if asMerged[dir+"/"+MergedFile].Exists() && path.Base(path.Dir(dir)) == "references" && !exists(tree, dir) {
			return exists(tree, copied)
		}
	}
	return false
}

// revertOtherFiles undoes the merge's edits to other files, where that is clean. Their paths were respelled already,
// so a file that has changed too much since is simply left.
func (b *Builder) revertOtherFiles(
	ctx context.Context, c *Change, original gitstore.Tree, merge Landed, follow Follow,
) error {
	var edits []gitstore.File
	for _, delta := range merge.After.Diff(merge.Before) {
		file := delta.Old.Path
		inCopy := slices.ContainsFunc(merge.Copies, func(copied Move) bool { return layout.Within(file, copied.To) })
		if inCopy || isWrittenBy(merge, delta) || !delta.Old.Exists() || layout.IsArchived(file) ||
			file == merge.Into+"/"+skillmd.FileName {
			continue
		}
		now := followFile(c.Tree, file, Owner(merge.After, file), follow)
		if owner := Owner(c.Tree, now.Path); owner != merge.Into && b.mayEdit(owner) != nil {
			continue
		}
		if now.Exists() && original.File(now.Path).Same(delta.Old) {
			now = delta.Old.At(now.Path)
		}
		merged, clean, err := c.Tree.Store().MergeFile(ctx, delta.Old, now, delta.New)
		if err != nil {
			return err
		}
		if clean {
			edits = append(edits, merged)
		}
	}
	c.Tree = c.Tree.With(edits...)
	return nil
}

// followFile returns a file of a skill where it is now: the skill may have been archived or merged since.
func followFile(tree gitstore.Tree, file, skill string, follow Follow) gitstore.File {
	if skill == "" || HasSkill(tree, skill) {
		return tree.File(file)
	}
	if file == skill+"/"+skillmd.FileName {
		return umbrellaFile(tree, follow(skill))
	}
	return tree.File(layout.Rebase(file, skill, follow(skill)))
}

// dropMergedKeys takes back what a merge wrote in the frontmatter, if nobody has changed it since.
func dropMergedKeys(data []byte, merge Landed, hasSources bool) []byte {
	before, after, now := Doc(merge.Before, merge.Into), Doc(merge.After, merge.Into), skillmd.Parse(data)
	original := merge.Before.Read(merge.Into + "/" + skillmd.FileName)
	if before.Description != "" && before.Description != after.Description && now.Description == after.Description {
		data = skillmd.SetText(data, "description", before.Description)
	}
	// Tags, licences and platforms may be those of other sources too.
	if hasSources {
		return data
	}
	if original != nil && !slices.Equal(before.Platforms, after.Platforms) &&
		slices.Equal(now.Platforms, after.Platforms) {
		data = skillmd.CopyList(data, original, platformsKey)
	}
	if before.License != after.License && now.License == after.License {
		data = skillmd.SetText(data, "license", before.License)
	}
	if !slices.Equal(before.Tags, after.Tags) && slices.Equal(now.Tags, after.Tags) {
		data = skillmd.CopyList(data, original, "tags")
	}
	return data
}
