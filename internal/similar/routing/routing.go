// Package routing checks that an agent can still find a skill from its index alone.
//
// The index is the list in the agent's system prompt: each skill's category, name,
// and the start of its description. The check stands in for the agent with a
// keyword search (BM25) over that text, so it costs nothing and gives one answer.
package routing

import (
	"math"
	"path"
	"slices"
	"strings"

	"curator/internal/similar/terms"
)

const (
	// ShownChars is how much of a long description Hermes shows in its index.
	ShownChars = 57
	// Within is the lowest rank at which a skill counts as found.
	Within = 5
)

// Entry is a skill as the index knows it. Description is the whole one.
type Entry struct{ Path, Name, Description string }

// Shown returns a description as the index shows it.
func Shown(description string) string {
	const ellipsis = "..."
	runes := []rune(strings.Trim(strings.TrimSpace(description), `'"`))
	if len(runes) > ShownChars+len(ellipsis) {
		return string(runes[:ShownChars]) + ellipsis
	}
	return string(runes)
}

// Tokens estimates what the index of these skills adds to each of the agent's prompts.
func Tokens(entries []Entry) int {
	var index strings.Builder
	listed := map[string]bool{}
	for _, e := range entries {
		if category := path.Dir(e.Path); !listed[category] {
			listed[category] = true
			index.WriteString("  " + category + ":\n")
		}
		index.WriteString("    - " + e.Name + ": " + Shown(e.Description) + "\n")
	}
	return terms.Tokens(index.String())
}

// An Index ranks skills for a request. It is not safe for concurrent use.
type Index struct {
	vocabulary *terms.Vocabulary
	lines      map[string]*line
	postings   map[terms.ID][]*line
	// families holds the long terms that lines have used, by the start of their stems.
	families map[string][]terms.ID
	length   int
}

// A line's own terms are those that it does not just have from its category.
type line struct{ terms, own []terms.ID }

// New indexes entries.
func New(entries []Entry) *Index {
	x := &Index{vocabulary: terms.NewVocabulary(), lines: map[string]*line{}, postings: map[terms.ID][]*line{}, families: map[string][]terms.ID{}}
	for _, e := range entries {
		x.Put(e)
	}
	return x
}

// Put adds a skill, in place of any at its path.
func (x *Index) Put(e Entry) {
	x.Remove(e.Path)
	shown := e.Name + " " + Shown(e.Description)
	l := &line{terms: x.distinct(path.Dir(e.Path) + " " + shown), own: x.distinct(shown)}
	x.lines[e.Path] = l
	x.length += len(l.terms)
	for _, term := range l.terms {
		x.postings[term] = append(x.postings[term], l)
		x.addToFamily(term)
	}
}

// Remove takes out the skill at a path, if there is one.
func (x *Index) Remove(path string) {
	l := x.lines[path]
	if l == nil {
		return
	}
	delete(x.lines, path)
	x.length -= len(l.terms)
	for _, term := range l.terms {
		x.postings[term] = slices.DeleteFunc(x.postings[term], func(other *line) bool { return other == l })
	}
}

// Finds reports whether asking for what source describes leads to the skill at path.
func (x *Index) Finds(source Entry, path string) bool {
	l := x.lines[path]
	if l == nil {
		return false
	}
	if x.ranks(l, x.request(source.Description, 1)) {
		return true
	}
	// A category often repeats the subject, and would then vouch for any description.
	return x.ranks(l, slices.DeleteFunc(x.bySubject(source), func(asked weighted) bool {
		return slices.Contains(l.terms, asked.term) && !slices.Contains(l.own, asked.term)
	}))
}

func (x *Index) ranks(l *line, request []weighted) bool {
	scores := x.scores(request)
	own := scores[l]
	ahead := 0
	for _, score := range scores {
		if score > own {
			ahead++
		}
	}
	return own > 0 && ahead < Within
}

func (x *Index) rarity(term terms.ID) float64 {
	users := float64(len(x.postings[term]))
	return math.Log(1 + (float64(len(x.lines))-users+0.5)/(users+0.5))
}

func (x *Index) scores(request []weighted) map[*line]float64 {
	const k1, b = 1.2, 0.75
	size := float64(len(x.lines))
	scores := map[*line]float64{}
	for _, asked := range request {
		rarity := asked.weight * x.rarity(asked.term)
		for _, l := range x.postings[asked.term] {
			relativeLength := float64(len(l.terms)) * size / float64(x.length)
			scores[l] += rarity * (k1 + 1) / (1 + k1*(1-b+b*relativeLength))
		}
	}
	return scores
}

func (x *Index) distinct(s string) []terms.ID {
	ids := x.vocabulary.Append(nil, s)
	slices.Sort(ids)
	return slices.Compact(ids)
}
