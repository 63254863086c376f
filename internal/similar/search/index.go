package search

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"unicode/utf8"
)

// Index ranks as [Find] does, without reading the files again. It is for a program that answers many queries.
// Any number of searches may use it at once, also during an update.
type Index struct {
	documents []Document
	// words holds each word once, followed by a newline, so that a term matches in it just as it does in a file.
	// starts has their offsets, and postings says where each occurs.
	words    []byte
	starts   []int
	postings [][]posting
	// readings are never removed. One of a document that has changed since belongs to none.
	readings []reading

	// ids numbers the words. Searches do not use it, and an update takes it over.
	ids map[string]int
}

type reading struct {
	version string
	sizes   [4]int
	// document is an index of documents, or -1.
	document int
}

// posting packs a reading's number, a place in it, and a count less one.
type posting uint32

func newPosting(reading, place, count int) posting {
	return posting(reading<<7 | place<<5 | (min(count, maxCount) - 1))
}

func (p posting) unpack() (reading, place, count int) {
	return int(p >> 7), int(p >> 5 & 3), int(p&31) + 1
}

// Update returns an index of the documents, reading only those with a new [Document.Version].
// The receiver may be nil. Updates must not run at the same time. It fails only when ctx ends.
func (x *Index) Update(ctx context.Context, documents []Document) (*Index, error) {
	next := &Index{documents: documents, ids: map[string]int{}}
	// Once half of it is out of date, it is built afresh.
	if x != nil && x.ids != nil && len(x.readings) <= 2*len(documents) {
		// Appending leaves alone what the receiver's searches see.
		next.words, next.starts, next.postings = x.words, x.starts, slices.Clone(x.postings)
		next.readings, next.ids, x.ids = slices.Clone(x.readings), x.ids, nil
	}
	known := make(map[string]int, len(next.readings))
	for i := range next.readings {
		known[next.readings[i].version], next.readings[i].document = i, -1
	}
	var unread []int
	for i, document := range documents {
		if place, isKnown := known[document.Version]; isKnown {
			next.readings[place].document = i
		} else {
			unread = append(unread, i)
		}
	}
	var mu sync.Mutex
	new(query).each(ctx, len(unread), func(r *reader, i int) {
		read := reading{version: documents[unread[i]].Version, document: unread[i]}
		words := [4]wordCounts{{}, {}, {}, {}}
		r.eachText(documents[unread[i]], func(place int, data []byte) {
			read.sizes[place] += len(data)
			words[place].add(r.lower(data))
		})
		mu.Lock()
		defer mu.Unlock()
		next.add(read, words)
	})
	return next, ctx.Err()
}

func (x *Index) add(read reading, words [4]wordCounts) {
	for place, counts := range words {
		for word, count := range counts {
			id, isKnown := x.ids[word]
			if !isKnown {
				id = len(x.starts)
				x.ids[word], x.starts, x.postings = id, append(x.starts, len(x.words)), append(x.postings, nil)
				x.words = append(append(x.words, bytes.ToLower([]byte(word))...), '\n')
			}
			x.postings[id] = append(x.postings[id], newPosting(len(x.readings), place, *count))
		}
	}
	x.readings = append(x.readings, read)
}

// wordCounts counts unbroken runs of letters and digits. In Chinese, such a run is a whole clause.
// Its values are pointers because only a lookup can use bytes as the key without copying them.
type wordCounts map[string]*int

func (w wordCounts) add(lowered []byte) {
	start := 0
	for at := 0; at <= len(lowered); {
		isInWord, size := startsWithWordRune(lowered[at:])
		if !isInWord && at > start {
			count := w[string(lowered[start:at])]
			if count == nil {
				count = new(int)
				w[string(lowered[start:at])] = count
			}
			*count++
		}
		at += size
		if !isInWord {
			start = at
		}
	}
}

func startsWithWordRune(lowered []byte) (is bool, size int) {
	if len(lowered) == 0 {
		return false, 1
	}
	if b := lowered[0]; b < utf8.RuneSelf {
		return b-'a' < 26 || b-'0' < 10, 1
	}
	r, size := utf8.DecodeRune(lowered)
	return isWordRune(r), size
}

// Ranking is an index's answer. Its hits have only a document and a score: ask for the rest of those that are shown.
type Ranking struct {
	// Hits are best first.
	Hits []Hit

	documents []Document
	query     *query
	scans     []scanned
	weights   []float64
}

// Find ranks every document that has one of the words.
func (x *Index) Find(words string) Ranking {
	q := parseQuery(words)
	scans := make([]scanned, len(x.documents))
	for _, read := range x.readings {
		if read.document >= 0 {
			scans[read.document] = newScanned(len(q.terms))
			for place, size := range read.sizes {
				scans[read.document].places[place].size = size
			}
		}
	}
	for i, t := range q.terms {
		for at := t.index(x.words, 0); at >= 0; at = t.index(x.words, at+len(t.text)) {
			following, _ := slices.BinarySearch(x.starts, at+1)
			for _, p := range x.postings[following-1] {
				number, place, count := p.unpack()
				if document := x.readings[number].document; document >= 0 {
					scans[document].places[place].add(i, count)
				}
			}
		}
	}
	weights := q.weights(scans)
	return Ranking{rank(scans, weights), x.documents, q, scans, weights}
}

// Lacks lists the words of the query that a document does not have.
func (r Ranking) Lacks(document int) []string { return r.query.words(r.scans[document].has, false) }

// Lines reads the best line of each document.
func (r Ranking) Lines(ctx context.Context, documents []int) []Line {
	lines := make([]Line, len(documents))
	r.query.each(ctx, len(documents), func(reader *reader, i int) {
		lines[i] = reader.bestLine(r.documents[documents[i]], &r.scans[documents[i]], r.weights)
	})
	return lines
}

// Matches lists the parts of a line that the query matches, in lower case.
func (r Ranking) Matches(line string) (matches []string) {
	lowered := r.query.lower([]byte(line))
	for _, t := range r.query.terms {
		if at := t.index(lowered, 0); at >= 0 {
			end := at + len(t.text)
			// A stem stands for its whole word.
			for !t.unspaced && end < len(lowered) && lowered[end]-'a' < 26 {
				end++
			}
			matches = append(matches, string(lowered[at:end]))
		}
	}
	return matches
}
