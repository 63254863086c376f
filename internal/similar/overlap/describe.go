package overlap

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/secrets"
	"curator/internal/similar/terms"
)

const shownTerms = 6

func (s *space) describeWithCores(members []int, cores [][]int, coreOf []int) Group {
	if len(cores[coreOf[members[0]]]) == len(members) {
		return s.describeCore(members)
	}
	group := s.describe(members, Related)
	if group.Score >= clearScore && s.linkage(members, members, rule{everyPair: true}) >= clearScore*2/3 {
		group.Kind = Clear
		return group
	}
	for _, skill := range members {
		if core := cores[coreOf[skill]]; len(core) > 1 && core[0] == skill {
			group.Cores = append(group.Cores, s.describeCore(core))
		}
	}
	return group
}

func (s *space) describeCore(members []int) Group {
	if s.identical(members) {
		return s.describe(members, Duplicate)
	}
	return s.describe(members, Clear)
}

func (s *space) identical(members []int) bool {
	first := s.skills[members[0]].Content
	return first != "" && !slices.ContainsFunc(members, func(i int) bool { return s.skills[i].Content != first })
}

func (s *space) describe(members []int, kind Kind) Group {
	// Only identical copies make a larger group, and a sample speaks for them.
	sample := members[:min(len(members), maxGroup)]
	closeness, total := map[int]float64{}, 0.0
	for n, i := range sample {
		for _, j := range sample[:n] {
			score := s.similarity(i, j)
			closeness[i] += score
			closeness[j] += score
			total += score
		}
	}
	pairs := float64(len(sample) * (len(sample) - 1) / 2)
	group := Group{Kind: kind, Score: math.Round(100*total/pairs) / 100, Terms: s.sharedTerms(sample)}
	for _, i := range slices.SortedFunc(slices.Values(members), func(i, j int) int {
		return cmp.Or(cmp.Compare(closeness[j], closeness[i]), cmp.Compare(i, j))
	}) {
		group.Skills = append(group.Skills, s.skills[i].Path)
	}
	group.Reasons = s.reasons(sample, group.Terms)
	return group
}

func (s *space) reasons(members []int, shared []string) []string {
	if s.identical(members) {
		return []string{"identical files"}
	}
	reasons := []string{"shared terms: " + strings.Join(shared, ", ")}
	first := s.skills[members[0]]
	all := func(same func(Skill) bool) bool {
		return !slices.ContainsFunc(members, func(i int) bool { return !same(s.skills[i]) })
	}
	if all(func(other Skill) bool { return other.Name == first.Name }) {
		reasons = append(reasons, "same name")
	}
	sameDescription := func(other Skill) bool { return other.Doc.Description == first.Doc.Description }
	if first.Doc.Description != "" && all(sameDescription) {
		reasons = append(reasons, "same description")
	}
	for _, folder := range []string{first.Path, path.Dir(first.Path)} {
		inFolder := func(other Skill) bool { return other.Path == folder || path.Dir(other.Path) == folder }
		if folder != "." && all(inFolder) {
			reasons = append(reasons, "same category: "+folder)
		}
	}
	if slices.ContainsFunc(members, func(i int) bool {
		return slices.ContainsFunc(members, func(j int) bool { return i != j && refersTo(&s.skills[i], &s.skills[j]) })
	}) {
		reasons = append(reasons, "linked by related_skills")
	}
	return reasons
}

// sharedTerms returns the words that add most to the similarity of the pairs.
func (s *space) sharedTerms(members []int) []string {
	sums, shares := map[terms.ID]float32{}, map[terms.ID]float32{}
	var labels, hidden strings.Builder
	for _, i := range members {
		labels.WriteString(s.skills[i].Doc.Description + "\n" + opening(s.skills[i]))
		whole := s.skills[i].Doc.Description + "\n" + s.skills[i].Doc.Body
		for _, secret := range secrets.Find(whole) {
			hidden.WriteString(strings.ToLower(whole[secret.Start:secret.End]) + "\n")
		}
		for _, w := range s.vectors[i] {
			if sum := sums[w.term]; sum > 0 {
				shares[w.term] += sum * w.weight
			}
			sums[w.term] += w.weight
		}
	}
	var ranked []weighted
	for term, share := range shares {
		ranked = append(ranked, weighted{term, share})
	}
	words := []string{}
	for _, w := range strongest(ranked, 3*shownTerms) {
		// A secret that skills share is their rarest word, and alone in a list it would not be masked.
		if word := s.vocabulary.Spelling(w.term); !strings.Contains(hidden.String(), strings.ToLower(word)) {
			words = append(words, word)
		}
	}
	words = joinPairs(words, labels.String())
	return words[:min(len(words), shownTerms)]
}

// joinPairs turns overlapping pairs of characters back into the phrases of text that they came from.
func joinPairs(words []string, text string) []string {
	for i := 0; i < len(words); i++ {
		for j := i + 1; j < len(words); j++ {
			if joined := cmp.Or(chain(words[i], words[j], text), chain(words[j], words[i], text)); joined != "" {
				words[i] = joined
				words = slices.Delete(words, j, j+1)
				j = i
			}
		}
	}
	return words
}

func chain(left, right, text string) string {
	first, size := utf8.DecodeRuneInString(right)
	joined := left + right[size:]
	if terms.Unspaced(first) && strings.HasSuffix(left, right[:size]) && strings.Contains(text, joined) {
		return joined
	}
	return ""
}
