package change

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// hasManifest is false for a merge of format 1.
func hasManifest(merge Landed) bool {
	_, _, isRecorded := recordOf(merge.After, merge.Copies[0].To)
	return isRecorded
}

// leave takes the sources in c.Copies, which are back from the archive, out of their umbrella, which is now in home.
func (b *Builder) leave(ctx context.Context, c *Change, merge Landed, home string, isLast bool) error {
	u, err := openUmbrella(c.Tree, home)
	if err != nil {
		return err
	}
	var names []string
	for _, copied := range c.Copies {
		r, _, _ := recordOf(merge.After, copied.To)
		names = append(names, r.Name)
		if err := b.carryEditsBack(ctx, c, merge, copied, home); err != nil {
			return err
		}
	}
	if !u.file.IsRegular() {
		return nil
	}
	if isLast {
		names = append(names, Name(merge.Before, merge.Into))
		u.editFront(func(data []byte) []byte { return dropMergedKeys(data, merge, true) })
	}
	gone := u.dropRecords(c, merge, isLast)
	if len(gone) > 0 && gone[0].IsFused {
		unfuse(c, u, merge, gone[0].Parts)
	}
	if isLast && u.Overview == manifestOf(merge.After, merge.Into).Overview {
		u.Overview = manifestOf(merge.Before, merge.Into).Overview
	}
	// The router's lines go first, or their paths would be redirected like any other.
	c.Tree = dropEvals(u.save(c.Tree), merge, home, names)
	for _, r := range gone {
		if err := b.removeCopy(ctx, c, merge, u, r); err != nil {
			return err
		}
	}
	if len(u.Sources) == 0 {
		closeUmbrella(c, u, merge)
	}
	return nil
}

// dropRecords returns the records whose files can go. A fused text is one whole: it stays, with the files that it
// names, until its last source has left, and for good if a later plan has built on it.
func (u *umbrella) dropRecords(c *Change, merge Landed, isLast bool) (gone []record) {
	among := func(copies []Move, r record) bool {
		return slices.Contains(copies, Move{r.Path, merge.Into + "/" + r.Folder})
	}
	isBuiltOn := slices.ContainsFunc(u.Sources, func(r record) bool {
		return r.IsFused && !HasCopy(merge.After, merge.Into+"/"+r.Folder)
	})
	hasDefaultDescription := u.doc().Description == covering(u.names())
	var staying []record
	for _, r := range u.Sources {
		r.HasLeft = r.HasLeft || among(c.Copies, r)
		if r.HasLeft && among(merge.Copies, r) && (!r.IsFused || isLast && !isBuiltOn) {
			gone = append(gone, r)
		} else {
			staying = append(staying, r)
		}
	}
	u.Sources = staying
	for _, r := range gone {
		if !r.IsFused {
			u.dropRoute(r.File)
		}
	}
	if hasDefaultDescription && len(u.names()) > 0 {
		u.editFront(func(data []byte) []byte { return skillmd.SetText(data, "description", covering(u.names())) })
	}
	return gone
}

// unfuse gives the umbrella its earlier text, and after it each block that was written or edited since the merge.
func unfuse(c *Change, u *umbrella, merge Landed, parts []string) {
	was, _ := openUmbrella(merge.Before, merge.Into)
	merged, _ := openUmbrella(merge.After, merge.Into)
	known, own := wordsIn(merged.own, was.own), was.own
	for _, block := range skillmd.Blocks(u.own) {
		if words := block.Words(); words != "" && !known[words] {
			own += u.spell("\n" + block.Standalone())
		}
	}
	u.own = own
	for _, part := range parts {
		if file := u.dir + "/" + part; !exists(c.Tree, file) ||
			c.Tree.File(file).Same(merge.After.File(merge.Into+"/"+part)) {
			c.Tree = c.Tree.With(gitstore.File{Path: file})
			u.dropRoute(part)
		}
	}
}

// filesOf maps the path from the umbrella of each file that is a source's to its path from the source.
// It includes what was added to the source's folder.
func filesOf(tree gitstore.Tree, merge Landed, r record, home string) map[string]string {
	originals := map[string]string{}
	if !r.IsFlat {
		for file := range tree.Files(home+"/"+r.Folder, nil) {
			originals[strings.TrimPrefix(file.Path, home+"/")] = strings.TrimPrefix(file.Path, home+"/"+r.Folder+"/")
		}
	}
	for from, to := range r.names(merge.Before, r.Path, home) {
		if inner := strings.TrimPrefix(from, r.Path+"/"); inner != skillmd.FileName || !r.IsFused {
			originals[strings.TrimPrefix(to, home+"/")] = inner
		}
	}
	return originals
}

