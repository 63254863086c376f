package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/npxlock"
	"curator/internal/regular"
	"curator/repo"
)

// UpdateRequest names the skills to update, or none for all.
type UpdateRequest struct {
	Skills []string
	// Ref moves one skill to another branch, tag, commit or version. [Latest] ends a pin.
	Ref string
	// Theirs takes the source's version of each file that conflicts. The local one stays in history.
	Theirs bool
	// Open opens another library: the one in which "npx skills" keeps a skill that this one links to.
	Open func(dir string) (*repo.Repo, error)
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
	group.SetLimit(maxFetches)
	for i, t := range targets {
		if t.skill.IsNpxLink() && !t.skill.Locked {
			continue
		}
		group.Go(func() error {
			outcomes[i].Result, outcomes[i].Err = u.update(ctx, t)
			return nil
		})
	}
	_ = group.Wait()
	for i, t := range targets {
		if t.skill.IsNpxLink() && !t.skill.Locked {
			outcomes[i] = u.updateLinked(ctx, t)
		}
	}
	return outcomes, err
}

// updateLinked updates a skill of "npx skills" in the folder that it is really in, and so in that folder's history.
func (u *updater) updateLinked(ctx context.Context, t target) Outcome {
	dir, folder := filepath.Split(regular.RealPath(t.skill.Dir))
	dir = filepath.Clean(dir)
	req := u.UpdateRequest
	req.Skills = []string{folder}
	var outcomes []Outcome
	other, err := u.Open(dir)
	if err == nil {
		outcomes, err = Update(ctx, other, u.client, req)
	}
	if err != nil {
		return Outcome{Result{Path: t.Path, Status: Failed}, fmt.Errorf("%s: %w", t.Path, err)}
	}
	outcomes[0].Library = dir
	if outcomes[0].Status == Locked && len(u.Skills) == 0 {
		outcomes[0].Err = nil
	}
	return outcomes[0]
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
		case skill.IsNpxLink():
			targets = append(targets, target{skill, records.Installation{Path: skill.Path}})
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
	bundle, err := u.client.FetchNamed(ctx, source, t.skill.Name)
	if err != nil {
		return result, fmt.Errorf("%s: %w", t.Path, err)
	}
	return u.apply(ctx, t.Path, bundle)
}

// missingBaseError reports that the installed version is not in this clone, and that its source may still have it.
type missingBaseError struct{ records.Installation }

func (missingBaseError) Error() string { return "the installed version is not in history" }

func (u *updater) apply(ctx context.Context, skill string, bundle *hub.Bundle) (Result, error) {
	m := &merger{gate: newGate(bundle, u.Options), theirs: u.Theirs}
	m.result.fill(bundle)
	m.result.Path = skill
	u.writing.Lock()
	defer u.writing.Unlock()
	write := func() error {
		return u.repo.Write(ctx, u.mode(), func(tx *repo.Tx) error { return m.run(ctx, tx) })
	}
	err := write()
	if missing := new(missingBaseError); errors.As(err, missing) {
		// If that fails too, the merge goes on without a base.
		m.fetchedBase, _ = u.fetchBase(ctx, missing.Installation, bundle.Source)
		m.triedFetch = true
		err = write()
	}
	return m.audit(u.repo, m.result, err)
}

// fetchBase asks the source for the installed version, where it was and else where the skill is now.
func (u *updater) fetchBase(ctx context.Context, in records.Installation, now hub.Source) (*hub.Bundle, error) {
	source := sourceOf(in)
	if !npxlock.IsHash(in.Content) {
		source.Ref = in.Revision
		return u.client.Fetch(ctx, source)
	}
	b, err := u.client.FetchVersion(ctx, source, in.Content)
	if err != nil && now != source {
		return u.client.FetchVersion(ctx, now, in.Content)
	}
	return b, err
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
