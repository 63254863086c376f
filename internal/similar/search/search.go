// Package search ranks skills by how well their whole text answers a few words.
//
// [Find] reads the files each time, and an [Index] remembers their words.
// The ranking is BM25, with more weight on name and description.
// Words alone often miss, so a result shows what matched and what did not, for the reader to choose or ask again.
package search

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// What a term adds to a score in each place, at most.
const (
	nameWeight        = 1.5
	descriptionWeight = 1.25
	mainFileWeight    = 1.0
	otherFilesWeight  = 0.25
)

// BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted.
const (
	saturation     = 1.2
	lengthDiscount = 0.75
)

// Document is a skill.
type Document struct {
	Name string
	// Description may be empty, and is then taken from the frontmatter of the first file.
	// Parsing every skill to get it would cost twice as much as the search.
	Description string
	// Files are paths on disk, with SKILL.md first. Those that are not text are passed over.
	Files []string
	// IsWithheld may be nil. It can be slow: it is asked only of a document that would otherwise be returned,
	// once, and best first.
	IsWithheld func() bool
	// Read, if it is set, gives the text of each of Files in place of the disk.
	Read func(file string) []byte
	// Version is for an [Index]. No other document has it, and it changes with the text.
	Version string
}

// Hit is a document that has at least one of the words.
type Hit struct {
	// Document is an index of the documents that were searched.
	Document int
	Score    float64
	// Words are those of the query that it has.
	Words []string
	// Line is its best line, if a file matched.
	Line Line
}

// Result is the answer to a query.
type Result struct {
	// Hits are best first. Equals keep the documents' order.
	Hits []Hit
	// Total counts the hits, with those past the limit.
	Total int
	// Missing lists the words that no document has.
	Missing []string
	// Unreadable has an error, which names the file, for each one that was left out.
	Unreadable []error
}

// counts is how often each term occurs in a document's text, and how long that text is.
type counts struct {
	terms []int
	size  int
}

func (c counts) add(term, n int) { c.terms[term] = min(c.terms[term]+n, maxCount) }

// scanned is a document's counts in its name, its description, its first file and its other files.
type scanned struct {
	places     [4]counts
	unreadable []error
}

func newScanned(terms int) scanned {
	var s scanned
	all := make([]int, len(s.places)*terms)
	for place := range s.places {
		s.places[place].terms = all[place*terms:][:terms]
	}
	return s
}

var placeWeights = [4]float64{nameWeight, descriptionWeight, mainFileWeight, otherFilesWeight}

func (s *scanned) has(term int) bool {
	return slices.ContainsFunc(s.places[:], func(c counts) bool { return c.terms[term] > 0 })
}

// Find returns the best documents for the words, at most limit, or all that match if limit is 0.
// It fails only when ctx ends.
func Find(ctx context.Context, documents []Document, words string, limit int) (Result, error) {
	q := parseQuery(words)
	if len(q.terms) == 0 {
		return Result{}, nil
	}
	scans := make([]scanned, len(documents))
	q.each(ctx, len(documents), func(r *reader, i int) { scans[i] = r.scan(documents[i]) })
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	weights := q.weights(scans)
	occurs := func(term int) bool { return weights[term] > 0 }
	result := Result{Hits: rank(scans, weights), Missing: q.words(occurs, false)}
	for _, scan := range scans {
		result.Unreadable = append(result.Unreadable, scan.unreadable...)
	}
	ranked := result.Hits
	result.Hits, result.Total = nil, len(ranked)
	for _, hit := range ranked {
		if limit > 0 && len(result.Hits) == limit {
			break
		}
		if isWithheld := documents[hit.Document].IsWithheld; isWithheld != nil && isWithheld() {
			result.Total--
		} else {
			result.Hits = append(result.Hits, hit)
		}
	}
	q.each(ctx, len(result.Hits), func(r *reader, i int) {
		hit := &result.Hits[i]
		hit.Words = q.words(scans[hit.Document].has, true)
		hit.Line = r.bestLine(documents[hit.Document], &scans[hit.Document], weights)
	})
	return result, ctx.Err()
}

// each visits 0 to n-1 on every core.
func (q *query) each(ctx context.Context, n int, visit func(r *reader, i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			r := &reader{query: q}
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				visit(r, i)
			}
		})
	}
	workers.Wait()
}

// weights gives each term more weight the fewer documents have it, and 0 if none does.
func (q *query) weights(scans []scanned) []float64 {
	having := make([]float64, len(q.terms))
	for i := range scans {
		for term := range having {
			if scans[i].has(term) {
				having[term]++
			}
		}
	}
	weights := make([]float64, len(q.terms))
	for i, n := range having {
		if n == 0 {
			continue
		}
		weights[i] = math.Log(1 + (float64(len(scans))-n+0.5)/(n+0.5))
		// A pair of characters that is rarer than the pairs on both sides most likely spans two words.
		if i > 0 && i+1 < len(having) && q.terms[i].overlaps(q.terms[i-1]) && q.terms[i+1].overlaps(q.terms[i]) &&
			n <= min(having[i-1], having[i+1]) {
			weights[i] /= 4
		}
	}
	return weights
}

func rank(scans []scanned, weights []float64) []Hit {
	var meanSize [4]float64
	for _, scan := range scans {
		for place, c := range scan.places {
			meanSize[place] += float64(c.size) / float64(len(scans))
		}
	}
	var hits []Hit
	for i, scan := range scans {
		score := 0.0
		for place, c := range scan.places {
			damping := saturation * (1 - lengthDiscount + lengthDiscount*float64(c.size)/max(meanSize[place], 1))
			for term, n := range c.terms {
				score += weights[term] * placeWeights[place] * float64(n) / (float64(n) + damping)
			}
		}
		if score > 0 {
			hits = append(hits, Hit{Document: i, Score: score})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}
