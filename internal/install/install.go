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
	"curator/internal/library/layout"
	"curator/internal/regular"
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
	// Lacks lists the paths outside the skill that it reads, and that the library does not have.
	Lacks []string `json:"lacks,omitempty"`
	// ReadBy is the skill that this one came with, because it reads this one's files.
	ReadBy string `json:"read_by,omitempty"`
	// Library is the folder that holds the skill, if that is another than the one asked.
	Library string `json:"library,omitempty"`
	// ID is the change's, once it has landed.
	ID string `json:"id,omitempty"`
	// ShownID is what text calls the change.
	ShownID string `json:"-"`
	// Patch is what an update changes.
	Patch []diff.File `json:"-"`
}

func (r *Result) fill(b *hub.Bundle) {
	r.Status, r.Source, r.Revision, r.Trust, r.LeftOut = Failed, b.Source.String(), b.Revision, b.Trust, b.LeftOut
}

// addAll commits each skill that may come. An error of its own stops them all.
func addAll(ctx context.Context, tx *repo.Tx, all []*candidate) error {
	installed, err := records.Installations(ctx, tx.Library, tx.Store, tx.Head)
	if err != nil {
		return err
	}
	accepted, err := records.AcceptedIDs(ctx, tx.Store, tx.Head)
	if err != nil {
		return err
	}
	paths := make([]string, len(all))
	for i, c := range all {
		paths[i] = c.Path
	}
	// If one path fails this, each is asked again in its turn, and only that one is refused.
	_ = tx.AskIgnored(ctx, paths...)
	for _, c := range all {
		if in, ok := c.installedAs(installed); ok {
			b := c.gate.bundle
			c.Path, c.Status = in.Path, Current
			c.isThere = in.Ref != b.Source.Ref || !records.HasHash(treeOf(tx.Store, b), in.Content)
			continue
		}
		c.Err = checkVacant(tx, c.Path, installed)
		if c.Err == nil {
			c.Err = c.add(tx, accepted)
		}
		if c.Err == nil {
			installed[c.Path] = c.gate.record(tx, c.Path)
		}
	}
	for _, c := range all {
		c.Lacks = lacking(tx, c.Path, c.gate.bundle)
	}
	return tx.Store.Err()
}

func (c *candidate) installedAs(installed map[string]records.Installation) (records.Installation, bool) {
	for _, in := range installed {
		isSame := sameSource(in, c.gate.bundle.Source) || sameSource(in, c.wanted.Source)
		if isSame && path.Base(in.Path) == path.Base(c.Path) && (c.category == "" || in.Path == c.Path) {
			return in, true
		}
	}
	return records.Installation{}, false
}

func lacking(tx *repo.Tx, skill string, b *hub.Bundle) (paths []string) {
	for _, read := range b.Reads {
		target := path.Join(skill, read.Path)
		if !tx.Tree.File(target).Exists() && !tx.Tree.HasDir(target) && !regular.Exists(tx.Abs(target)) {
			paths = append(paths, read.Path)
		}
	}
	return paths
}

func sameSource(in records.Installation, source hub.Source) bool {
	return in.Kind == string(source.Kind) && in.Identifier == source.ID
}

func (c *candidate) add(tx *repo.Tx, accepted []string) error {
	g, result := c.gate, &c.Result
	if err := g.pass(tx, accepted, result, nil); err != nil {
		return err
	}
	shipped := treeOf(tx.Store, g.bundle)
	writes := writesFor(result.Path, tx.Store.NewTree(), shipped)
	built, err := tx.Build(change.Intent{Action: change.Install, Skills: []string{result.Path}, Writes: writes})
	if err != nil {
		return err
	}
	for _, skill := range append(change.Nested(built.Tree, result.Path), result.Path) {
		name := change.Name(built.Tree, skill)
		if others := tx.Library.Named(name); len(others) > 0 {
			tx.Warn(hint.Errorf("an agent that asks by name may get either",
				"%s has the same name as %s: %s", skill, others[0].Path, name))
		}
	}
	result.Status = Installed
	in := g.record(tx, result.Path)
	// History will not hold the version whole if it has a key file.
	if repo.WithoutKeyFiles(shipped).ID() != shipped.ID() {
		keepBase(tx, in, shipped)
	}
	return g.commit(tx, built, in, result)
}

// destination returns a path at which agents will find the skill.
func destination(name, category string, b *hub.Bundle) (string, error) {
	name = cmp.Or(name, strings.Join(strings.Fields(b.Name), "-"))
	skill := name
	if category := strings.Trim(cmp.Or(category, b.Category), "/"); category != "" {
		skill = category + "/" + name
	}
	if !hub.IsPlainName(name) || layout.InHostFolder(skill) ||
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
		if strings.EqualFold(path.Base(in.Path), path.Base(skill)) && in.Kind != records.BundledSource {
			return hint.Run("give this one another name with --name NAME, or first run:", "uninstall", in.Path).Errorf(
				"%s is already installed, from %s", in.Path, sourceOf(in))
		}
	}
	if owner := tx.Library.Owner(path.Dir(skill)); owner != nil {
		return hint.Errorf(elsewhere, "%s would be inside the skill %s", skill, owner.Path)
	}
	// An earlier skill of the same call is not on disk yet.
	if owner := change.Owner(tx.Tree, path.Dir(skill)); owner != "" {
		return hint.Errorf(elsewhere, "%s would be inside the skill %s", skill, owner)
	}
	if tx.Tree.HasDir(skill) && !regular.Exists(tx.Abs(skill)) {
		return hint.Errorf(elsewhere, "%s is taken", skill)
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
