package hooks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/skillmd"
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

// maxPathspecs keeps git's command line short.
const maxPathspecs = 50

// reach lists the paths that the call can have changed, or none if that could be any.
// Git takes several times as long to look at them all.
func (c callChanges) reach(ctx context.Context) []string {
	v, paths := c.verdict, c.named
	isExactPatch := c.call.Kind() == agent.AppliesPatch && !c.call.Agent().OmitsShellDir
	switch {
	case len(v.Skills) > 0 && len(v.Skills) == len(v.Wants.Skills):
		paths = c.foldersNamed(ctx, v.Skills)
	case len(v.Skills) > 0, v.Opaque && !isExactPatch:
		return nil
	}
	if len(paths) > maxPathspecs {
		return nil
	}
	return paths
}

// foldersNamed finds the tracked skills in folders of these names, or none unless it finds each.
func (c callChanges) foldersNamed(ctx context.Context, names []string) (dirs []string) {
	index, err := c.store.Git(ctx, "ls-files", "-z")
	c.warn(err)
	for _, name := range names {
		ending, found := path.Base(name)+"/"+skillmd.FileName, len(dirs)
		for file := range strings.SplitSeq(string(index), "\x00") {
			if above, ok := strings.CutSuffix(file, ending); ok && (above == "" || strings.HasSuffix(above, "/")) {
				dirs = append(dirs, path.Dir(file))
			}
		}
		if len(dirs) == found {
			return nil
		}
	}
	return dirs
}

// recordInPlace reports whether the call has changed nothing, or only the insides of skills, which it then commits.
func (c callChanges) recordInPlace(ctx context.Context) (done bool) {
	if !c.verdict.Opaque && !c.namesLibrary(c.verdict) {
		return true
	}
	dirty, err := c.store.Status(ctx, c.reach(ctx)...)
	c.warn(err)
	dirty = slices.DeleteFunc(dirty, func(d gitstore.Dirty) bool { return d.Staged || !c.made(d.Path) })
	if len(dirty) == 0 {
		return true
	}
	c.prepare()
	done, err = c.RecordInPlace(ctx, c.header(), dirty, func(before, after gitstore.Tree, skill string) bool {
		return len(scan.NewDangers(change.ScanFiles(before, skill), change.ScanFiles(after, skill))) == 0
	})
	c.warn(err)
	return done || err != nil
}

func (c callChanges) header() change.Header {
	return change.Header{Action: change.Edit, Actor: change.Agent, Session: c.call.Session, Tool: c.call.Tool}
}

// record commits the call's changes, less those that it takes back out. stubbed are the skills that it wrote anew.
func (c callChanges) record(tx *repo.Tx) (notices []string, stubbed []result, err error) {
	bySkill := map[string][]repo.Edit{}
	var files []gitstore.File
	for _, edit := range tx.Edits() {
		if !edit.Staged && !edit.Locked && !layout.Within(edit.Path, layout.MarksDir) && c.made(edit.Path) {
			bySkill[edit.Skill], files = append(bySkill[edit.Skill], edit), append(files, edit.File)
		}
	}
	after := tx.Tree.With(files...)
	review := inspection{tx, after, change.InferMoves(tx.Tree, after), nil}
	review.leads = sync.OnceValue(func() *history.Leads { return history.NewLeads(tx.View) })
	var kept []repo.Edit
	for _, skill := range slices.Sorted(maps.Keys(bySkill)) {
		edits := bySkill[skill]
		p, objected := review.objection(skill)
		lead, isStub := review.stubOf(skill)
		if isStub && !objected {
			p.Why = "it takes the name of a skill that is archived or merged"
		} else if !objected {
			kept = append(kept, edits...)
			continue
		}
		p.Session, p.Tool = c.call.Session, c.call.Tool
		if change.HasSkill(after, skill) {
			const reason = "An agent wrote this, and it was taken back out."
			if err := propose(tx, p, skill, reason, writesOf(tx.Store, edits)); err != nil {
				return nil, nil, err
			}
		}
		tx.PutBack(edits)
		if isStub {
			stubbed = append(stubbed, result{ask: ask{name: lead.Name, creates: true}, lead: lead})
			continue
		}
		c.log(watch.PutBack, skill)
		notice := fmt.Sprintf("Your change to the skill %q has been taken back out, because %s.", skill, p.Why)
		notices = append(notices, notice+askTheUser)
	}
	tx.Record(c.header(), kept)
	return notices, stubbed, nil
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
	leads func() *history.Leads
}

// stubOf finds the archived or merged skill whose name a new skill takes.
func (in inspection) stubOf(skill string) (history.Lead, bool) {
	hasMoved := slices.ContainsFunc(in.moves, func(move change.Move) bool { return move.To == skill })
	if hasMoved || layout.IsArchived(skill) || change.HasSkill(in.tx.Tree, skill) || !change.HasSkill(in.after, skill) {
		return history.Lead{}, false
	}
	for _, name := range []string{skill, path.Base(skill), change.Name(in.after, skill)} {
		if lead, ok := in.leads().FollowWithout(name, skill); ok && lead.Fate != history.Live {
			return lead, true
		}
	}
	return history.Lead{}, false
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
	for _, finding := range scan.NewDangers(change.ScanFiles(before, was), change.ScanFiles(in.after, skill)) {
		dangers = append(dangers, finding.String())
	}
	return change.Proposal{Why: "the scan found new danger in it: " + text.List(dangers, 3)}, len(dangers) > 0
}
