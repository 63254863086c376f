package console

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/secrets"
	"curator/internal/skillmd"
)

const uncategorized = "(no category)"

// card is a skill at a glance.
type card struct {
	Name        string         `json:"name"`
	Path        string         `json:"path"`
	Dir         string         `json:"dir"`
	URL         string         `json:"url"`
	Category    string         `json:"category"`
	Description string         `json:"description"`
	Version     string         `json:"version"`
	Tags        []string       `json:"tags"`
	Origin      library.Origin `json:"origin"`
	// Badges are among patched, drifted, stale, pinned, locked, adopted and archived.
	Badges   []string  `json:"badges"`
	Uses     int       `json:"uses"`
	Views    int       `json:"views"`
	Patches  int       `json:"patches"`
	Changed  time.Time `json:"changed,omitzero"`
	LastUsed time.Time `json:"last_used,omitzero"`
	// IdleDays is what a run goes by. It leaves out the breaks that the agents took.
	IdleDays int `json:"idle_days"`

	skill      *library.Skill
	searchable string
	// livePath is where the skill is, or where it was before it was archived.
	livePath string
	related  []string
	// tagKeys are the tags as a search compares them.
	tagKeys []string
	idle    time.Duration
}

func newCard(at library.Location, skill *library.Skill, now time.Time) *card {
	c := &card{
		Name: skill.Name, Path: skill.Path, Dir: skill.Dir, URL: skillURL(skill.Path), Origin: skill.Origin,
		skill: skill, livePath: layout.Unarchived(skill.Path),
		Uses: skill.Uses(), Views: skill.Counts().Views, Patches: skill.Counts().Patches,
		LastUsed: skill.LastActivity(), idle: skill.Idle(now),
	}
	c.IdleDays = int(c.idle / (24 * time.Hour))
	top, _, _ := strings.Cut(skill.Category(), "/")
	c.Category = cmp.Or(top, uncategorized)
	if folder, err := openSkill(at, skill); err == nil {
		defer folder.Close()
		c.Changed = folder.lastModified()
		if data, err := folder.read(skillmd.FileName); err == nil {
			doc := skillmd.Parse(data)
			// Clones, so that a card does not keep its whole file in memory.
			c.Description = strings.Clone(excerpt(doc.Description, skillmd.MaxDescription))
			c.Version = strings.Clone(doc.Version)
			c.Tags, c.related = convert(doc.Tags, strings.Clone), convert(doc.Related, strings.Clone)
		}
	}
	if skill.State != hermes.Active {
		c.Badges = append(c.Badges, string(skill.State))
	}
	for _, mark := range []layout.Mark{layout.Locked, layout.Pinned, layout.Adopted} {
		if skill.Has(mark) {
			c.Badges = append(c.Badges, string(mark))
		}
	}
	c.tagKeys = convert(c.Tags, func(tag string) string { return tagKey(secrets.Mask(tag)) })
	c.searchable = searchable(append([]string{c.Name, c.Path, c.Description}, c.Tags...)...)
	return c
}

func (c *card) has(badge string) bool { return slices.Contains(c.Badges, badge) }
func (c *card) link() link            { return link{c.Name, c.URL} }

// catalog finds cards by what other stores call them.
type catalog struct {
	// orders holds every card, live or archived, in each order that the list offers.
	orders map[string][]*card
	byPath map[string]*card
	byName map[string]*card
	// categories and badges count the live skills; "archived" counts the others.
	categories, badges map[string]int
	live               int
}

func newCatalog(cards []*card) catalog {
	c := catalog{
		byPath: map[string]*card{}, byName: map[string]*card{}, categories: map[string]int{},
		badges: map[string]int{},
	}
	// Live skills come first, and so win a name.
	for _, card := range slices.Backward(cards) {
		c.byPath[card.Path] = card
		c.byName[card.skill.Folder()], c.byName[card.Name], c.byName[card.livePath] = card, card, card
		if card.has("archived") {
			c.badges["archived"]++
			continue
		}
		c.live++
		c.categories[card.Category]++
		for _, badge := range card.Badges {
			c.badges[badge]++
		}
	}
	sorted := func(compare func(a, b *card) int) []*card {
		return slices.SortedFunc(slices.Values(cards), func(a, b *card) int {
			return cmp.Or(compare(a, b), strings.Compare(a.searchable, b.searchable))
		})
	}
	c.orders = map[string][]*card{
		"name":    sorted(func(_, _ *card) int { return 0 }),
		"changed": sorted(func(a, b *card) int { return b.Changed.Compare(a.Changed) }),
		"used":    sorted(func(a, b *card) int { return b.Uses - a.Uses }),
		"idle":    sorted(func(a, b *card) int { return cmp.Compare(b.idle, a.idle) }),
	}
	return c
}

// find takes a path, the path that an archived skill had, or a name.
func (c catalog) find(name string) *card {
	return cmp.Or(c.byPath[name], c.byName[name], c.byName[layout.Unarchived(name)])
}

func (c catalog) link(name string) link {
	if card := c.find(name); card != nil {
		return card.link()
	}
	return link{Text: path.Base(name)}
}

func (c catalog) links(names []string) []link { return slices.Compact(convert(names, c.link)) }

// mentioned links the skills that a text names. A name that is also a plain word counts only before "skill".
func (c catalog) mentioned(text string) []link {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
	var links []link
	for i, word := range words {
		card := c.byName[word]
		distinct := strings.ContainsAny(word, "-_") || i+1 < len(words) && words[i+1] == "skill"
		if card != nil && distinct && !slices.Contains(links, card.link()) {
			links = append(links, card.link())
		}
	}
	return links
}
