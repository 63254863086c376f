package consolidate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/similar/routing"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Merge implements [judge.Desk]. Calls that name one umbrella, or merge one into another, fold into one job.
func (d *desk) Merge(call judge.Merge) (string, error) {
	into, base, err := d.umbrella(call)
	if err != nil {
		return "", err
	}
	j := &job{Intent: change.Intent{Action: change.Merge, Into: into, Description: call.Description, Overview: call.Overview, Reason: call.Reason}}
	earlier := []*job{base}
	for _, name := range call.Sources {
		if skill, _ := d.find(name); skill == into || slices.Contains(j.Skills, skill) {
			continue
		} else if base != nil && d.jobs[skill] == base {
			j.Skills = append(j.Skills, skill)
			continue
		}
		absorbed, err := d.addSource(j, name)
		if err != nil {
			return "", err
		}
		earlier = append(earlier, absorbed)
	}
	if base != nil {
		j.continueFrom(base, len(d.unfound(base)) > 0)
	}
	if len(j.Skills) == 0 || len(j.Skills) == 1 && d.isNew(into) && len(j.Writes) == 0 {
		return "", errors.New("a merge needs two sources, or one source and an umbrella that exists")
	}
	widensSound := slices.ContainsFunc(earlier, func(old *job) bool {
		return old != nil && old.Action == change.Merge && len(old.Skills) < len(j.Skills) && len(d.unfound(old)) == 0
	})
	if err := d.accept(j, earlier...); err != nil {
		return "", err
	}
	done := fmt.Sprintf("Merged %s into %s.", text.Count(len(j.Skills), "skill"), into)
	lost := d.unfound(j)
	if len(lost) == 0 {
		return done, nil
	}
	advice := d.routingAdvice(j, lost)
	if widensSound {
		// Sound merges must not be dragged into review by one that is too wide.
		d.replace([]*job{j}, earlier)
		return "", errors.New("the earlier merges stand as they were. " + advice)
	}
	return done + " It fails the routing check, and will wait for a person unless you correct it. " + advice, nil
}

// routingAdvice tells the model which skills a merge would hide, and what would help.
func (d *desk) routingAdvice(j *job, lost []string) string {
	umbrella := entryIn(j.result, j.Into)
	var sources []routing.Entry
	for _, skill := range d.findable(j) {
		sources = append(sources, d.entry(skill))
	}
	advice := fmt.Sprintf("The agent's index would show only %q, which a request for %s would not find. ",
		umbrella.Name+": "+routing.Shown(umbrella.Description), strings.Join(lost, ", "))
	if keywords := d.after.Suggest(umbrella, sources); keywords != "" {
		return advice + "Call skill_merge again with the same umbrella and all the sources that it should hold, " +
			"and a description whose first 57 characters have keywords such as: " + keywords
	}
	return advice + "It covers too much for one line: call skill_merge again with the same umbrella and fewer sources."
}

// umbrella resolves the skill to merge into, or finds a path for a new one.
func (d *desk) umbrella(call judge.Merge) (into string, base *job, err error) {
	var sources []string
	for _, name := range call.Sources {
		if skill, err := d.find(name); err == nil {
			sources = append(sources, skill)
		}
	}
	name := strings.TrimSpace(call.Umbrella)
	// Where a name repeats, the one among the sources is meant.
	if i := slices.IndexFunc(sources, func(skill string) bool { return path.Base(skill) == name }); i >= 0 && !slices.Contains(sources, name) {
		name = sources[i]
	}
	_, err = d.find(name)
	if errors.Is(err, errNoSkill) {
		name = strings.ToLower(strings.Join(strings.Fields(name), "-"))
	}
	into, base, err = d.claim(name, library.AgainstRunEdit)
	switch {
	case errors.Is(err, errNoSkill):
		into, err = d.newPath(name, sources)
	case err == nil && base != nil && base.Action == change.Archive:
		err = fmt.Errorf("%s is already archived", into)
	}
	return into, base, err
}