// wayOut is the relocation of some of a source's files from its umbrella back to it.
func (b *Builder) wayOut(tree gitstore.Tree, r record, home string, originals map[string]string) relocation {
	back := relocation{tree: tree, library: b.Library, renamed: map[string]string{}}
	for _, file := range slices.Sorted(maps.Keys(originals)) {
		moved := Move{home + "/" + file, r.Path + "/" + originals[file]}
		back.add(moved, map[string]string{moved.From: moved.To}, r.Path)
	}
	if !r.IsFlat {
		back.add(Move{home + "/" + r.Folder, r.Path}, nil, r.Path)
	}
	return back
}

// carryEditsBack merges into a restored source what was edited in its files in the umbrella.
func (b *Builder) carryEditsBack(ctx context.Context, c *Change, merge Landed, copied Move, home string) error {
	r, _, _ := recordOf(merge.After, copied.To)
	if r.isInFolder() {
		return nil // takeOut does it.
	}
	originals := filesOf(c.Tree, merge, r, home)
	back := b.wayOut(c.Tree, r, home, originals)
	// A relative path in an edited file starts from one of the folders above it.
	for file, original := range originals {
		if original != skillmd.FileName {
			back.renamed[path.Dir(home+"/"+file)] = path.Dir(r.Path + "/" + original)
		}
	}
	back.renamed[home] = r.Path
	rename := renameBack(Name(merge.After, merge.Into), r, originals)
	var edits []gitstore.File
	for _, name := range slices.Sorted(maps.Keys(originals)) {
		file, asMerged := c.Tree.File(home+"/"+name), merge.After.File(merge.Into+"/"+name)
		if !file.Exists() || file.Same(asMerged) {
			continue
		}
		base, front := merge.Before.File(r.Path+"/"+originals[name]), ""
		if name == r.File {
			front = r.Front
		}
		edited := file.At(base.Path)
		if content, isText := readText(c.Tree, file); isText || front != "" {
			content = unrewrite(front+content, front+string(merge.After.Read(asMerged.Path)),
				string(merge.Before.Read(base.Path)),
				func(line string) string {
					return back.respell(renameInBody(line, name, rename), file.Path, Owner(c.Tree, file.Path))
				})
			edited.ID = c.Tree.Store().PutBlob([]byte(content))
		}
		merged, clean, err := c.Tree.Store().MergeFile(ctx, base, c.Tree.File(base.Path), edited)
		if err != nil {
			return err
		}
		if !clean {
			return bothEdited(file.Path)
		}
		edits = append(edits, merged)
	}
	c.Tree = c.Tree.With(edits...)
	return nil
}

func bothEdited(file string) error {
	return hint.Errorf("make the two agree, then try again",
		"%s and its archived original were both edited, and the edits conflict", file)
}

// unrewrite gives each line of an edited copy its spelling from before the merge, which adds and removes no lines.
// A line that is new goes through respell.
func unrewrite(edited, asMerged, original string, respell func(line string) string) string {
	spelling := map[string]string{}
	was, is := strings.Split(original, "\n"), strings.Split(asMerged, "\n")
	for i := range min(len(was), len(is)) {
		spelling[is[i]] = was[i]
	}
	lines := strings.Split(edited, "\n")
	for i, line := range lines {
		spelled, isOld := spelling[line]
		if !isOld {
			spelled = asSpelledIn(was, respell(line))
		}
		lines[i] = spelled
	}
	return strings.Join(lines, "\n")
}

// asSpelledIn takes off the backticks that a name got when it was exchanged, if that gives one of the original lines.
func asSpelledIn(original []string, line string) string {
	plain := strings.ReplaceAll(line, "`", "")
	at := slices.IndexFunc(original, func(was string) bool {
		return len(was) < len(line) && len(was) >= len(plain) && strings.ReplaceAll(was, "`", "") == plain
	})
	if at < 0 || slices.Contains(original, line) {
		return line
	}
	return original[at]
}

