package consolidate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/text"
)

// merge carries out skill_merge. Calls that name one umbrella, or merge one into another, fold into one proposal.
func (pl *planner) merge(call arguments) (string, error) {
	into, base, err := pl.umbrella(call)
	if err != nil {
		return "", err
	}
	p := &change.Proposal{Intent: change.Intent{
		Action: change.Merge, Into: into, Description: call.Description, Overview: call.Overview, Reason: call.Reason,
	}}
	earlier := []*change.Proposal{base}
	for _, name := range call.Sources {
		skill, _ := pl.find(name)
		if skill == into || slices.Contains(p.Skills, skill) {
			continue
		}
		if base != nil && pl.pending[skill] == base {
			p.Skills = append(p.Skills, skill)
			continue
		}
		absorbed, err := pl.addSource(p, name)
		if err != nil {
			return "", err
		}
		earlier = append(earlier, absorbed)
	}
	if base != nil {
		continueFrom(p, base, len(pl.unfound(base)) > 0)
	}
	if len(p.Skills) == 0 || len(p.Skills) == 1 && pl.isNew(into) && len(p.Writes) == 0 {
		return "", errors.New("a merge needs two sources, or one source and an umbrella that exists")
	}
	widensSound := slices.ContainsFunc(earlier, func(old *change.Proposal) bool {
		return old != nil && old.Action == change.Merge && len(old.Skills) < len(p.Skills) && len(pl.unfound(old)) == 0
	})
	if err := pl.accept(p, earlier...); err != nil {
		return "", err
	}
	done := fmt.Sprintf("Merged %s into %s.", text.Count(len(p.Skills), "skill"), into)
	lost := pl.unfound(p)
	if len(lost) == 0 {
		return done, nil
	}
	advice := pl.routingAdvice(p, lost)
	if widensSound {
		// Sound merges must not be dragged into review by one that is too wide.
		pl.replace([]*change.Proposal{p}, earlier)
		return "", errors.New("the earlier merges stand as they were. " + advice)
	}
	return done + " It fails the routing check, and will wait for a person unless you correct it. " + advice, nil
}

// umbrella resolves the skill to merge into, or finds a path for a new one.
func (pl *planner) umbrella(call arguments) (into string, base *change.Proposal, err error) {
	var sources []string
	for _, name := range call.Sources {
		if skill, err := pl.find(name); err == nil {
			sources = append(sources, skill)
		}
	}
	name := strings.TrimSpace(call.Umbrella)
	// Where a name repeats, the one among the sources is meant.
	i := slices.IndexFunc(sources, func(skill string) bool { return path.Base(skill) == name })
	if i >= 0 && !slices.Contains(sources, name) {
		name = sources[i]
	}
	_, err = pl.find(name)
	if errors.Is(err, errNoSkill) {
		name = strings.ToLower(strings.Join(strings.Fields(name), "-"))
	}
	into, base, err = pl.resolve(name, library.AgainstRunEdit)
	switch {
	case errors.Is(err, errNoSkill):
		into, err = pl.newPath(name, sources)
	case err == nil && base != nil && base.Action == change.Archive:
		err = fmt.Errorf("%s is already archived", into)
	}
	return into, base, err
}

// newPath places a new skill. Its name must be free: Hermes refuses to open one that repeats.
func (pl *planner) newPath(name string, sources []string) (string, error) {
	at, err := change.UmbrellaPath(name, sources)
	if err != nil || strings.Contains("/"+at, "/.") {
		return "", fmt.Errorf("%q cannot name a skill: use up to 64 lower-case letters, digits and hyphens", name)
	}
	if twin, err := pl.find(path.Base(at)); !errors.Is(err, errNoSkill) && !slices.Contains(sources, twin) {
		return "", fmt.Errorf("the name %s is taken: choose another, or give that skill's path", path.Base(at))
	}
	return at, nil
}

// addSource returns the earlier proposal that the source brings with it, if any.
func (pl *planner) addSource(p *change.Proposal, name string) (*change.Proposal, error) {
	skill, earlier, err := pl.resolve(name, library.AgainstRunRemoval)
	if err != nil {
		return nil, err
	}
	if !pl.isNew(skill) {
		p.Skills = append(p.Skills, skill)
	}
	switch {
	case earlier == nil:
	case len(earlier.Writes) > 0:
		return nil, fmt.Errorf("you have written to %s, and a source must be as it was: "+
			"make it the umbrella, or leave it out", skill)
	case earlier.Action == change.Merge:
		p.Skills = appendMissing(p.Skills, earlier.Skills)
		p.Overview = paragraphs(p.Overview, earlier.Overview)
	}
	return earlier, nil
}

// continueFrom adds what earlier calls gave the same umbrella. A call that names all its sources again is a revision,
// and so is one that names fewer of them after a failed routing check.
func continueFrom(p, base *change.Proposal, baseFailed bool) {
	p.Writes = base.Writes
	if base.Action != change.Merge {
		return
	}
	all := appendMissing(slices.Clone(base.Skills), p.Skills)
	if baseFailed && len(all) == len(base.Skills) && len(p.Skills) > 0 {
		all = p.Skills
	}
	if isRevision := len(all) == len(p.Skills) || len(p.Skills) == 0; !isRevision {
		p.Overview, p.Reason = paragraphs(base.Overview, p.Overview), paragraphs(base.Reason, p.Reason)
	}
	p.Skills = all
	p.Description = cmp.Or(p.Description, base.Description)
	p.Overview, p.Reason = cmp.Or(p.Overview, base.Overview), cmp.Or(p.Reason, base.Reason)
}

func appendMissing(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func paragraphs(first, second string) string {
	if strings.Contains(first, second) {
		return first
	}
	return strings.TrimSpace(first + "\n\n" + second)
}