// newPath places a new skill. Its name must be free: Hermes refuses to open one that repeats.
func (d *desk) newPath(name string, sources []string) (string, error) {
	at, err := change.UmbrellaPath(name, sources)
	if err != nil || strings.Contains("/"+at, "/.") {
		return "", fmt.Errorf("%q cannot name a skill: use up to 64 lower-case letters, digits and hyphens", name)
	}
	if twin, err := d.find(path.Base(at)); !errors.Is(err, errNoSkill) && !slices.Contains(sources, twin) {
		return "", fmt.Errorf("the name %s is taken: choose another, or give that skill's path", path.Base(at))
	}
	return at, nil
}

// addSource returns the earlier job that the source brings with it, if any.
func (d *desk) addSource(j *job, name string) (*job, error) {
	skill, earlier, err := d.claim(name, library.AgainstRunRemoval)
	if err != nil {
		return nil, err
	}
	if !d.isNew(skill) {
		j.Skills = append(j.Skills, skill)
	}
	switch {
	case earlier == nil:
	case len(earlier.Writes) > 0:
		return nil, fmt.Errorf("you have written to %s, and a source must be as it was: make it the umbrella, or leave it out", skill)
	case earlier.Action == change.Merge:
		j.Skills = appendMissing(j.Skills, earlier.Skills)
		j.Overview = paragraphs(j.Overview, earlier.Overview)
	}
	return earlier, nil
}

// continueFrom adds what earlier calls gave the same umbrella. A call that names all its sources again is a revision,
// and so is one that names fewer of them after a failed routing check.
func (j *job) continueFrom(base *job, baseFailed bool) {
	j.Writes = base.Writes
	if base.Action != change.Merge {
		return
	}
	all := appendMissing(slices.Clone(base.Skills), j.Skills)
	if baseFailed && len(all) == len(base.Skills) && len(j.Skills) > 0 {
		all = j.Skills
	}
	if isRevision := len(all) == len(j.Skills) || len(j.Skills) == 0; !isRevision {
		j.Overview, j.Reason = paragraphs(base.Overview, j.Overview), paragraphs(base.Reason, j.Reason)
	}
	j.Skills = all
	j.Description, j.Overview, j.Reason = cmp.Or(j.Description, base.Description), cmp.Or(j.Overview, base.Overview), cmp.Or(j.Reason, base.Reason)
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

// Archive implements [judge.Desk].
func (d *desk) Archive(name, reason string) (string, error) {
	if skill, _ := d.find(name); d.jobs[skill] != nil && d.jobs[skill].target() != skill {
		return fmt.Sprintf("%s is archived by its merge into %s.", skill, d.jobs[skill].Into), nil
	}
	skill, earlier, err := d.claim(name, library.AgainstRunRemoval)
	if err != nil {
		return "", err
	}
	if earlier != nil && earlier.Action != change.Archive {
		return "", fmt.Errorf("you have just changed %s, so it cannot be obsolete", skill)
	}
	j := &job{Intent: change.Intent{Action: change.Archive, Skills: []string{skill}, Reason: reason}, hold: "the model asked to archive it, with no merge"}
	return fmt.Sprintf("Archiving %s is proposed; a person will decide. If another skill replaces it, call skill_merge instead.", skill), d.accept(j)
}

// Create implements [judge.Desk].
func (d *desk) Create(name, content string) (string, error) {
	if _, err := d.find(name); !errors.Is(err, errNoSkill) {
		return "", cmp.Or(err, fmt.Errorf("%s exists: patch it, or merge into it", name))
	}
	skill, err := d.newPath(name, nil)
	if err != nil {
		return "", err
	}
	j := &job{Intent: change.Intent{Action: change.Edit, Skills: []string{skill}}, hold: "the model wrote a new skill, and merged nothing into it"}
	if err := d.write(j, skillmd.FileName, content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Created %s. Now call skill_merge with it as the umbrella.", skill), d.accept(j)
}
