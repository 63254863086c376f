package links

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/regular"
)

// Apply carries the plan out. The caller holds the library's write lock.
func (p *Plan) Apply() error {
	// The record first holds both the old links and the new, so that a kill leaves none of unknown origin.
	r := p.record
	for at, link := range p.after {
		isToMake := slices.Contains(p.Make, Step{at, link.Skill})
		link.Away = link.Away || isToMake && !link.Ours
		if !isToMake || !p.removes(at) {
			r.Links[at] = link
		}
	}
	if len(p.Remove)+len(p.Make) > 0 {
		if err := r.Save(); err != nil {
			return err
		}
	}
	var errs []error
	for _, step := range p.Remove {
		durable.Step("unlink " + step.At)
		if err := p.remove(step); err != nil {
			errs, p.after[step.At] = append(errs, err), r.Links[step.At]
		}
	}
	for _, step := range p.Make {
		errs = append(errs, p.make(step))
	}
	r.Links, r.Skipped = p.after, p.Skipped
	// One cause, such as a folder that is read-only, fails hundreds of links.
	return errors.Join(cmp.Or(errs...), r.Save())
}

func (p *Plan) remove(step Step) error {
	if skill, ok := p.record.Target(step.At); !ok || skill != step.Skill {
		return nil
	}
	if err := os.Remove(step.At); err != nil {
		return err
	}
	if p.record.Links[step.At].Ours {
		removeCategories(step)
	}
	return nil
}

// removeCategories removes the folders that were made for a link, once they are empty.
func removeCategories(step Step) {
	dir := filepath.Dir(step.At)
	for category := path.Dir(step.Skill); filepath.Base(dir) == path.Base(category); category = path.Dir(category) {
		if os.Remove(dir) != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}

func (p *Plan) make(step Step) error {
	link := p.after[step.At]
	if p.record.Links[step.At].Skill != step.Skill {
		// The name was another link's until now.
		p.record.Links[step.At] = Link{Skill: link.Skill, Ours: link.Ours, Away: !link.Ours}
		if err := p.record.Save(); err != nil {
			return err
		}
	}
	durable.Step("link " + step.At)
	// A relative link still works when the home is moved, or mounted in a container.
	target, err := filepath.Rel(filepath.Dir(step.At), p.target(step.Skill))
	if err != nil {
		target = p.target(step.Skill)
	}
	if err := symlink(target, step.At); err != nil {
		p.after[step.At] = p.record.Links[step.At]
		return err
	}
	return nil
}

// symlink makes no link behind another, which might lead into a library.
func symlink(target, at string) error {
	dir := filepath.Dir(at)
	if now := regular.Resolve(dir); now != dir {
		return hint.Run("share the library again with:", "setup").Errorf("%s now leads to %s", dir, now)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Symlink(target, at)
}
