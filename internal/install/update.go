package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/repo"
)

// UpdateRequest names the skills to update, or none for all.
type UpdateRequest struct {
	Skills []string
	// Ref moves one skill to another branch, tag, commit or version. [Latest] ends a pin.
	Ref string
	// Theirs takes the source's version of each file that conflicts. The local one stays in history.
	Theirs bool
	Options
}

// Latest is the ref that follows the default branch, or the newest version.
const Latest = "latest"

// Outcome is the result for one skill, and the error if it was refused or failed.
type Outcome struct {
	Result
	Err error
}

type updater struct {
	repo   *repo.Repo
	client *hub.Client
	UpdateRequest
	// writing lets fetches overlap, and nothing else.
	writing sync.Mutex
}

// Update merges each skill's next version into it, as a commit of its own. One that fails does not stop the rest.
func Update(ctx context.Context, r *repo.Repo, client *hub.Client, req UpdateRequest) ([]Outcome, error) {
	u := &updater{repo: r, client: client, UpdateRequest: req}
	targets, err := u.targets(ctx)
	outcomes := make([]Outcome, len(targets))
	var group errgroup.Group
	group.SetLimit(4)
	for i, t := range targets {
		group.Go(func() error {
			outcomes[i].Result, outcomes[i].Err = u.update(ctx, t)
			return nil
		})
	}
	_ = group.Wait()
	return outcomes, err
}

type target struct {
	skill *library.Skill
	records.Installation
}

func (u *updater) targets(ctx context.Context) ([]target, error) {
	v, err := u.repo.View()
	if err != nil {
		return nil, err
	}
	defer v.Close()
	installed, err := records.Installations(ctx, v.Library, v.Store, v.Head)
	if err := cmp.Or(v.Library.Damage, err); err != nil {
		return nil, err
	}
	skills := v.Library.Skills
	if len(u.Skills) > 0 {
		if skills, err = v.Library.FindAll(u.Skills); err != nil {
			return nil, err
		}
	}
	var targets []target
	for _, skill := range skills {
		in, ok := installationOf(v, skill, installed)
		isHermesOwn := ok && in.Kind == records.BundledSource && isAsShipped(skill, v.Library.Manifest[skill.Name])
		switch {
		case ok && !isHermesOwn:
			targets = append(targets, target{skill, in})
		case len(u.Skills) > 0 && isHermesOwn:
			return nil, hint.Errorf("run: hermes update",
				"%s is bundled and has no local edits, so Hermes updates it itself", skill.Path)
		case len(u.Skills) > 0:
			return nil, notInstalled(skill, installed, hint.Say("only installed and bundled skills have updates"))
		}
	}
	return targets, nil
}

func (u *updater) update(ctx context.Context, t target) (Result, error) {
	source := sourceOf(t.Installation)
	result := Result{
		Path: t.Path, Status: Failed, Source: source.String(), Revision: t.Revision, Trust: hub.Trust(t.Trust),
	}
	switch {
	case t.skill.Locked && len(u.Skills) > 0:
		result.Status = Locked
		return result, t.skill.Check(library.ByLock)
	case t.skill.Locked:
		result.Status = Locked
		return result, nil
	case t.Pinned && u.Ref == "":
		result.Status = Pinned
		return result, nil
	case u.Ref == Latest:
		source.Ref = ""
	case u.Ref != "":
		source = source.At(u.Ref)
	}
	bundle, err := u.client.Fetch(ctx, source)
	if err != nil {
		return result, fmt.Errorf("%s: %w", t.Path, err)
	}
	return u.apply(ctx, t.Path, bundle)
}

// missingBaseError reports that the installed version is not in this clone, and that its source may still have it.
type missingBaseError struct{ source hub.Source }

func (missingBaseError) Error() string { return "the installed version is not in history" }

func (u *updater) apply(ctx context.Context, skill string, bundle *hub.Bundle) (Result, error) {
	m := &merger{gate: newGate(bundle, u.Options), result: newResult(bundle), theirs: u.Theirs}
	m.result.Path = skill
	u.writing.Lock()
	defer u.writing.Unlock()
	write := func() error {
		return u.repo.Write(ctx, u.mode(), func(tx *repo.Tx) error { return m.run(ctx, tx) })
	}
	err := write()
	if missing := new(missingBaseError); errors.As(err, missing) {
		// If that fails too, the merge goes on without a base.
		m.fetchedBase, _ = u.client.Fetch(ctx, missing.source)
		m.triedFetch = true
		err = write()
	}
	return m.audit(u.repo, m.result, err)
}

// checkName keeps an update from renaming a skill so that it stands in for another.
func checkName(tx *repo.Tx, c change.Change) error {
	for _, skill := range change.Touched(tx.Tree, c.Tree) {
		name := change.Name(c.Tree, skill)
		if !change.HasSkill(c.Tree, skill) || change.HasSkill(tx.Tree, skill) && name == change.Name(tx.Tree, skill) {
			continue
		}
		others := slices.DeleteFunc(library.Paths(tx.Library.Named(name)), func(other string) bool {
			return !change.HasSkill(c.Tree, other)
		})
		if len(others) > 0 {
			return hint.Run("if that is meant, first run:", "archive",
				others[0]).Errorf("the update would give %s the name of %s", skill, others[0])
		}
	}
	return nil
}
