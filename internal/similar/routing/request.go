package routing

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"curator/internal/similar/terms"
)

// familyLetters is how long a stem must be to stand for those that it starts: postgres for postgresql, but not auth for author.
const familyLetters = 6

type weighted struct {
	term   terms.ID
	weight float64
}

// bySubject asks for a skill by its name too, and stresses the words that it repeats:
// they are its subject, and drown among the details of a long description.
func (x *Index) bySubject(source Entry) []weighted {
	const maxWeight = 3
	return x.request(source.Name+"\n"+source.Description, maxWeight)
}

// request gives the terms of a text, in each spelling that the index uses. A term counts up to maxWeight times.
func (x *Index) request(asked string, maxWeight int) (request []weighted) {
	counts := map[terms.ID]int{}
	for _, term := range append(x.vocabulary.Append(nil, asked), x.compounds(asked)...) {
		counts[term]++
		for _, other := range x.otherSpellings(term) {
			counts[other]++
		}
	}
	for _, term := range slices.Sorted(maps.Keys(counts)) {
		request = append(request, weighted{term, float64(min(counts[term], maxWeight))})
	}
	return request
}

// compounds finds the index's terms that s writes as two words, such as "back up" and "fine-tuning".
func (x *Index) compounds(s string) (found []terms.ID) {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) })
	for i := 1; i < len(words); i++ {
		// A single letter is an ending, as in "user's".
		if term, known := x.vocabulary.Known(words[i-1] + words[i]); known && len(words[i]) > 1 && len(x.postings[term]) > 0 {
			found = append(found, term)
		}
	}
	return found
}

// otherSpellings finds the index's terms that are a longer or a shorter form of one.
func (x *Index) otherSpellings(term terms.ID) (found []terms.ID) {
	stem := x.vocabulary.Stem(term)
	for _, other := range x.families[familyOf(stem)] {
		otherStem := x.vocabulary.Stem(other)
		if other != term && len(x.postings[other]) > 0 && (strings.HasPrefix(stem, otherStem) || strings.HasPrefix(otherStem, stem)) {
			found = append(found, other)
		}
	}
	return found
}

func (x *Index) addToFamily(term terms.ID) {
	if family := familyOf(x.vocabulary.Stem(term)); family != "" && !slices.Contains(x.families[family], term) {
		x.families[family] = append(x.families[family], term)
	}
}

func familyOf(stem string) string {
	if letters := []rune(stem); len(letters) >= familyLetters {
		return string(letters[:familyLetters])
	}
	return ""
}
