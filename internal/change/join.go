package change

import (
	"context"
	"maps"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/layout"
	"curator/internal/skillmd"
)

// Join is a three-way merge of two versions of a library. It follows skills by path and name, never by likeness.
//
// An edit follows a skill that the other side renamed or restored. A skill that one side archived, merged away
// or deleted stays if the other side edited it, so that no edit ends up where nobody looks.
type Join struct {
	Base, Ours, Theirs gitstore.Tree
	// Needed, if set, says why a skill that they removed must stay here, or is "".
	Needed func(skill string) string
	// Winner, if set, names the side that wins a conflict in a file, or is "".
	Winner func(file string) gitstore.Side
}

// Joined is the outcome of a [Join].
type Joined struct {
	// Tree has our version of each file in Conflicts.
	Tree      gitstore.Tree
	Conflicts []string
	Kept      []Kept
}

// Kept is a skill or file that stays although one side removed it.
type Kept struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Merge works the join out, in memory.
func (j Join) Merge(ctx context.Context) (Joined, error) {
	kept := j.align()
	joined := Joined{Kept: kept}
	var deleted, written []gitstore.File
	for _, delta := range j.Base.Diff(j.Theirs) {
		ours := j.Ours.File(delta.New.Path)
		merged, clean, err := j.mergeFile(ctx, delta.Old, ours, delta.New)
		switch {
		case err != nil:
			return joined, err
		case !clean:
			joined.Conflicts = append(joined.Conflicts, ours.Path)
		case merged.Exists() && delta.Old.Exists() && ours.Exists() != delta.New.Exists():
			joined.Kept = append(joined.Kept, Kept{ours.Path, "one side deleted it, and the other edited it"})
		}
		if !merged.Exists() {
			deleted = append(deleted, merged)
		} else if !merged.Same(ours) {
			written = append(written, merged)
		}
	}
	joined.Tree = j.Ours.With(deleted...)
	cleared := joined.Tree.With(removals(written)...)
	joined.Tree = joined.Tree.With(slices.DeleteFunc(written, func(file gitstore.File) bool {
		// One side has a file where the other has a folder.
		blocked := obstacle(cleared, []gitstore.File{file})
		if blocked != "" && j.winner(blocked) == "" {
			joined.Conflicts = appendNew(joined.Conflicts, blocked)
		}
		return blocked != "" && j.winner(blocked) != gitstore.Theirs
	})...)
	return joined, nil
}

func (j *Join) winner(file string) gitstore.Side {
	if j.Winner == nil {
		return ""
	}
	return j.Winner(file)
}

// align moves each skill, in all three trees, to where it will end up. What is left is a merge by path.
func (j *Join) align() []Kept {
	ours, theirs := destinations(j.Base, j.Ours), destinations(j.Base, j.Theirs)
	both := maps.Clone(ours)
	maps.Copy(both, theirs)
	original := *j
	var kept []Kept
	for _, skill := range slices.Sorted(maps.Keys(both)) {
		at := places{base: skill, ours: placeOf(ours, skill), theirs: placeOf(theirs, skill)}
		end, why := original.ending(at)
		if why != "" {
			kept = append(kept, Kept{end, why})
		}
		if end != "" && !j.gather(at, end) {
			// Another skill has taken that place. Each side's version stays where that side has it.
			for _, side := range []*gitstore.Tree{&j.Base, &j.Ours, &j.Theirs} {
				*side = side.With(removals(OwnFiles(*side, skill))...)
			}
			j.Ours, j.Theirs = j.Ours.With(OwnFiles(original.Ours, skill)...), j.Theirs.With(OwnFiles(original.Theirs, skill)...)
		}
	}
	return kept
}

// places says where each tree has one skill. It is "" where the skill was deleted.
type places struct{ base, ours, theirs string }

// destinations maps each skill that has left its place in base to its place in side, or to "".
func destinations(base, side gitstore.Tree) map[string]string {
	left := map[string]string{}
	for _, skill := range Touched(base, side) {
		if HasSkill(base, skill) && !HasSkill(side, skill) {
			left[skill] = ""
		}
	}
	for _, move := range InferMoves(base, side) {
		left[move.From] = move.To
	}
	return left
}

func placeOf(destinations map[string]string, skill string) string {
	if to, hasLeft := destinations[skill]; hasLeft {
		return to
	}
	return skill
}

// presence ranks a place: deleted, archived, live.
func presence(place string) int {
	switch {
	case place == "":
		return 0
	case layout.IsArchived(place):
		return 1
	}
	return 2
}