// removeCopy deletes the files that only this source has, and makes what led to them lead to the source.
func (b *Builder) removeCopy(ctx context.Context, c *Change, merge Landed, u *umbrella, r record) error {
	originals := filesOf(c.Tree, merge, r, u.dir)
	maps.DeleteFunc(originals, func(file, _ string) bool { return u.uses(file) })
	rename := renameBack(Name(merge.After, merge.Into), r, originals)
	c.Tree = c.Tree.With(b.editLoads(c.Tree, []string{Name(merge.After, merge.Into)}, u.dir,
		func(content, file, _ string) string {
			original, was := strings.Split(string(merge.Before.Read(file)), "\n"), strings.Split(content, "\n")
			lines := strings.Split(renameInBody(content, file, rename), "\n")
			for i, line := range lines {
				if !slices.Contains(was, line) {
					lines[i] = asSpelledIn(original, line)
				}
			}
			return strings.Join(lines, "\n")
		})...)
	if r.isInFolder() {
		return b.takeOut(ctx, c, merge, Move{r.Path, merge.Into + "/" + r.Folder}, u.dir+"/"+r.Folder)
	}
	edits, err := b.redirectOthers(b.wayOut(c.Tree, r, u.dir, originals), u.dir, false)
	for file, original := range originals {
		// A fused source that left earlier has not been given the edits since.
		now := c.Tree.File(u.dir + "/" + file)
		isBack := slices.ContainsFunc(c.Copies, func(copied Move) bool { return copied.From == r.Path })
		if isBack || now.Same(merge.After.File(merge.Into+"/"+file)) || now.Same(c.Tree.File(r.Path+"/"+original)) {
			edits = append(edits, gitstore.File{Path: now.Path})
		}
	}
	c.Tree = c.Tree.With(edits...)
	return err
}

// closeUmbrella makes a plain skill of an umbrella with no sources left, or removes it if merges made all of it.
func closeUmbrella(c *Change, last *umbrella, merge Landed) {
	// Its manifest is gone, and its texts may have been redirected.
	u, _ := openUmbrella(c.Tree, last.dir)
	u.Overview, u.Own = last.Overview, ""
	u.front, u.own = skillmd.Cut(c.Tree.Read(u.file.Path))
	u.routes = nil
	u.readRouter()
	u.Overview = ""
	if last.Own != "" {
		u.own = string(c.Tree.Read(last.ownFile())) + u.own
		u.dropRoute(last.Own)
		c.Tree = c.Tree.With(gitstore.File{Path: last.ownFile()})
	}
	u.editFront(func(data []byte) []byte { return dropMergedKeys(data, merge, len(u.routes) > 0) })
	if last.IsNew && len(u.routes) == 0 && strings.TrimSpace(u.own) == "" {
		// With only its title it is hollow, and goes unless it has other files.
		u.own = u.spell("\n# " + u.doc().Name + "\n")
	}
	c.Tree = u.save(c.Tree)
	files := OwnFiles(c.Tree, u.dir)
	hasOnlyFields := !slices.ContainsFunc(files, func(file gitstore.File) bool {
		return !slices.Contains(skillmd.FieldFiles, strings.TrimPrefix(file.Path, u.dir+"/"))
	})
	if last.IsNew && hasOnlyFields && isHollow(Doc(c.Tree, u.dir)) {
		c.Tree = c.Tree.With(removals(files)...)
	}
}

// isWrittenBy reports whether a file of the umbrella is one that [Builder.leave] takes care of.
// The delta goes from the merge back to before it.
func isWrittenBy(merge Landed, delta gitstore.Delta) bool {
	inner := strings.TrimPrefix(delta.Old.Path, merge.Into+"/")
	if !hasManifest(merge) || !layout.Within(delta.Old.Path, merge.Into) || inner == skillmd.CodexFile {
		return false
	}
	return !delta.New.Exists() || inner == ManifestFile || inner == evalsFile ||
		inner == manifestOf(merge.After, merge.Into).Own
}

// rewindUmbrella makes the undo exact, if nothing has changed in the umbrella since the merge.
func rewindUmbrella(c *Change, original gitstore.Tree, merge Landed, home string) {
	if home != merge.Into || Fingerprint(original, home) != Fingerprint(merge.After, home) {
		return
	}
	c.Tree = c.Tree.With(removals(OwnFiles(merge.After, home))...)
	if HasSkill(merge.Before, home) {
		c.Tree = c.Tree.With(OwnFiles(merge.Before, home)...)
	}
}
