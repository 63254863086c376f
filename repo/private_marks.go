package repo

import (
	"maps"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// marks returns the mark files, private ones included, as the write has them now.
func (tx *Tx) marks() map[string]bool {
	marks := change.MarkFiles(tx.Tree)
	maps.Copy(marks, change.MarkFiles(tx.private.files))
	return marks
}

// OwnsMark reports whether a skill's mark belongs in the private history: a mark's file bears the skill's name.
func (p PrivateTx) OwnsMark(skill *library.Skill, mark layout.Mark) bool {
	file := mark.File(skill.Path)
	return !p.tx.Tree.File(file).Exists() && (skill.Private || p.files.File(file).Exists())
}

// SetMark puts such a mark on, or takes it off.
func (p PrivateTx) SetMark(skill *library.Skill, mark layout.Mark, on bool, reason string) {
	c := change.SetMark(p.files, []string{skill.Path}, mark, on)
	if p.files.File(mark.File(skill.Path)).Exists() == on {
		p.tx.MirrorMark(skill, mark, on)
		return
	}
	p.files, c.Reason = c.Tree, reason
	p.apply(c.Header)
}

// publishMarks commits the marks of the skills that are private no longer.
func (p PrivateTx) publishMarks() {
	for file := range p.files.Files(layout.MarksDir, nil) {
		skill, mark, _ := layout.ParseMark(file.Path)
		if !change.HasSkill(p.tx.Tree, skill) {
			continue
		}
		if !p.tx.Tree.File(file.Path).Exists() {
			c := change.SetMark(p.tx.Tree, []string{skill}, mark, true)
			c.Actor, c.Reason = change.Unknown, "Set while git ignored the skill."
			p.tx.commit(c)
		}
		p.files, p.disk = p.files.With(gitstore.File{Path: file.Path}), p.disk.With(gitstore.File{Path: file.Path})
	}
}
