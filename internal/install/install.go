// Package install brings other people's skills into a library, updates them and takes them out again.
//
// Each is one commit that records the source, the revision and the verdict.
// Nothing is fetched under the write lock, and nothing lands before it has been scanned.
package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// Options are what a person allows.
type Options struct {
	// Force lets a caution from a community source through.
	Force bool
	// Accept lists the IDs of findings to accept.
	Accept []string
	DryRun bool
}

func (o Options) mode() repo.Mode {
	if o.DryRun {
		return repo.Dry
	}
	return repo.Normal
}

// Status is what became of one skill.
type Status string

// The statuses. In a dry run they say what would happen.
const (
	Installed Status = "installed"
	Updated   Status = "updated"
	Current   Status = "current"
	Pinned    Status = "pinned"
	Locked    Status = "locked"
	Blocked   Status = "blocked"
	Conflict  Status = "conflict"
	Failed    Status = "failed"
)

// Result reports on one skill.
type Result struct {
	Path     string    `json:"path"`
	Status   Status    `json:"status"`
	Source   string    `json:"source"`
	Revision string    `json:"revision,omitempty"`
	Trust    hub.Trust `json:"trust,omitempty"`
	// Report is nil if nothing was scanned.
	*scan.Report
	LeftOut []string `json:"left_out,omitempty"`
	// ID is the change's, once it has landed.
	ID string `json:"id,omitempty"`
	// Patch is what an update changes.
	Patch []diff.File `json:"-"`
}

// Request is one install. Name and Category may be "", for what the source suggests.
type Request struct {
	Source         hub.Source
	Name, Category string
	Options
}

// Install fetches a skill, scans it and commits it. It never replaces anything.
// If the same source is installed there already, it updates that skill.
func Install(ctx context.Context, r *repo.Repo, client *hub.Client, req Request) (Result, error) {
	bundle, err := client.Fetch(ctx, req.Source)
	if err != nil {
		return Result{Status: Failed, Source: req.Source.String()}, err
	}
	result := newResult(bundle)
	if result.Path, err = destination(req, bundle); err != nil {
		return result, err
	}
	g := newGate(bundle, req.Options)
	isThere := false
	err = r.Write(ctx, req.mode(), func(tx *repo.Tx) error {
		installed, err := records.Installations(ctx, tx.Library, tx.Store, tx.Head)
		if err != nil {
			return err
		}
		for _, in := range installed {
			isSame := sameSource(in, bundle.Source) || sameSource(in, req.Source)
			isSame = isSame && path.Base(in.Path) == path.Base(result.Path)
			isThere = isSame && (req.Category == "" || in.Path == result.Path)
			if isThere {
				result.Path = in.Path
				return nil
			}
		}
		if err := checkVacant(tx, result.Path, installed); err != nil {
			return err
		}
		return add(ctx, tx, g, &result)
	})
	if isThere && err == nil {
		return (&updater{
			repo: r, client: client, UpdateRequest: UpdateRequest{Options: req.Options},
		}).apply(ctx, result.Path, bundle)
	}
	return g.audit(r, result, err)
}

func newResult(b *hub.Bundle) Result {
	return Result{Status: Failed, Source: b.Source.String(), Revision: b.Revision, Trust: b.Trust, LeftOut: b.LeftOut}
}

func sameSource(in records.Installation, source hub.Source) bool {
	return in.Kind == string(source.Kind) && in.Identifier == source.ID
}

func add(ctx context.Context, tx *repo.Tx, g *gate, result *Result) error {
	if err := g.pass(ctx, tx, result, nil); err != nil {
		return err
	}
	shipped := treeOf(tx.Store, g.bundle)
	writes := writesFor(result.Path, tx.Store.NewTree(), shipped)
	c, err := tx.Build(change.Intent{Action: change.Install, Skills: []string{result.Path}, Writes: writes})
	if err != nil {
		return err
	}
	for _, skill := range append(change.Nested(c.Tree, result.Path), result.Path) {
		name := change.Name(c.Tree, skill)
		if others := tx.Library.Named(name); len(others) > 0 {
			tx.Warn(hint.Errorf("an agent that asks by name may get either",
				"%s has the same name as %s: %s", skill, others[0].Path, name))
		}
	}
	result.Status = Installed
	in := g.record(result.Path)
	// History will not hold the version whole if it has a key file.
	if repo.WithoutKeyFiles(shipped).ID() != shipped.ID() {
		keepBase(tx, in, shipped)
	}
	return g.commit(tx, c, in, result)
}

// destination returns a path at which agents will find the skill.
func destination(req Request, b *hub.Bundle) (string, error) {
	name := cmp.Or(req.Name, strings.Join(strings.Fields(b.Name), "-"))
	skill := name
	if category := strings.Trim(cmp.Or(req.Category, b.Category), "/"); category != "" {
		skill = category + "/" + name
	}
	if !hub.IsPlainName(name) ||
		slices.ContainsFunc(strings.Split(skill, "/"), func(part string) bool { return !hub.IsPlainName(part) }) {
		return "", hint.Errorf("choose a plain one with --name or --category",
			"%q cannot be the path of a skill", skill)
	}
	return skill, nil
}

const elsewhere = "install it elsewhere with --name NAME or --category FOLDER"

// checkVacant holds even with --force: what is in the way may be a whole category.
func checkVacant(tx *repo.Tx, skill string, installed map[string]records.Installation) error {
	for _, in := range installed {
		if path.Base(in.Path) == path.Base(skill) && in.Kind != records.BundledSource {
			return hint.Run("give this one another name with --name NAME, or first run:", "uninstall", in.Path).Errorf(
				"%s is already installed, from %s", in.Path, sourceOf(in))
		}
	}
	if owner := tx.Library.Owner(path.Dir(skill)); owner != nil {
		return hint.Errorf(elsewhere, "%s would be inside the skill %s", skill, owner.Path)
	}
	siblings, _ := os.ReadDir(tx.Abs(path.Dir(skill)))
	for _, sibling := range siblings {
		// A library may be synced to a system on which the two would be one folder.
		if !strings.EqualFold(sibling.Name(), path.Base(skill)) {
			continue
		}
		there := path.Join(path.Dir(skill), sibling.Name())
		entries, err := os.ReadDir(tx.Abs(there))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return hint.Errorf(elsewhere, "%s is in the way", there)
		}
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		if len(names) > 0 {
			return hint.Errorf(elsewhere, "%s is already there, and holds: %s", there, text.List(names, 30))
		}
	}
	return nil
}

func sourceOf(in records.Installation) hub.Source {
	return hub.Source{Kind: hub.Kind(in.Kind), ID: in.Identifier, Ref: in.Ref}
}
