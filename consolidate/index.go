package consolidate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"curator/internal/agent/listing"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/skillmd"
)

// An index is the agent's list of skills. It is masked, and has no private skill, since a model is shown it.
type index struct {
	// entries holds the listed skills, by path.
	entries map[string]listing.Entry
	tokens  int
}

// indexWith returns the index as it is once these proposals have landed.
// The skills in ungated are listed as on a machine where their gates let them through.
func (pl *planner) indexWith(proposals []*change.Proposal, ungated []string) index {
	trees := map[string]gitstore.Tree{}
	for _, skill := range pl.live {
		if !skill.Private {
			trees[skill.Path] = pl.tree
		}
	}
	for _, p := range proposals {
		for _, skill := range p.Skills {
			delete(trees, skill)
		}
		if p.Action == change.Merge {
			trees[p.Into] = pl.results[p]
		}
	}
	paths := slices.Sorted(maps.Keys(trees))
	lib := listing.Library{Dir: "skills", Categories: map[string]string{}}
	var options listing.Options
	for _, at := range paths {
		lib.Skills = append(lib.Skills, pl.listed(trees[at], at, slices.Contains(ungated, at)))
		about := pl.tree.Read(path.Dir(at) + "/DESCRIPTION.md")
		lib.Categories[path.Dir(at)] = secrets.Mask(skillmd.Parse(about).Description)
		name := change.Name(trees[at], at)
		if len(pl.View.Settings.Disabled[name]) > 0 && !slices.Contains(ungated, at) {
			options.Disabled = append(options.Disabled, name)
		}
	}
	shown := listing.Hermes(lib, options)
	all := index{map[string]listing.Entry{}, shown.Tokens}
	for i, entry := range shown.Entries {
		if entry.Unlisted == nil {
			all.entries[paths[i]] = entry
		}
	}
	return all
}

// listed masks a skill before the agent cuts its description, since half a key is not recognised.
func (pl *planner) listed(tree gitstore.Tree, at string, isUngated bool) *listing.Skill {
	bare := func(name, description string) string {
		return fmt.Sprintf("---\nname: %q\ndescription: %q\n---\n", name, description)
	}
	var head string
	switch {
	case !change.HasSkill(tree, at):
		head = bare(pl.View.Library.At(at).Name, pl.docs[at].Description)
		if filepath.IsAbs(at) {
			at = path.Join(filepath.Base(filepath.Dir(at)), filepath.Base(at)) // The rest is a path of this machine.
		}
	case isUngated:
		head = bare(change.Name(tree, at), change.Doc(tree, at).Description)
	default:
		head, _ = skillmd.Cut(tree.Read(at + "/" + skillmd.FileName))
	}
	return listing.Parse(at, []byte(secrets.Mask(head)+"\n"))
}

// within spells as much of the index as fits: the wanted skills, the rest of their categories, then the others.
func (all index) within(tokens int, wanted []string) string {
	nearness := map[string]int{}
	for _, skill := range wanted {
		nearness[path.Dir(skill)+"/"], nearness[skill] = 1, 2
	}
	near := func(skill string) int { return max(nearness[skill], nearness[path.Dir(skill)+"/"]) }
	nearestFirst := slices.SortedFunc(maps.Keys(all.entries), func(a, b string) int {
		return cmp.Or(near(b)-near(a), cmp.Compare(a, b))
	})
	var part []listing.Entry
	for _, skill := range nearestFirst {
		entry := all.entries[skill]
		tokens -= llm.EstimateTokens(entry.Heading + entry.Text)
		if tokens < 0 && !slices.Contains(wanted, skill) {
			break
		}
		part = append(part, entry)
	}
	return listing.Text(part)
}
