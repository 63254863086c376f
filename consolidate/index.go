package consolidate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent/listing"
	"curator/internal/change"
	"curator/internal/cost"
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
	var enabled []string
	for _, at := range paths {
		lib.Skills = append(lib.Skills, pl.listed(trees[at], at, slices.Contains(ungated, at)))
		about := pl.tree.Read(path.Dir(at) + "/DESCRIPTION.md")
		lib.Categories[path.Dir(at)] = secrets.Mask(skillmd.Parse(about).Description)
		if slices.Contains(ungated, at) {
			enabled = append(enabled, change.Name(trees[at], at), path.Base(at))
		}
	}
	shown := pl.list(lib, enabled)
	all := index{map[string]listing.Entry{}, shown.Tokens}
	for i, entry := range shown.Entries {
		if entry.Unlisted == nil {
			all.entries[paths[i]] = entry
		}
	}
	return all
}

// list has the library's agent make its index, with these names enabled whatever its settings say.
func (pl *planner) list(lib listing.Library, enabled []string) listing.Index {
	i := slices.IndexFunc(pl.Readers, func(reader cost.Reader) bool { return reader.Links == nil })
	if i < 0 {
		return listing.Hermes(lib, listing.Options{})
	}
	options := pl.Readers[i].Options
	options.Disabled = slices.DeleteFunc(slices.Clone(options.Disabled), func(name string) bool {
		return slices.Contains(enabled, name)
	})
	return listing.Predictor(pl.Readers[i].Agent)(lib, options)
}

// descriptionChars is how long an umbrella's description may be: what the agent shows of one, within reason.
func (pl *planner) descriptionChars() int {
	const longest = 200
	probe := listing.Parse("probe", []byte(bare("probe", strings.Repeat("x", longest))+"\n"))
	shown := pl.list(listing.Library{Skills: []*listing.Skill{probe}}, nil).Entries[0].Description
	return max(strings.Count(shown, "x"), listing.HermesShownChars)
}

func bare(name, description string) string {
	return fmt.Sprintf("---\nname: %q\ndescription: %q\n---\n", name, description)
}

// listed masks a skill before the agent cuts its description, since half a key is not recognised.
func (pl *planner) listed(tree gitstore.Tree, at string, isUngated bool) *listing.Skill {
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
