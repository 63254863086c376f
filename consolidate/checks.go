package consolidate

import (
	"fmt"
	"path"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/scan"
	"curator/internal/secrets"
	"curator/internal/similar/routing"
	"curator/internal/skillmd"
	"curator/internal/text"
)

const (
	// maxSources is the most skills that an umbrella holds without a person's look. The largest seen in real libraries has 14.
	maxSources = 15
	// maxDroppedLines is how many lines an edit may take out of a skill without a person's look.
	maxDroppedLines = 5
)

// finish turns the jobs into the plan's steps, and returns the tree that they give together.
func (d *desk) finish(plan *Plan) gitstore.Tree {
	together := d.draft.Fork()
	for _, j := range d.allJobs() {
		if err := d.apply(together, j.Intent); err != nil {
			plan.LeftAlone = append(plan.LeftAlone, Omission{j.Subjects(), err})
			continue
		}
		step, lost := Step{Intent: j.Intent, Why: j.hold}, d.unfound(j)
		if j.Action == change.Merge {
			checked := len(d.findable(j))
			plan.Routing.Checked += checked
			plan.Routing.Found += checked - len(lost)
		}
		if concern := d.concern(j, lost); concern != "" {
			step.Why, step.Approval = concern, change.Flagged
		}
		plan.Steps = append(plan.Steps, step)
	}
	plan.Routing.IndexTokensBefore = routing.Tokens(d.entries())
	plan.Routing.IndexTokensAfter = routing.Tokens(d.entriesIn(together.Tree))
	return together.Tree
}

// concern says why a person must look at a job even under --yes, or is "".
func (d *desk) concern(j *job, lost []string) string {
	if dangers := d.newDangers(j); len(dangers) > 0 {
		return "the model added dangerous text: " + dangers[0].String()
	}
	if len(lost) > 0 {
		return "the routing check failed: the agent's index would no longer lead to " + text.List(lost, 3)
	}
	if held := sourcesIn(j.result, j.Into); held > maxSources {
		return fmt.Sprintf("the umbrella would hold %d skills, and may have lost its focus", held)
	}
	if dropped := d.droppedLines(j); dropped > maxDroppedLines {
		return fmt.Sprintf("the model's edit takes out %d lines", dropped)
	}
	return ""
}

// findable lists a job's skills that their own description finds now. The others have nothing to lose.
func (d *desk) findable(j *job) (skills []string) {
	for _, skill := range j.Subjects() {
		if j.Action != change.Archive && !d.isNew(skill) && d.before.Finds(d.entry(skill), skill) {
			skills = append(skills, skill)
		}
	}
	return skills
}

// unfound lists those of them that the job would hide.
func (d *desk) unfound(j *job) (skills []string) {
	for _, skill := range d.findable(j) {
		if !d.after.Finds(d.entry(skill), j.target()) {
			skills = append(skills, skill)
		}
	}
	return skills
}

// newDangers scans the files that the model's text went into.
func (d *desk) newDangers(j *job) []scan.Finding {
	if j.Action == change.Archive {
		return nil
	}
	var before, after []scan.File
	add := func(files []scan.File, tree gitstore.Tree, skill, file string) []scan.File {
		return append(files, scan.File{Path: file, Data: tree.Read(skill + "/" + file)})
	}
	for _, skill := range j.Subjects() {
		before = add(before, d.tree, skill, skillmd.FileName)
	}
	after = add(after, j.result, j.target(), skillmd.FileName)
	for _, write := range j.Writes {
		if file := strings.TrimPrefix(write.Path, j.target()+"/"); file != skillmd.FileName {
			before, after = add(before, d.tree, j.target(), file), add(after, j.result, j.target(), file)
		}
	}
	return scan.NewDangers(before, after)
}

func (d *desk) droppedLines(j *job) (dropped int) {
	for _, write := range j.Writes {
		kept := map[string]bool{"": true}
		for line := range strings.Lines(string(write.Data)) {
			kept[strings.TrimSpace(line)] = true
		}
		for line := range strings.Lines(string(d.tree.Read(write.Path))) {
			if !kept[strings.TrimSpace(line)] {
				dropped++
			}
		}
	}
	return dropped
}

// sourcesIn counts the skills that were merged into an umbrella, in any run.
func sourcesIn(tree gitstore.Tree, umbrella string) (count int) {
	for file := range tree.Files(umbrella+"/references", nil) {
		if path.Base(file.Path) == change.MergedFile {
			count++
		}
	}
	return count
}

// entry masks the description, because the model is shown it cut short, and words picked from it.
func (d *desk) entry(skill string) routing.Entry {
	description := secrets.Mask(d.docs[skill].Description)
	return routing.Entry{Path: skill, Name: d.view.Library.At(skill).Name, Description: description}
}

func entryIn(tree gitstore.Tree, skill string) routing.Entry {
	description := secrets.Mask(change.Doc(tree, skill).Description)
	return routing.Entry{Path: skill, Name: change.Name(tree, skill), Description: description}
}

func (d *desk) entries() []routing.Entry {
	entries := make([]routing.Entry, len(d.skills))
	for i, skill := range d.skills {
		entries[i] = d.entry(skill.Path)
	}
	return entries
}

// entriesIn gives the index for a tree that the jobs have changed.
func (d *desk) entriesIn(tree gitstore.Tree) (entries []routing.Entry) {
	for _, skill := range d.skills {
		if d.jobs[skill.Path] == nil {
			entries = append(entries, d.entry(skill.Path))
		}
	}
	for skill := range d.jobs {
		if change.HasSkill(tree, skill) {
			entries = append(entries, entryIn(tree, skill))
		}
	}
	return entries
}
