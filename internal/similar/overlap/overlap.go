// Package overlap finds skills that cover one subject, without a model.
//
// Time and memory grow in step with the library: each skill is compared with a
// bounded number of others, which an index of its most telling terms picks.
package overlap

import (
	"cmp"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/skillmd"
)

// Skill is what the search needs to know of one skill.
type Skill struct {
	Path, Name string
	Doc        skillmd.Doc
	// Content is equal for skills whose files are identical. It may be empty.
	Content string
	// Class keeps skills apart: only skills of one class form a group.
	Class string
	// Archived skills join no group. They are reported as look-alikes.
	Archived bool
	// Holds names the skills that were merged into this one. It is no look-alike of those.
	Holds []string
}

// Kind says how sure a group is.
type Kind string

// The kinds of group, surest first.
const (
	// Duplicate skills have identical files.
	Duplicate Kind = "duplicate"
	// Clear skills do one job: every pair is close.
	Clear Kind = "clear"
	// Related skills share a subject. Whether they are one skill takes judgement.
	Related Kind = "related"
	// Archived is a live skill, then an archived one that it repeats.
	Archived Kind = "archived"
)

// Group is a set of skills that overlap.
type Group struct {
	// Skills holds paths, the most central first.
	Skills []string `json:"skills"`
	// Score is the mean similarity of the pairs, from 0 to 1.
	Score float64 `json:"score"`
	Kind  Kind    `json:"kind"`
	// Terms are the words that the skills share most.
	Terms   []string `json:"terms"`
	Reasons []string `json:"reasons"`
	// Cores are the clear or duplicate groups inside a wider one.
	Cores []Group `json:"cores,omitempty"`
}

// Result holds the groups, best first. A live skill is in at most one of Groups.
type Result struct {
	Groups, LookAlikes []Group
}

// maxGroup is the most skills that one group holds, identical copies aside.
const maxGroup = 12

const (
	// clearScore is the mean similarity of a clear group. No pair in it is far below.
	clearScore = 0.40
	// plainScore is clear with nothing else to back it. A short template alone can give less.
	plainScore = 0.55
	// relatedScore is the mean similarity at which two sets of skills join.
	relatedScore = 0.12
	// pairScore is what a group of only two must reach: no third skill backs it.
	pairScore = 0.17
)

// Find groups skills. The result does not depend on their order.
func Find(skills []Skill) Result {
	skills = slices.SortedFunc(slices.Values(skills), func(a, b Skill) int { return strings.Compare(a.Path, b.Path) })
	for i := range skills {
		skills[i].Doc.Body = change.OwnWords(skills[i].Doc.Body)
	}
	s := newSpace(skills)
	links := s.links()
	var result Result
	copies := s.copies()
	cores := s.cluster(copies, links, rule{floor: clearScore, everyPair: true})
	coreOf := membership(cores, len(skills))
	for _, members := range s.cluster(cores, links, rule{floor: relatedScore}) {
		if len(members) > 2 || len(members) == 2 && s.similarity(members[0], members[1]) >= pairScore {
			result.Groups = append(result.Groups, s.describeWithCores(members, cores, coreOf))
		}
	}
	result.LookAlikes = s.lookAlikes(links)
	for _, groups := range [][]Group{result.Groups, result.LookAlikes} {
		slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(b.Score, a.Score) })
	}
	return result
}

// Sure returns the groups that need no judgement: the clear and duplicate ones, wherever they lie.
func (r Result) Sure() []Group {
	var sure []Group
	for _, group := range r.Groups {
		if group.Kind == Related {
			sure = append(sure, group.Cores...)
		} else {
			sure = append(sure, group)
		}
	}
	return sure
}

// copies puts each live skill in a set with those that are identical to it.
func (s *space) copies() [][]int {
	var sets [][]int
	seen := map[[2]string]int{}
	for i, skill := range s.skills {
		key := [2]string{skill.Content, skill.Class}
		switch set, ok := seen[key]; {
		case skill.Archived:
		case ok && skill.Content != "":
			sets[set] = append(sets[set], i)
		default:
			seen[key] = len(sets)
			sets = append(sets, []int{i})
		}
	}
	return sets
}

// lookAlikes pairs each live skill with the archived skill that it most clearly repeats.
func (s *space) lookAlikes(links []link) []Group {
	var groups []Group
	paired, umbrellaOf := map[int]bool{}, map[string]string{}
	for _, skill := range s.skills {
		for _, name := range skill.Holds {
			umbrellaOf[name] = skill.Path
		}
	}
	for _, l := range links {
		live, archived := l.a, l.b
		if s.skills[live].Archived {
			live, archived = archived, live
		}
		if l.score < clearScore || paired[live] || s.skills[live].Archived || !s.skills[archived].Archived {
			continue
		}
		// A merged skill still has the neighbours that its merge passed over.
		name := s.skills[archived].Name
		if slices.Contains(s.skills[live].Holds, name) || umbrellaOf[name] != "" && l.score < plainScore {
			continue
		}
		paired[live] = true
		group := s.describe([]int{live, archived}, Archived)
		group.Skills = []string{s.skills[live].Path, s.skills[archived].Path}
		if umbrella := umbrellaOf[name]; umbrella != "" {
			group.Reasons = append(group.Reasons, "merged into "+umbrella)
		}
		groups = append(groups, group)
	}
	return groups
}
