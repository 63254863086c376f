package console

import (
	"slices"
	"strings"
)

const cardsPerPage = 48

type skillList struct {
	Skills []*card `json:"skills"`
	Total  int     `json:"total"`
	// Matches says why a search found each of Skills.
	Matches    []*skillMatch `json:"matches,omitempty"`
	Library    int           `json:"library"`
	Dir        string        `json:"dir"`
	Categories []facet       `json:"categories"`
	Map        []tile        `json:"-"`
	Badges     []facet       `json:"badges"`
	Origins    []facet       `json:"origins"`
	// Chosen are the filters that have no list of their own to be turned off in.
	Chosen []facet `json:"-"`
	Orders []facet `json:"-"`
	Pager  pager   `json:"pager"`
}

// skillCounts say what each choice would give, with the other filters as they are.
type skillCounts struct{ categories, badges, origins map[string]int }

func skillsView(r *request) (any, error) {
	lib, drift, q := read(r, &r.lib), readQuietly(r, &r.drift), r.query
	defer r.texts.prefetch()
	orders := [][2]string{{"name", "A–Z"}, {"changed", "Changed"}, {"used", "Most used"}, {"idle", "Idle"}}
	words, tags := cutTags(q.Get("q"), lib.orders["name"])
	if tag := q.Get("tag"); tag != "" {
		tags = append(tags, tagKey(tag))
	}
	var found skillSearch
	if words != "" {
		found, orders = r.searchSkills(lib, words), slices.Insert(orders, 0, [2]string{"best", "Best"})
	}
	order := q.Get("sort")
	if lib.orders[order] == nil {
		order = orders[0][0]
	}
	cards := lib.orders[order]
	if order == "best" {
		cards = found.cards
	} else if words != "" {
		cards = keep(cards, found.has)
	}
	cards, counts := r.filterSkills(cards, tags, drift)
	list := skillList{
		Total: len(cards), Library: len(lib.byPath), Dir: r.Dir, Categories: r.facets("category", counts.categories),
		Badges: r.facets("badge", counts.badges), Origins: r.facets("origin", counts.origins),
	}
	list.Map = treemap(list.Categories)
	for _, key := range []string{"category", "tag"} {
		if value := q.Get(key); value != "" {
			list.Chosen = append(list.Chosen, r.facet(key, value, len(cards)))
		}
	}
	for _, o := range orders {
		list.Orders = append(list.Orders, facet{Label: o[1], URL: r.with("sort", o[0]), Active: o[0] == order})
	}
	cards, list.Pager = paginate(r, cards, cardsPerPage)
	list.Skills = convert(cards, drift.badged)
	if words != "" {
		list.Matches = found.explain(r.http.Context(), cards)
	}
	return list, nil
}

func (r *request) filterSkills(cards []*card, tags []string, drifts *driftStatuses) ([]*card, skillCounts) {
	isSearch, wanted := strings.TrimSpace(r.query.Get("q")) != "", r.query.Get("badge")
	counts := skillCounts{map[string]int{}, map[string]int{}, map[string]int{}}
	return keep(cards, func(c *card) bool {
		if slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(c.tagKeys, tag) }) {
			return false
		}
		// A search looks in the archive too: people search for what they miss.
		archived, drift := c.has("archived"), drifts.badge(c)
		category := allows(r.query.Get("category"), c.Category)
		origin := allows(r.query.Get("origin"), string(c.Origin))
		badge := c.has(wanted) || drift != "" && wanted == drift || wanted == "" && (!archived || isSearch)
		if category && origin {
			counts.badges[drift]++
			for _, b := range c.Badges {
				counts.badges[b]++
			}
		}
		if badge && origin {
			counts.categories[c.Category]++
		}
		if badge && category {
			counts.origins[string(c.Origin)]++
		}
		return badge && category && origin
	}), counts
}
