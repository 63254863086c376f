package hooks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// callChanges tells a call's changes from a person's.
type callChanges struct {
	*hook
	verdict guard.Verdict
	// named are the library paths that the call names.
	named []string
	// start is zero if the call's first hook was not seen.
	start time.Time
}

// made reports whether the call made the uncommitted change at a path.
func (c callChanges) made(file string) bool {
	holdsFile := func(named string) bool { return layout.Within(file, named) }
	if len(c.verdict.Skills) > 0 {
		folders := strings.Split(path.Dir(file), "/")
		isFolder := func(name string) bool { return slices.Contains(folders, path.Base(name)) }
		if !slices.ContainsFunc(c.verdict.Skills, isFolder) {
			return false
		}
	} else if !c.verdict.Opaque && !slices.ContainsFunc(c.named, holdsFile) {
		return false
	}
	// A shell command can name a file and never get to it.
	wrote := slices.Contains(c.named, file) && !c.verdict.Opaque && !c.call.Failed
	return wrote || watch.ChangedSince(c.Abs(file), c.start) || c.watch.MovedSince(file, c.start)
}

// any asks git, if the call could have changed the library at all.
func (c callChanges) any(ctx context.Context) bool {
	if !c.verdict.Opaque && !c.namesLibrary(c.verdict) {
		return false
	}
	dirty, err := c.store.Status(ctx)
	c.warn(err)
	return slices.ContainsFunc(dirty, func(d gitstore.Dirty) bool { return !d.Staged && c.made(d.Path) })
}

// record commits the call's changes, less those that it takes back out.
func (c callChanges) record(tx *repo.Tx) (notices []string, err error) {
	bySkill := map[string][]repo.Edit{}
	var files []gitstore.File
	for _, edit := range tx.Edits() {
		if !edit.Staged && !edit.Locked && !layout.Within(edit.Path, layout.MarksDir) && c.made(edit.Path) {
			bySkill[edit.Skill], files = append(bySkill[edit.Skill], edit), append(files, edit.File)
		}
	}
	after := tx.Tree.With(files...)
	review := inspection{tx, after, change.InferMoves(tx.Tree, after)}
	var kept []repo.Edit
	for _, skill := range slices.Sorted(maps.Keys(bySkill)) {
		edits := bySkill[skill]
		p, objected := review.objection(skill)
		if !objected {
			kept = append(kept, edits...)
			continue
		}
		p.Session, p.Tool = c.call.Session, c.call.Tool
		if change.HasSkill(after, skill) {
			const reason = "An agent wrote this, and it was taken back out."
			if err := propose(tx, p, skill, reason, writesOf(tx.Store, edits)); err != nil {
				return nil, err
			}
		}
		tx.PutBack(edits)
		c.log(watch.PutBack, skill)
		notice := fmt.Sprintf("Your change to the skill %q has been taken back out, because %s.", skill, p.Why)
		notices = append(notices, notice+askTheUser)
	}
	tx.Record(change.Header{Action: change.Edit, Actor: change.Agent, Session: c.call.Session, Tool: c.call.Tool}, kept)
	return notices, nil
}

func writesOf(store *gitstore.Store, edits []repo.Edit) []change.Write {
	writes := make([]change.Write, len(edits))
	for i, edit := range edits {
		writes[i] = change.Write{Path: edit.Path, Mode: edit.Mode, Delete: !edit.Exists()}
		if edit.Exists() {
			writes[i].Data = store.Blob(edit.ID)
		}
	}
	return writes
}

// An inspection compares the live branch with what a call has made of it.
type inspection struct {
	tx    *repo.Tx
	after gitstore.Tree
	moves []change.Move
}

// objection says why a call's change to a skill must not stand.
func (in inspection) objection(skill string) (p change.Proposal, objected bool) {
	if skill == "" || layout.IsArchived(skill) {
		return p, false
	}
	before, was := in.tx.Tree, skill
	for _, move := range in.moves {
		if move.From == skill && !layout.IsArchived(move.To) {
			return p, false
		}
		if move.To == skill {
			was = move.From
		}
	}
	if !change.HasSkill(in.after, skill) {
		wasPinned := in.tx.Library.WasPinned(skill, change.Name(before, skill))
		return change.Proposal{Why: "the user has pinned it, so it may not be deleted"}, wasPinned
	}
	var names []string
	if name := change.Name(in.after, skill); !change.HasSkill(before, skill) {
		names = []string{name, path.Base(skill)}
	} else if name != change.Name(before, skill) {
		names = []string{name}
	}
	if taken, ok := errors.AsType[*library.ReservedError](in.tx.Library.CheckNames(skill, names...)); ok {
		return change.Proposal{OverLock: true, Why: "it takes the name of the locked skill " + taken.Holder}, true
	}
	var dangers []string
	for _, finding := range scan.NewDangers(scanFiles(before, was), scanFiles(in.after, skill)) {
		dangers = append(dangers, finding.String())
	}
	return change.Proposal{Why: "the scan found new danger in it: " + text.List(dangers, 3)}, len(dangers) > 0
}

func scanFiles(tree gitstore.Tree, skill string) []scan.File {
	var files []scan.File
	for _, file := range change.OwnFiles(tree, skill) {
		if file.Mode != gitstore.Gitlink {
			files = append(files, scan.File{
				Path: strings.TrimPrefix(file.Path, skill+"/"),
				Data: tree.Read(file.Path),
				Link: file.Mode == gitstore.Symlink,
			})
		}
	}
	return files
}