// ending returns where a skill ends up, and the reason if that overrules its removal.
func (j *Join) ending(at places) (end, why string) {
	switch was, ours, theirs := presence(at.base), presence(at.ours), presence(at.theirs); {
	case theirs < ours && theirs < was:
		if why = j.claim(j.Ours, j.Theirs, at.base, at.ours, "here"); why == "" && j.Needed != nil {
			why = j.Needed(at.base)
		}
		if why != "" {
			return at.ours, why
		}
	case ours < theirs && ours < was:
		if why = j.claim(j.Theirs, j.Ours, at.base, at.theirs, "elsewhere"); why != "" {
			return at.theirs, why
		}
	}
	if at.theirs == at.base || at.ours != at.base && presence(at.ours) > presence(at.theirs) {
		return at.ours, ""
	}
	return at.theirs, ""
}

// claim says what the side that keeps a skill has done to it, that the side which removed it cannot have known.
func (j *Join) claim(keeper, remover gitstore.Tree, was, is, where string) string {
	if Fingerprint(keeper, is) != Fingerprint(j.Base, was) {
		return "it was edited " + where
	}
	for _, mark := range []layout.Mark{layout.Locked, layout.Pinned} {
		file := mark.File(is)
		isNew := !j.Base.File(file).Exists()
		if keeper.File(file).Exists() && (isNew || mark == layout.Pinned && remover.File(file).Exists()) {
			return "it is " + string(mark) + " " + where
		}
	}
	return ""
}

// gather puts a skill at end in all three trees, and reports whether that place was free.
// A side that deleted the skill gets the base's version.
func (j *Join) gather(at places, end string) bool {
	trees := []gitstore.Tree{j.Base, j.Ours, j.Theirs}
	for i, from := range []string{at.base, at.ours, at.theirs} {
		if from == end {
			continue
		}
		files := rebased(OwnFiles(j.Base, at.base), Move{at.base, end})
		if from != "" {
			own := OwnFiles(trees[i], from)
			files, trees[i] = rebased(own, Move{from, end}), trees[i].With(removals(own)...)
			if HasSkill(trees[i], end) || obstacle(trees[i], files) != "" {
				return false
			}
		} else {
			files = slices.DeleteFunc(files, func(file gitstore.File) bool { return obstacle(trees[i], []gitstore.File{file}) != "" })
		}
		trees[i] = trees[i].With(files...)
	}
	j.Base, j.Ours, j.Theirs = trees[0], trees[1], trees[2]
	return true
}

func (j *Join) mergeFile(ctx context.Context, base, ours, theirs gitstore.File) (merged gitstore.File, clean bool, err error) {
	store := j.Base.Store()
	if merged, clean, err = store.MergeFile(ctx, base, ours, theirs); clean || err != nil {
		return merged, clean, err
	}
	switch {
	case !ours.Exists():
		return theirs, true, nil
	case !theirs.Exists():
		return ours, true, nil
	}
	if merged, clean, err = j.mergeUmbrella(ctx, base, ours, theirs); clean || err != nil {
		return merged, clean, err
	}
	if winner := j.winner(ours.Path); winner != "" {
		merged, err = store.SettleFile(ctx, base, ours, theirs, winner)
		return merged, true, err
	}
	return ours, false, nil
}

// mergeUmbrella merges an umbrella's index as a set. Both sides add their sources at its end, which is a conflict by lines.
func (j *Join) mergeUmbrella(ctx context.Context, base, ours, theirs gitstore.File) (merged gitstore.File, clean bool, err error) {
	store := j.Base.Store()
	split := func(file gitstore.File) (rest gitstore.File, entries []string) {
		if !file.IsRegular() {
			return file, nil
		}
		content, entries := splitIndex(string(store.Blob(file.ID)))
		file.ID = store.PutBlob([]byte(content))
		return file, entries
	}
	base, was := split(base)
	ours, here := split(ours)
	theirs, there := split(theirs)
	if len(here)+len(there) == 0 {
		return merged, false, nil
	}
	if merged, clean, err = store.MergeFile(ctx, base, ours, theirs); !clean {
		return merged, false, err
	}
	entries := slices.DeleteFunc(appendNew(slices.Clone(there), here...), func(entry string) bool {
		return slices.Contains(was, entry) && !(slices.Contains(here, entry) && slices.Contains(there, entry))
	})
	if data := store.Blob(merged.ID); len(entries) > 0 {
		merged.ID = store.PutBlob([]byte(addToIndex(string(data), "", entries, skillmd.Newline(data))))
	}
	return merged, true, nil
}

// splitIndex takes the index of sources out of an umbrella's SKILL.md.
func splitIndex(content string) (rest string, entries []string) {
	head, tail, _ := strings.Cut(content, indexOpening(skillmd.Newline([]byte(content))))
	for strings.HasPrefix(tail, "- [") {
		var line string
		line, tail, _ = strings.Cut(tail, "\n")
		entries = append(entries, strings.TrimSuffix(line, "\r"))
	}
	return head + tail, entries
}
