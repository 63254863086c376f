package repo

import (
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/install/records"
	"curator/internal/library"
)

// noteNpx records which skills of a commit of outside edits are just as "npx skills" wrote them. Its lock knows only
// the latest version, so nothing else could later tell an update from the overwriting of someone's work.
func (tx *Tx) noteNpx(header *change.Header, after gitstore.Tree) {
	for _, skill := range tx.Library.Skills {
		if skill.Npx == nil || skill.Origin == library.External {
			continue
		}
		folder := after.Dir(skill.Path)
		if folder.ID() != tx.Tree.Dir(skill.Path).ID() && records.IsAsNpxWrote(skill, folder) {
			records.NoteNpxWrote(header, skill.Path)
		}
	}
}
