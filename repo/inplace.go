package repo

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/npxlock"
	"curator/internal/skillmd"
)

// PrivateHead changes whenever a private skill does. It is zero if nothing was ever private.
func (r *Repo) PrivateHead() gitstore.ID {
	p := r.openPrivate()
	defer p.store.Close()
	return p.head
}

// RecordInPlace commits edits inside live, unlocked skills without reading the library or the state, so that its cost
// does not grow with them. The next write catches up with the commit, as with one by plain git.
//
// It reports false, and writes nothing, if an edit is of any other kind or approve refuses a skill.
// Those take a [Repo.Write].
func (r *Repo) RecordInPlace(ctx context.Context, header change.Header, dirty []gitstore.Dirty,
	approve func(before, after gitstore.Tree, skill string) bool,
) (done bool, err error) {
	hasPrivate := !r.PrivateHead().IsZero()
	// The commit of an update by "npx skills" says so, which takes the library to tell.
	fromNpx, err := npxlock.For(r.Dir)
	if err != nil {
		return false, nil //nolint:nilerr // The full write decides what an unreadable lock file means.
	}
	for _, entry := range dirty {
		top, _, _ := strings.Cut(entry.Path, "/")
		_, isFromNpx := fromNpx[top]
		if isFromNpx || entry.Staged || entry.Untracked && hasPrivate || layout.IsKeyFile(entry.Path) {
			return false, nil
		}
	}
	if err := r.CheckFolder(); err != nil {
		return false, err
	}
	err = r.whenReady(ctx, func(store *gitstore.Store) error {
		config, err := readConfig(store)
		options := r.Options
		var warnings []error
		options.Warn = func(err error) { warnings = append(warnings, err) }
		v := &View{Options: &options, Repo: r, Store: store, Now: r.Clock(), config: config}
		v.Library, v.State = &library.Library{Location: r.Location}, &State{}
		v.Branch, v.Head = store.Head()
		if err := cmp.Or(err, v.Obstacle()); err != nil || store.Ref(StateRefs+v.machine()).IsZero() {
			return err
		}
		tx := &Tx{View: v, Draft: v.Preview(), mode: inPlace}
		edits, _, err := tx.readEdits(dirty)
		if err != nil || len(edits) < len(dirty) || !staysInPlace(tx.Tree, edits, approve) {
			return cmp.Or(err, store.Err())
		}
		if tx.author, err = tx.identity(ctx); err != nil {
			return err
		}
		tx.Record(header, edits)
		for _, warning := range warnings {
			r.Warn(warning)
		}
		done = true
		return tx.land(ctx)
	})
	return done, err
}

func staysInPlace(before gitstore.Tree, edits []Edit, approve func(before, after gitstore.Tree, skill string) bool) bool {
	after, seen := before.With(filesOf(edits)...), map[string]bool{}
	for _, edit := range edits {
		skill := edit.Skill
		if edit.Locked || layout.IsArchived(skill) || !change.HasSkill(before, skill) || !change.HasSkill(after, skill) {
			return false
		}
		if !seen[skill] && (listedAs(before, skill) != listedAs(after, skill) || !approve(before, after, skill)) {
			return false
		}
		seen[skill] = true
	}
	return true
}

// listedAs spells what decides which agents get a skill, and under which name.
func listedAs(tree gitstore.Tree, skill string) string {
	spelled := change.Name(tree, skill)
	for _, file := range skillmd.FieldFiles {
		spelled += fmt.Sprint(skillmd.OfClass(skillmd.Fields(file, tree.Read(skill+"/"+file)), skillmd.Gate))
	}
	return spelled
}
