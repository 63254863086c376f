package overlap

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"curator/internal/similar/terms"
)

// These three bound the work for one skill, whatever the size of the library.
const (
	probeTerms = 32
	maxPosting = 32
	neighbours = 16
)

// A link joins two skills that may overlap; a is less than b.
type link struct {
	a, b  int
	score float64
}

// links returns each skill's nearest neighbours, closest pair first.
func (s *space) links() []link {
	// The index and the tally below hold skills where a vector holds terms.
	index := make([][]weighted, s.vocabulary.Len())
	probes := make([][]weighted, len(s.vectors))
	for i, v := range s.vectors {
		probes[i] = strongest(slices.Clone(v), probeTerms)
		for _, w := range v {
			index[w.term] = append(index[w.term], weighted{terms.ID(i), w.weight})
		}
	}
	for term, posting := range index {
		if len(posting) > maxPosting {
			index[term] = strongest(posting, maxPosting)
		}
	}
	var links []link
	var nearness tally
	for i, probe := range probes {
		for _, w := range probe {
			for _, other := range index[w.term] {
				nearness.add(other.term, w.weight*other.weight)
			}
		}
		for _, near := range strongest(nearness.take(), neighbours+1) {
			if j := int(near.term); j != i {
				links = append(links, link{min(i, j), max(i, j), s.similarity(i, j)})
			}
		}
	}
	slices.SortFunc(links, closestFirst)
	return slices.Compact(links)
}

func closestFirst(x, y link) int {
	if x.score != y.score {
		return cmp.Compare(y.score, x.score)
	}
	return cmp.Or(cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
}

// similarity runs from 0 to 1. Category and related_skills strengthen shared text; they never replace it.
func (s *space) similarity(i, j int) float64 {
	a, b := &s.skills[i], &s.skills[j]
	if a.Content != "" && a.Content == b.Content {
		return 1
	}
	boost := 1.0
	if category := sharedCategory(a.Path, b.Path); category != "" {
		// A small category says more about its skills than a catch-all does.
		boost += 0.4 + 1.6/math.Sqrt(float64(s.siblings[category]))
	}
	if refersTo(a, b) || refersTo(b, a) {
		boost += 0.5
	}
	text, largest := s.vectors[i].dot(s.vectors[j])
	// One word in common counts for half until others back it.
	text = min(text, 3*(text-largest)+largest/2)
	// So it is with names: only the words that they share beyond the first count again.
	name, largest := s.names[i].dot(s.names[j])
	text += (1 - text) * min(text, (name-largest)/2)
	// The boost fades as the text alone nears a clear overlap, which only text can show.
	return text * (1 + (boost-1)*max(0, 1-text/clearScore))
}

// areKin reports whether anything but their text ties two skills: a word of their names, a category or a link.
func (s *space) areKin(i, j int) bool {
	a, b := &s.skills[i], &s.skills[j]
	name, _ := s.names[i].dot(s.names[j])
	return name > 0 || sharedCategory(a.Path, b.Path) != "" || refersTo(a, b) || refersTo(b, a)
}

// sharedCategory returns the folder that holds both skills, or is one and holds the other.
func sharedCategory(a, b string) string {
	dirA, _ := path.Split(a)
	dirB, _ := path.Split(b)
	dirA, dirB = strings.TrimSuffix(dirA, "/"), strings.TrimSuffix(dirB, "/")
	switch {
	case dirA == dirB, dirA == b:
		return dirA
	case dirB == a:
		return dirB
	}
	return ""
}

func refersTo(from, to *Skill) bool {
	return slices.ContainsFunc(from.Doc.Related, func(entry string) bool {
		return entry == to.Name || entry == to.Path || entry == path.Base(to.Path)
	})
}
