package console

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"curator/internal/find"
	"curator/internal/library"
	"curator/internal/secrets"
	fulltext "curator/internal/similar/search"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// skillTexts is an index of what the skills' pages show: the files that are served, with their keys masked.
type skillTexts struct {
	index *fulltext.Index
	// paths has the skill of each document.
	paths []string
	// merged says where the text of a skill in the archive is now.
	merged map[string]mergedText
}

type mergedText struct {
	into link
	// url is the very file.
	url string
}

func (s *Server) loadTexts(ctx context.Context, last *skillTexts) (*skillTexts, error) {
	// The library's own errors are reported with it.
	lib, _ := s.lib.get()
	next := &skillTexts{merged: mergedTexts(lib)}
	var documents []fulltext.Document
	for _, c := range lib.orders["name"] {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		next.paths, documents = append(next.paths, c.Path), append(documents, s.document(c.skill))
	}
	if last != nil {
		next.index = last.index
	}
	var err error
	if next.index, err = next.index.Update(ctx, documents); err != nil {
		return nil, err
	}
	return next, nil
}

func (s *Server) document(skill *library.Skill) fulltext.Document {
	document := fulltext.Document{Name: secrets.Mask(skill.Name), Version: skill.Path + "\x00" + skill.Name}
	folder, err := openSkill(s.Location, skill)
	if err != nil {
		return document
	}
	defer folder.Close()
	document.Files, _ = folder.list()
	var version strings.Builder
	for _, file := range document.Files {
		if info, err := folder.Lstat(file); err == nil {
			fmt.Fprintln(&version, file, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
		}
	}
	document.Version += version.String()
	document.Read = func(file string) []byte { return s.shownFile(skill, file) }
	return document
}

// shownFile is empty for a file whose page shows no text.
func (s *Server) shownFile(skill *library.Skill, file string) []byte {
	folder, err := openSkill(s.Location, skill)
	if err != nil {
		return nil
	}
	defer folder.Close()
	data, err := folder.read(file)
	decoded := text.Decode(data)
	if err != nil || text.IsBinary([]byte(decoded)) {
		return nil
	}
	return []byte(secrets.MaskIn(file, decoded))
}

func mergedTexts(lib *libraryState) map[string]mergedText {
	merged := map[string]mergedText{}
	if lib.view == nil {
		return merged
	}
	leads := find.NewLeads(lib.view)
	for _, c := range lib.orders["name"] {
		lead, ok := leads.Of(c.skill)
		if !ok || lead.Into == "" {
			continue
		}
		m := mergedText{into: lib.link(lead.Into), url: c.URL}
		// After a merge by Hermes, only the archive is sure to have it all.
		if holder := lib.find(lead.Into); holder != nil {
			if file, isInside := strings.CutPrefix(lead.File, holder.Path+"/"); isInside {
				m.url = fileURL(holder.URL, file)
			}
		}
		merged[c.Path] = m
	}
	return merged
}

// skillMatch says why a search found a skill.
type skillMatch struct {
	// URL opens its text, which for a merged skill is in the umbrella Into.
	URL  string `json:"url"`
	Into link   `json:"into,omitzero"`
	// Line is the best line of File. Lacks lists the words that the skill does not have.
	File   link     `json:"file,omitzero"`
	Line   string   `json:"line,omitempty"`
	Pieces []piece  `json:"-"`
	Lacks  []string `json:"lacks,omitempty"`
}

// skillSearch is what the words of a request found.
type skillSearch struct {
	texts   *skillTexts
	ranking fulltext.Ranking
	// cards are best first. documents has each of them, with -1 for one that only its card matched.
	cards     []*card
	documents map[*card]int
}

// searchSkills ranks as "curator find" does. A list should narrow with each word, so a skill that lacks one
// is kept only while none that has them all has come.
func (r *request) searchSkills(lib *libraryState, q string) skillSearch {
	s := skillSearch{texts: read(r, &r.texts), documents: map[*card]int{}}
	add := func(c *card, document int) {
		if c != nil && !s.has(c) {
			s.cards, s.documents[c] = append(s.cards, c), document
		}
	}
	if s.texts != nil {
		s.ranking = s.texts.index.Find(q)
	}
	hasWhole := false
	for _, hit := range s.ranking.Hits {
		isWhole := len(s.ranking.Lacks(hit.Document)) == 0
		if hasWhole = hasWhole || isWhole; isWhole || !hasWhole {
			add(lib.byPath[s.texts.paths[hit.Document]], hit.Document)
		}
	}
	// On a card, a part of a word or of the path counts too.
	words := parseSearch(q)
	for _, c := range lib.orders["name"] {
		if words.finds(c.searchable) {
			add(c, -1)
		}
	}
	return s
}

func (s skillSearch) has(c *card) bool {
	_, isFound := s.documents[c]
	return isFound
}

// explain reads the best lines of the cards that are shown.
func (s skillSearch) explain(ctx context.Context, cards []*card) []*skillMatch {
	if s.texts == nil {
		return make([]*skillMatch, len(cards))
	}
	ranked := keep(cards, func(c *card) bool { return s.documents[c] >= 0 })
	var lines []fulltext.Line
	if len(ranked) > 0 {
		lines = s.ranking.Lines(ctx, convert(ranked, func(c *card) int { return s.documents[c] }))
	}
	return convert(cards, func(c *card) *skillMatch {
		m := &skillMatch{URL: c.URL}
		if i := slices.Index(ranked, c); i >= 0 {
			m.Lacks = s.ranking.Lacks(s.documents[c])
			m.show(c, lines[i], s.ranking)
		}
		if merged, ok := s.texts.merged[c.Path]; ok {
			m.URL, m.Into = merged.url, merged.into
		}
		return m
	})
}

func (m *skillMatch) show(c *card, line fulltext.Line, ranking fulltext.Ranking) {
	// The card has these already.
	isOnCard := strings.HasPrefix(line.Text, "name:") || strings.HasPrefix(line.Text, "description:")
	if isOnCard && line.File == skillmd.FileName || line.Text == "" {
		return
	}
	m.File, m.Line = link{line.File, fileURL(c.URL, line.File)}, line.Text
	m.Pieces = highlight(line.Text, ranking.Matches(line.Text))
}

func tagKey(tag string) string {
	return strings.TrimLeft(text.SingleSpaced(text.Fold(tag)), "#")
}

// cutTags takes each #tag out of a query, as the cards show it: it may have spaces. What names no tag stays, as #fff.
func cutTags(q string, cards []*card) (rest string, tags []string) {
	var words []string
	for fields := first(strings.Fields(q), maxWords); len(fields) > 0; {
		length := 0
		if strings.HasPrefix(text.Fold(fields[0]), "#") {
			for length = len(fields); length > 0; length-- {
				key := tagKey(strings.Join(fields[:length], " "))
				if slices.ContainsFunc(cards, func(c *card) bool { return slices.Contains(c.tagKeys, key) }) {
					tags = append(tags, key)
					break
				}
			}
		}
		if length == 0 {
			words = append(words, fields[0])
		}
		fields = fields[max(length, 1):]
	}
	return strings.Join(words, " "), tags
}
