package repo

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/project"
)

// A project's ignore rules go by path. What they hide must stay out of its next "git add -A" when curator moves it.

// hideInProject has a project ignore some of the library's paths, on this machine.
func hideInProject(p *library.Project, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	for i, file := range paths {
		paths[i] = p.Path + "/" + file
	}
	outer := gitstore.Open(p.CommonDir, p.Top)
	defer outer.Close()
	return leaveOut(outer, ignoredMoved, paths, func(old string) bool { return !slices.Contains(paths, old) })
}

// keepIgnoredInProject hides the places that the landing takes ignored files to.
func (tx *Tx) keepIgnoredInProject(ctx context.Context) error {
	var moves []change.Move
	for _, m := range slices.Concat(tx.moves, tx.Private.moves) {
		moves = append(moves, m.Move)
	}
	for _, c := range tx.Applied {
		moves = append(moves, c.Copies...)
	}
	if tx.Project == nil || len(moves) == 0 {
		return nil
	}
	git := project.Open(ctx, tx.Project, tx.Store)
	var hidden []string
	for _, file := range git.Ignored() {
		for _, m := range moves {
			if layout.Within(m.From, file) {
				hidden = append(hidden, m.To)
			} else if layout.Within(file, m.From) {
				hidden = append(hidden, layout.Rebase(file, m.From, m.To))
			}
		}
	}
	if err := git.Err(); err != nil {
		return err
	}
	return hideInProject(tx.Project, hidden)
}

// checkIgnoredInProject keeps the text of a skill that the project ignores out of an umbrella that it would commit.
func (d *Draft) checkIgnoredInProject(c change.Change) error {
	if d.view.Project == nil || !c.Action.Kind().Merges {
		return nil
	}
	git := project.Open(context.Background(), d.view.Project, d.view.Store)
	ignored := git.Ignored()
	isIgnored := func(skill string) bool {
		return layout.WithinAny(skill, ignored)
	}
	if i := slices.IndexFunc(c.Skills, isIgnored); i >= 0 && !isIgnored(c.Into) {
		return hint.Errorf("leave it out, or stop ignoring it",
			"the project ignores %s, and would commit its text as part of %s", c.Skills[i], c.Into)
	}
	return git.Err()
}
