package install

import (
	"cmp"
	"path"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install/records"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// checkSameSkill keeps an update from putting another skill in the installed one's place. A skill may move within
// its source if it keeps its name, and may take a new name if it keeps its place and its description.
func (m *merger) checkSameSkill(was records.Installation, upstream gitstore.Tree, installed ...gitstore.Tree) error {
	source, next := m.bundle.Source, skillmd.Parse(upstream.Read(skillmd.FileName))
	isSame := func(tree gitstore.Tree) bool {
		if !tree.File(skillmd.FileName).Exists() {
			return false
		}
		doc := skillmd.Parse(tree.Read(skillmd.FileName))
		if doc.Name != "" && next.Name != "" {
			return doc.Name == next.Name || sameSource(was, source) && doc.Description == next.Description
		}
		return sameSource(was, source) || path.Base(was.Identifier) == path.Base(source.ID)
	}
	if slices.ContainsFunc(installed, isSame) {
		return nil
	}
	install := "curator install " + text.ShellWord(source.String())
	return hint.Errorf("yours is kept as it is; to have the other one too, run: "+install,
		"the source of %s no longer has it, and offers another skill, %s",
		was.Path, text.Line(cmp.Or(next.Name, m.bundle.Name)))
}
