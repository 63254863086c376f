package watch

import (
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// Marked returns the skills that have a mark, on disk or on the live branch.
func (w *Watch) Marked(mark layout.Mark) (skills []string) {
	_, tip := w.store.Head()
	marks, _, _ := library.ReadMarks(w.at.Dir, change.MarkFiles(w.store.TreeOf(tip)))
	for _, skill := range marks.With(mark) {
		skills = append(skills, skill.Path)
	}
	return skills
}
