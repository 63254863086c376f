package repo

import (
	"path/filepath"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/links"
)

// link is a tracked symlink in a live skill, and the path in the library that it leads to.
type link struct{ path, target string }

// links finds those that discovery does not follow too: links to files, and links in support folders.
func (v *View) links(tree gitstore.Tree) []link {
	root, err := filepath.EvalSymlinks(v.Dir)
	if err != nil {
		return nil
	}
	var found []link
	for file := range tree.Files("", layout.IsArchived) {
		if file.Mode != gitstore.Symlink {
			continue
		}
		target, _ := filepath.EvalSymlinks(v.Abs(file.Path))
		if inside, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(inside) {
			found = append(found, link{file.Path, filepath.ToSlash(inside)})
		}
	}
	return found
}

// checkLinks keeps a run from archiving a skill while another one links into it.
func (d *Draft) checkLinks(c change.Change) error {
	if c.Actor != change.Curator || c.Action != change.Archive {
		return nil
	}
	for _, link := range d.links() {
		owner := change.Owner(d.Tree, link.target)
		if slices.Contains(c.Skills, owner) && c.Tree.File(link.path).Exists() {
			return hint.Errorf("move or remove the link first", "%s is tied to the link %s", owner, link.path)
		}
	}
	return nil
}

// planSharing returns nil for a library that is shared with no agent.
func (v *View) planSharing() (*links.Plan, error) {
	record, err := v.Repo.Links()
	if err != nil || len(record.Shares) == 0 {
		return nil, err
	}
	return v.Repo.PlanLinks(record, nil)
}

// checkUmbrellaReaches keeps a merge from costing an agent the skills that it has by links.
func (d *Draft) checkUmbrellaReaches(c change.Change) error {
	if !c.Action.Kind().Merges {
		return nil
	}
	plan, err := d.sharing()
	if plan == nil {
		return err
	}
	return plan.CheckUmbrella(c.Into, change.Name(c.Tree, c.Into), c.Skills)
}
