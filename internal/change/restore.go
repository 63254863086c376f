package change

import (
	"curator/internal/gitstore"
	"curator/internal/hint"
)

// FromArchive moves an archived skill to a live path.
func FromArchive(tree gitstore.Tree, archived, live string) (Change, error) {
	c := restoring(tree, live)
	return c, moveBack(&c, Landed{After: tree}, Move{live, archived})
}

// FromHistory makes the own files of the skill at a live path those that an older tree has in the folder from.
func FromHistory(tree, older gitstore.Tree, from, live string) (Change, error) {
	c := restoring(tree, live)
	if HasSkill(tree, live) {
		c.Tree = tree.With(removals(OwnFiles(tree, live))...)
	}
	files := rebased(OwnFiles(older, from), Move{from, live})
	if blocked := obstacle(c.Tree, files); blocked != "" {
		return c, hint.Errorf("move it away first", "%s cannot come back: %s is in the way", live, blocked)
	}
	c.Tree = c.Tree.With(files...)
	return c, nil
}

func restoring(tree gitstore.Tree, skill string) Change {
	skills := []string{skill}
	return Change{Header{Action: Restore, Subject: Subject(Restore, skills, ""), Skills: skills}, tree}
}
