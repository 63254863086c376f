package links

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Input is what a plan needs beside the record.
type Input struct {
	// UserHome, and Folders beyond the usual ones in it, are searched for links that other tools made.
	UserHome string
	Folders  []string
	// Load reads the library. It is not called if there is neither a link nor a share.
	Load func() (Skills, error)
	// InOtherLibrary reports whether a folder lies in another library, which decides for itself whom it reaches.
	InOtherLibrary func(dir string) bool
}

// Skills are a library's live skills, and what became of the others.
type Skills struct {
	*library.Library
	// Removed maps the path of each skill that went into the archive to its umbrella, or to "".
	Removed map[string]string
}

// Step is a link to make or to remove.
type Step struct {
	At    string `json:"at"`
	Skill string `json:"skill"`
}

// Skip is a skill that does not, or should not, reach an agent with which the library is shared.
type Skip struct {
	Skill string `json:"skill"`
	Agent string `json:"agent"`
	// Why completes "it is not shared, because".
	Why string `json:"why"`
	// Gated is set if the skill's own gates are the cause, and not its name or place.
	Gated bool `json:"gated"`
	// Seen is set if the agent reads the library's own folder, and so has the skill in spite of its gates.
	Seen bool `json:"seen,omitempty"`
}

// Plan is what would bring the links in step.
type Plan struct {
	Remove, Make []Step
	Skipped      []Skip
	// News are those of Skipped that the record does not hold.
	News []Skip

	record *Record
	in     Input
	skills Skills
	gates  map[*library.Skill][]skillmd.Field
	// indexes hold what each agent will find, by its name.
	indexes map[string]index
	// after holds the links as they will be.
	after map[string]Link
}

// Plan compares the links with the library. It writes nothing.
func (r *Record) Plan(in Input) (*Plan, error) {
	p := &Plan{
		record: r, in: in,
		after: map[string]Link{}, gates: map[*library.Skill][]skillmd.Field{}, indexes: map[string]index{},
	}
	found := r.find(in.UserHome, in.Folders)
	if len(found)+len(r.Links)+len(r.Shares) == 0 {
		return p, nil
	}
	var err error
	if p.skills, err = in.Load(); err != nil {
		return nil, err
	}
	for _, at := range slices.Sorted(maps.Keys(found)) {
		p.review(at, found[at])
	}
	for _, at := range slices.Sorted(maps.Keys(r.Links)) {
		if _, isThere := found[at]; !isThere && !r.Links[at].Ours {
			p.bringBack(at, r.Links[at])
		}
	}
	p.linkUmbrellas()
	for _, share := range r.Shares {
		p.share(share)
	}
	p.News = slices.DeleteFunc(slices.Clone(p.Skipped), func(s Skip) bool { return slices.Contains(r.Skipped, s) })
	return p, nil
}

// review keeps a link that is on disk, or plans its removal.
func (p *Plan) review(at, skill string) {
	known := p.record.Links[at]
	link := Link{Skill: skill, Ours: known.Ours && known.Skill == skill}
	live := p.skills.At(skill)
	_, err := os.Stat(at)
	_, wasRemoved := p.skills.Removed[skill]
	isGone := errors.Is(err, fs.ErrNotExist)
	// Ignored files and nested skills can keep a folder in place after its skill has gone.
	isGone = isGone || live == nil && (link.Ours || wasRemoved) && err == nil && !holdsSkill(at)
	switch {
	case link.Ours && (isGone || live != nil && !p.isWanted(at, live)):
		p.Remove = append(p.Remove, Step{at, skill})
		return
	case isGone:
		p.Remove, link.Away = append(p.Remove, Step{at, skill}), true
	}
	p.after[at] = link
}

// bringBack plans the return of another tool's link. One that a person has deleted stays deleted, unless its skill is
// locked: an agent could have done that.
func (p *Plan) bringBack(at string, link Link) {
	live := p.skills.At(link.Skill)
	isBack := live != nil || holdsSkill(p.target(link.Skill))
	switch {
	case !regular.Exists(filepath.Dir(at)):
	case link.Away && !isBack:
		p.after[at] = link
	case p.isFree(at) && (link.Away || live != nil && live.Locked):
		p.add(at, Link{Skill: link.Skill})
	}
}

// linkUmbrellas puts an umbrella wherever another tool had linked one of its sources.
func (p *Plan) linkUmbrellas() {
	for _, step := range p.Remove {
		umbrella, folder := p.skills.At(p.skills.Removed[step.Skill]), filepath.Dir(step.At)
		if umbrella == nil || !p.after[step.At].Away || len(p.readers(step.At)) > 0 {
			continue
		}
		isLinked := false
		for at, link := range p.after {
			isLinked = isLinked || link.Skill == umbrella.Path && filepath.Dir(at) == folder
		}
		if at := filepath.Join(folder, path.Base(umbrella.Path)); !isLinked && p.isFree(at) {
			p.add(at, Link{Skill: umbrella.Path})
		}
	}
}

func (p *Plan) add(at string, link Link) {
	p.Make, p.after[at] = append(p.Make, Step{at, link.Skill}), link
}

// removes reports whether a path is, or lies behind, a link that is to go.
func (p *Plan) removes(at string) bool {
	return slices.ContainsFunc(p.Remove, func(step Step) bool {
		return layout.Within(filepath.ToSlash(at), filepath.ToSlash(step.At))
	})
}

// isFree reports whether nothing will be at a path.
func (p *Plan) isFree(at string) bool {
	if link, isKnown := p.after[at]; isKnown && !link.Away {
		return false
	}
	_, err := os.Lstat(at)
	return errors.Is(err, fs.ErrNotExist) || p.removes(at)
}

func (p *Plan) target(skill string) string {
	return filepath.Join(p.record.Library, filepath.FromSlash(skill))
}

// Reaches reports whether any of some folders will hold a link into the library.
func (p *Plan) Reaches(folders []string) bool {
	for at := range p.after {
		if holds(folders, at) {
			return true
		}
	}
	return false
}

func holds(folders []string, at string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		_, ok := regular.Inside(folder, at)
		return ok
	})
}
