package records

import (
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/npxlock"
)

// npxWroteKey is the trailer for a skill that the commit holds just as "npx skills" wrote it.
const npxWroteKey = "Npx-Wrote"

// NoteNpxWrote records in a header that the commit holds a skill just as "npx skills" wrote it.
func NoteNpxWrote(h *change.Header, skill string) {
	h.Extra = append(h.Extra, change.Trailer{Key: npxWroteKey, Value: skill})
}

// NpxWrote reads what [NoteNpxWrote] recorded.
func NpxWrote(h change.Header, skill string) bool { return slices.Contains(h.All(npxWroteKey), skill) }

// IsAsNpxWrote reports whether a skill on disk, whose folder is given as a tree, is the tool's copy with no edits.
func IsAsNpxWrote(skill *library.Skill, folder gitstore.Tree) bool {
	return skill.Npx != nil && (HasHash(folder, skill.Npx.Hash()) || skill.Npx.IsUntouched(skill.Dir))
}

// HasHash reports whether a skill's folder is the version that an [Installation.Content] names.
func HasHash(folder gitstore.Tree, hash string) bool {
	if npxlock.IsHash(hash) {
		return npxlock.HasHash(hash, folder.ID().String(), folder.Contents)
	}
	return hermes.HasHash(folder.Contents(), hash)
}

// addNpx adds the skills in the tool's locks. Curator's own record of one stands until the tool's entry changes.
func addNpx(installed map[string]Installation, lib *library.Library) {
	for _, skill := range lib.Skills {
		if skill.Npx == nil || skill.Origin != library.Hub || installed[skill.Path].NpxHash == skill.Npx.Hash() {
			continue
		}
		in := Installation{Path: skill.Path, Ref: skill.Npx.Ref, Content: skill.Npx.Hash(), NpxHash: skill.Npx.Hash()}
		in.Kind, in.Identifier = skill.Npx.Identify()
		installed[skill.Path] = in
	}
}
