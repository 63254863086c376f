package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/regular"
	"curator/repo"
)

// maxFetches is how many skills are fetched and scanned at a time.
const maxFetches = 4

// Request is one call of install.
type Request struct {
	// Sources are as a person types them, and Ref takes the place of their own.
	Sources []string
	Ref     string
	hub.Choice
	// Name and Category may be "", for what the source suggests.
	Name, Category string
	Options
}

// IsSingle reports whether the request names just one skill. Siblings may still come with it.
func (req Request) IsSingle() bool {
	return len(req.Sources) == 1 && req.IsZero() && !hub.IsLockFile(req.Sources[0])
}

// candidate is one skill on its way in. It has no gate if it could not be fetched.
type candidate struct {
	Outcome
	wanted hub.Wanted
	// name and category, unless "", say where it goes.
	name, category string
	gate           *gate
	// isThere says that its source is installed already, in another version.
	isThere bool
}

// Install fetches skills, with the siblings that they read, scans each, and commits each. One that is refused does not
// stop the rest. It never replaces anything: if the same source is installed already, it updates that skill.
func Install(ctx context.Context, r *repo.Repo, client *hub.Client, req Request) ([]Outcome, error) {
	all, err := choose(ctx, r, client, req)
	if err != nil {
		return nil, err
	}
	fetchAll(ctx, r, client, all, req.Options)
	siblings := siblingsOf(r, all)
	fetchAll(ctx, r, client, siblings, req.Options)
	all = append(all, siblings...)
	fetched := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.Err != nil })
	if len(fetched) > 0 {
		err = r.Write(ctx, req.mode(), func(tx *repo.Tx) error { return addAll(ctx, tx, fetched) })
	}
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	u := &updater{repo: r, client: client, UpdateRequest: UpdateRequest{Options: req.Options}}
	for _, c := range fetched {
		if c.isThere {
			c.Result, c.Err = u.apply(ctx, c.Path, c.gate.bundle)
		} else {
			c.Result, c.Err = c.gate.audit(r, c.Result, c.Err)
		}
	}
	outcomes := make([]Outcome, len(all))
	for i, c := range all {
		outcomes[i] = c.Outcome
	}
	return outcomes, nil
}

// List returns the skills that the request's sources hold.
func List(ctx context.Context, r *repo.Repo, client *hub.Client, req Request) (all []hub.Listing, err error) {
	taps := readTaps(r)
	for _, typed := range req.Sources {
		wanted, err := client.Choose(ctx, typed, req.Ref, taps, hub.Choice{Names: req.Names})
		if err != nil {
			return nil, err
		}
		for _, w := range wanted {
			listings, err := client.List(ctx, w.Source)
			if err != nil {
				return nil, err
			}
			all = append(all, listings...)
		}
	}
	return all, nil
}

// readTaps does without taps that cannot be read: only a bare name needs them.
func readTaps(r *repo.Repo) []hub.Tap {
	taps, err := Taps(r.StateDir())
	if err != nil {
		r.Warn(err)
	}
	return taps
}

func choose(ctx context.Context, r *repo.Repo, client *hub.Client, req Request) ([]*candidate, error) {
	taps := readTaps(r)
	var all []*candidate
	fail := func(source string, err error) {
		all = append(all, &candidate{Outcome: Outcome{Result{Status: Failed, Source: source}, err}})
	}
	isAnswered := true
	for _, typed := range req.Sources {
		wanted, err := client.Choose(ctx, typed, req.Ref, taps, req.Choice)
		if err == nil && len(wanted) == 0 && len(req.Names) == 0 {
			err = hint.Errorf("see what it holds with --list", "%s offers no skill", hub.Source{ID: typed})
		}
		if err != nil {
			isAnswered = false
			fail(hub.Source{ID: typed}.String(), err)
		}
		for _, w := range wanted {
			isRepeat := func(c *candidate) bool { return c.wanted.Source == w.Source && slices.Equal(c.wanted.Names, w.Names) }
			if !slices.ContainsFunc(all, isRepeat) {
				all = append(all, &candidate{wanted: w, name: req.Name, category: req.Category})
			}
		}
	}
	if req.Name != "" && len(all) > 1 {
		return nil, hint.Errorf("leave --name out, or install them one at a time", "several skills cannot share one name")
	}
	for _, name := range req.Names {
		if isAnswered && !slices.ContainsFunc(all, func(c *candidate) bool { return c.wanted.IsCalled(name) }) {
			fail(name, hint.Errorf("see what there is with --list", "no skill there is called %q", name))
		}
	}
	return all, nil
}

func fetchAll(ctx context.Context, r *repo.Repo, client *hub.Client, all []*candidate, options Options) {
	var group errgroup.Group
	group.SetLimit(maxFetches)
	for _, c := range all {
		if c.Err != nil {
			continue
		}
		group.Go(func() error {
			c.Status, c.Source = Failed, c.wanted.String()
			bundle, err := fetch(ctx, r, client, c.wanted)
			if err == nil {
				bundle.Category = categoryIn(r, bundle)
				c.fill(bundle)
				c.gate = newGate(bundle, options)
				c.Path, err = destination(c.name, c.category, bundle)
			}
			c.Err = err
			return nil
		})
	}
	_ = group.Wait()
}

// categoryIn drops the source's category outside Hermes's library: other agents load one level of folders.
func categoryIn(r *repo.Repo, b *hub.Bundle) string {
	if !r.InHome {
		return ""
	}
	return b.Category
}

// fetch gets the version that a lock file records, if it can still be had.
func fetch(ctx context.Context, r *repo.Repo, client *hub.Client, w hub.Wanted) (*hub.Bundle, error) {
	if w.Hash == "" {
		return client.Fetch(ctx, w.Source)
	}
	newest, err := client.FetchNamed(ctx, w.Source, w.Names[0])
	if err != nil {
		return nil, err
	}
	locked, err := client.FetchVersion(ctx, newest.Source, w.Hash)
	if errors.Is(err, hub.ErrNoVersion) {
		r.Warn(fmt.Errorf("%w, so its newest is taken", err))
		return newest, nil
	}
	return locked, err
}

// siblingsOf returns the skills that these read by path, and that are neither among them nor in the library.
// What those read in turn is only named, or one "see also" could bring a whole pack.
func siblingsOf(r *repo.Repo, all []*candidate) (siblings []*candidate) {
	taken := map[string]bool{}
	for _, c := range all {
		taken[c.Path], taken[c.Source] = true, true
	}
	for _, c := range all {
		if c.Err != nil || !c.gate.mayPass() {
			continue
		}
		for _, read := range c.gate.bundle.Reads {
			place := path.Join(path.Dir(c.Path), read.Folder())
			if read.Sibling == (hub.Source{}) || taken[place] || taken[read.Sibling.String()] ||
				regular.Exists(r.Abs(place)) {
				continue
			}
			taken[place] = true
			sibling := &candidate{wanted: hub.Wanted{Source: read.Sibling}, name: read.Folder()}
			sibling.category, _ = path.Split(c.Path)
			sibling.ReadBy = c.Path
			siblings = append(siblings, sibling)
		}
	}
	return siblings
}
