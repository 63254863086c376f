package history

import (
	"slices"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// Files pairs up the files of a change for a diff. What is new comes first, an umbrella's text before all;
// then come the copies and the moves, which are known from the header and never guessed from likeness.
// An umbrella's manifest, which no agent reads, is last.
func Files(c change.Landed) []diff.File {
	var copies, moves []diff.File
	paired := map[gitstore.File]bool{}
	pair := func(was gitstore.File, path string, isCopy bool) (diff.File, bool) {
		is := c.After.File(path)
		ok := is.Exists() && !c.Before.File(path).Exists() && (isCopy || !c.After.File(was.Path).Exists())
		paired[is], paired[was] = ok, paired[was] || ok && !isCopy
		return diff.File{Old: side(c.Before, was), New: side(c.After, is), Copy: isCopy}, ok
	}
	for _, copied := range c.Copies {
		names := change.CopyNames(c.Before, c.After, copied)
		for _, was := range change.OwnFiles(c.Before, copied.From) {
			if file, ok := pair(was, names[was.Path], true); ok {
				copies = append(copies, file)
			}
		}
	}
	for _, moved := range c.Moves {
		for _, was := range change.OwnFiles(c.Before, moved.From) {
			if file, ok := pair(was, layout.Rebase(was.Path, moved.From, moved.To), false); ok {
				moves = append(moves, file)
			}
		}
	}
	var lead, rest, manifest []diff.File
	for _, delta := range c.Before.Diff(c.After) {
		file := diff.File{Old: side(c.Before, delta.Old), New: side(c.After, delta.New)}
		switch {
		case paired[delta.Old] || paired[delta.New]:
		case delta.New.Path == c.Into+"/"+skillmd.FileName:
			lead = append(lead, file)
		case delta.New.Path == c.Into+"/"+change.ManifestFile:
			manifest = append(manifest, file)
		default:
			rest = append(rest, file)
		}
	}
	return slices.Concat(lead, rest, copies, moves, manifest)
}

// Between pairs up the files in which two trees differ.
func Between(before, after gitstore.Tree) []diff.File {
	return Files(change.Landed{
		Header: change.Header{Moves: change.InferMoves(before, after)}, Before: before,
		After: after,
	})
}

func side(tree gitstore.Tree, file gitstore.File) *diff.Side {
	if !file.Exists() {
		return nil
	}
	return &diff.Side{Path: file.Path, Mode: uint32(file.Mode), ID: file.ID.String(), Read: func() ([]byte, error) {
		data := tree.Read(file.Path)
		return data, tree.Store().Err()
	}}
}
