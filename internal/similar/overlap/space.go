package overlap

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"curator/internal/similar/terms"
)

const (
	// maxBody is how much of a body is read, in bytes: a skill has named its subject by then.
	maxBody = 24 << 10
	// maxTerms is how many terms stand for a skill.
	maxTerms = 128
)

type weighted struct {
	term   terms.ID
	weight float32
}

// A vector has length 1, and is sorted by term.
type vector []weighted

func newVector(list []weighted) vector {
	v := normalize(slices.Clone(strongest(list, maxTerms)))
	slices.SortFunc(v, func(a, b weighted) int { return cmp.Compare(a.term, b.term) })
	return v
}

// A space holds a vector for each skill, in the same order.
type space struct {
	skills      []Skill
	vectors     []vector
	names       []vector
	vocabulary  *terms.Vocabulary
	boilerplate boilerplate
	// siblings counts the skills in each category.
	siblings map[string]int
}

// A profile counts the terms of a skill's name, of all that labels it, and of its text.
type profile struct{ name, label, body []weighted }

func newSpace(skills []Skill) *space {
	s := &space{skills: skills, vocabulary: terms.NewVocabulary(), siblings: map[string]int{}}
	s.boilerplate = findBoilerplate(skills)
	profiles := make([]profile, len(skills))
	var sums tally
	for i, skill := range skills {
		profiles[i] = s.profile(skill, &sums)
		s.siblings[path.Dir(skill.Path)]++
	}
	rarity := s.rarity(profiles, &sums)
	for _, p := range profiles {
		sums.addAll(normalize(strongest(scale(p.label, rarity), maxTerms)))
		sums.addAll(normalize(strongest(scale(p.body, rarity), maxTerms)))
		s.vectors = append(s.vectors, newVector(sums.take()))
		s.names = append(s.names, newVector(scale(p.name, rarity)))
	}
	return s
}

func (s *space) profile(skill Skill, sums *tally) profile {
	var ids []terms.ID
	count := func(text string, weight float32) {
		ids = s.vocabulary.Append(ids[:0], text)
		for _, id := range ids {
			sums.add(id, weight)
		}
	}
	count(skill.Name, 2)
	count(path.Base(skill.Path), 2)
	name := sums.take()
	sums.addAll(name)
	count(skill.Doc.Description, 1)
	count(strings.Join(skill.Doc.Tags, " "), 1)
	label := sums.take()
	for line := range strings.Lines(opening(skill)) {
		if !s.boilerplate.has(line, skill) {
			count(line, 1)
		}
	}
	return profile{name, label, sums.take()}
}

func opening(skill Skill) string { return skill.Doc.Body[:min(len(skill.Doc.Body), maxBody)] }

// rarity weighs each term by how few skills use it.
func (s *space) rarity(profiles []profile, sums *tally) []float32 {
	users := make([]float64, s.vocabulary.Len())
	for _, p := range profiles {
		sums.addAll(p.label)
		sums.addAll(p.body)
		for _, w := range sums.take() {
			users[w.term]++
		}
	}
	// A tiny library is taken to be larger. Three skills out of four on one subject
	// are an overlap, not a sign that its words are common.
	count := float64(len(profiles))
	size, rare := count+300/count, min(4, 2+count/50)
	rarity := make([]float32, len(users))
	for id, n := range users {
		// The power keeps a naming pattern that dozens of skills follow from passing for a subject.
		rarity[id] = float32(math.Pow(math.Log((size+1)/max(n, rare)), 1.1))
		// A term that one skill alone uses links it to nothing, and must not drown the terms that do.
		// In a small library most terms are such, and they are what tells its skills apart.
		if n == 1 {
			rarity[id] *= float32(1 - 0.5*min(count/100, 1))
		}
	}
	return rarity
}

func scale(counts []weighted, rarity []float32) []weighted {
	for i, w := range counts {
		counts[i].weight = (1 + float32(math.Log(float64(w.weight)))) * rarity[w.term]
	}
	return counts
}

// strongest returns the n heaviest terms, heaviest first. It reorders its argument.
func strongest(list []weighted, n int) []weighted {
	slices.SortFunc(list, func(a, b weighted) int {
		if a.weight != b.weight {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(a.term, b.term)
	})
	return list[:min(len(list), n)]
}

func normalize(list []weighted) []weighted {
	var squares float64
	for _, w := range list {
		squares += float64(w.weight * w.weight)
	}
	if squares == 0 {
		return nil
	}
	length := float32(math.Sqrt(squares))
	for i := range list {
		list[i].weight /= length
	}
	return list
}

// dot returns the cosine of two vectors, and the largest part of it that one term gives.
func (v vector) dot(other vector) (cosine, largest float64) {
	var sum, top float32
	for i, j := 0, 0; i < len(v) && j < len(other); {
		switch a, b := v[i], other[j]; {
		case a.term < b.term:
			i++
		case a.term > b.term:
			j++
		default:
			product := a.weight * b.weight
			sum, top = sum+product, max(top, product)
			i, j = i+1, j+1
		}
	}
	return min(float64(sum), 1), float64(top)
}

// A tally sums positive weights by term, and can be used again at no cost.
type tally struct {
	sums    []float32
	touched []terms.ID
}

func (t *tally) add(id terms.ID, weight float32) {
	if weight <= 0 {
		return
	}
	if int(id) >= len(t.sums) {
		t.sums = append(t.sums, make([]float32, int(id)+1024-len(t.sums))...)
	}
	if t.sums[id] == 0 {
		t.touched = append(t.touched, id)
	}
	t.sums[id] += weight
}

func (t *tally) addAll(list []weighted) {
	for _, w := range list {
		t.add(w.term, w.weight)
	}
}

// take returns the sums and empties the tally.
func (t *tally) take() []weighted {
	list := make([]weighted, len(t.touched))
	for i, id := range t.touched {
		list[i] = weighted{id, t.sums[id]}
		t.sums[id] = 0
	}
	t.touched = t.touched[:0]
	return list
}
