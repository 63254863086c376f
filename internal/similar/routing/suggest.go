package routing

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/similar/terms"
)

// Suggest returns keywords that fit in the index and lead each source to the umbrella, or "" if it finds none that do.
// The umbrella must be in the index, and is left as it was.
func (x *Index) Suggest(umbrella Entry, sources []Entry) string {
	defer x.Put(umbrella)
	var keywords []string
	for {
		trial := umbrella
		trial.Description = strings.Join(keywords, " ")
		x.Put(trial)
		gains := map[terms.ID]float64{}
		lost := false
		for _, source := range sources {
			if x.Finds(source, umbrella.Path) {
				continue
			}
			lost = true
			for _, asked := range x.bySubject(source) {
				if !slices.Contains(x.lines[umbrella.Path].own, asked.term) {
					gains[asked.term] += asked.weight * x.rarity(asked.term)
				}
			}
		}
		if !lost {
			return trial.Description
		}
		best := x.worthMost(gains, ShownChars-utf8.RuneCountInString(trial.Description)-1)
		if best == "" || slices.Contains(keywords, best) {
			return ""
		}
		keywords = append(keywords, best)
	}
}

// worthMost returns the word that gains most for the room that it takes.
func (x *Index) worthMost(gains map[terms.ID]float64, room int) (best string) {
	most := 0.0
	for _, term := range slices.Sorted(maps.Keys(gains)) {
		word := x.vocabulary.Spelling(term)
		size := utf8.RuneCountInString(word)
		// The constant keeps scraps of two letters from beating real words.
		if worth := gains[term] / float64(size+12); size <= room && worth > most {
			best, most = word, worth
		}
	}
	return best
}
