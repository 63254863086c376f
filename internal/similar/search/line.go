package search

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	lineLength = 160
	// lineLead is how many characters are shown before the match in a line that is too long.
	lineLead = 40
)

// Line is a line of a document's file.
type Line struct {
	File string
	// Number counts from 1.
	Number int
	// Text is cut around the match, has keys masked, and is safe to print.
	Text string
}

// bestLine returns the first of the lines that have the most of the query.
func (r *reader) bestLine(document Document, s *scanned, weights []float64) Line {
	var best Line
	var bestScore, most float64
	for term, weight := range weights {
		if s.has(term) {
			most += weight
		}
	}
	var bestText, lowered []byte
	for i, file := range document.Files {
		if bestScore == most {
			break
		}
		data, _ := r.read(document, file) // The scan reported any failure.
		lowered = r.lower(append(lowered[:0], data...))
		number, inFrontmatter := 0, false
		for line := range bytes.Lines(lowered) {
			number++
			if i == 0 && (number == 1 || inFrontmatter) && string(bytes.Trim(line, text.BOM+" \r\n")) == "---" {
				inFrontmatter = !inFrontmatter
			}
			score := r.lineScore(line, weights)
			if inFrontmatter {
				// The reader is shown the name and the description anyway.
				score /= 100
			}
			if score > bestScore {
				best, bestScore = Line{File: file, Number: number}, score
			}
		}
		if best.File == file {
			bestText = bytes.Clone(data)
		}
	}
	if best.Number > 0 {
		best.Text = r.excerpt(maskedLine(best, string(bestText)))
	}
	return best
}

func (q *query) lineScore(line []byte, weights []float64) float64 {
	score := 0.0
	for i, t := range q.terms {
		if t.index(line, 0) >= 0 {
			score += weights[i]
		}
	}
	return score
}

// maskedLine masks with the lines before in view, since they can be what marks a key.
func maskedLine(line Line, whole string) string {
	const longestKey = 120 // lines
	lines := strings.Split(whole, "\n")[max(line.Number-longestKey, 0):line.Number]
	masked := secrets.MaskIn(line.File, strings.Join(lines, "\n"))
	return text.Line(strings.TrimPrefix(masked[strings.LastIndexByte(masked, '\n')+1:], text.BOM))
}

func (q *query) excerpt(line string) string {
	runes := []rune(line)
	lowered := q.lower([]byte(string(runes)))
	match := len(lowered)
	for _, t := range q.terms {
		if at := t.index(lowered, 0); at >= 0 {
			match = min(match, at)
		}
	}
	start := min(utf8.RuneCount(lowered[:match])-lineLead, len(runes)-lineLength+1)
	if start > 1 {
		return text.Cut("…"+string(runes[start:]), lineLength)
	}
	return text.Cut(string(runes), lineLength)
}
