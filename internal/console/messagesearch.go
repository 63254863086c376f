package console

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/hermes/stores"
	"curator/internal/secrets"
)

const titlesPerPage, hitsPerPage = 5, 20

// messageHits are the newest messages that have the words. They have no total, which would take reading them all.
type messageHits struct {
	Hits []messageHit `json:"hits"`
	// Older leads to more of them.
	Older   string  `json:"older,omitempty"`
	Roles   []facet `json:"-"`
	Sources []facet `json:"-"`
}

type messageHit struct {
	// Session leads to the message.
	Session link      `json:"session"`
	Role    string    `json:"role"`
	Time    time.Time `json:"time,omitzero"`
	State   string    `json:"state,omitempty"`
	Line    string    `json:"line"`
	Pieces  []piece   `json:"-"`
}

// searchMessages keeps to the sessions that the page's other filters allow. It returns nil if there is no search.
func (r *request) searchMessages(a *activity) *messageHits {
	words, role := r.search(), r.query.Get("role")
	if len(words) == 0 {
		return nil
	}
	source, tool, callers := r.query.Get("source"), r.query.Get("tool"), map[string]bool{}
	for _, id := range a.callers[tool] {
		callers[id] = true
	}
	before, _ := strconv.ParseInt(r.query.Get("before"), 10, 64)
	hits, err := stores.SearchMessages(r.http.Context(), r.Home, stores.MessageQuery{
		Words: words, Before: max(before, 0), Limit: hitsPerPage + 1,
		Match: func(id string, m stores.Message) (string, bool) {
			s := a.byID[id]
			if s == nil || !allows(source, s.Source) || !allows(role, m.Role) || tool != "" && !callers[id] {
				return "", false
			}
			return words.inMessage(m)
		},
	})
	r.note(err)
	found := &messageHits{}
	for _, o := range [][2]string{{"", "All"}, {"user", "User"}, {"assistant", "Agent"}, {"tool", "Tools"}} {
		found.Roles = append(found.Roles, facet{Label: o[1], URL: r.with("role", o[0]), Active: o[0] == role})
	}
	found.Sources = r.sourceSwitch(a)
	if len(hits) > hitsPerPage {
		found.Older = r.with("before", strconv.FormatInt(hits[hitsPerPage-1].ID, 10))
	}
	found.Hits = convert(first(hits, hitsPerPage), func(hit stores.MessageHit) messageHit {
		pieces := highlight(hit.Line, slices.Concat(words...))
		session := link{a.link(hit.Session).Text, matchURL(hit, pieces)}
		return messageHit{session, hit.Role, hit.Time, hit.State, hit.Line, pieces}
	})
	return found
}

// matchURL names the longest piece that matched, for the page to find in a long message.
func matchURL(hit stores.MessageHit, pieces []piece) string {
	longest := ""
	for _, p := range pieces {
		if p.IsMatch && len(p.Text) > len(longest) {
			longest = p.Text
		}
	}
	page, anchor, _ := strings.Cut(messageURL(hit.Session, hit.Anchor), "#")
	return page + "&mark=" + url.QueryEscape(longest) + "#" + anchor
}

// sourceSwitch offers every source, since the matches are not counted.
func (r *request) sourceSwitch(a *activity) []facet {
	sources := map[string]bool{"": true}
	for _, s := range a.sessions {
		sources[s.Source] = true
	}
	return convert(slices.Sorted(maps.Keys(sources)), func(source string) facet {
		return facet{Label: cmp.Or(source, "All"), URL: r.with("source", source), Active: source == r.query.Get("source")}
	})
}

// inMessage matches only what a transcript shows of a message.
func (s search) inMessage(m stores.Message) (line string, ok bool) {
	stored := m.Text
	for _, call := range m.Calls {
		stored += "\n" + call.Tool + "\n" + call.Arguments
	}
	// Masking is slow, and adds no word. Undoing JSON's escapes can.
	if !s.finds(strings.ToLower(stored)) && !strings.Contains(stored, `\u`) {
		return "", false
	}
	shown := shownText(m)
	// The full-text tables offer a message whose key has "red" in it. The mask's own letters must not confirm that.
	if !s.finds(strings.ToLower(strings.ReplaceAll(shown, secrets.Redacted, "\n"))) {
		return "", false
	}
	return s.bestLine(shown), true
}

func shownText(m stores.Message) string {
	fields := []argument{{Value: m.Text}}
	if m.Role == "tool" {
		if fields = resultFields(m.Text); fields == nil {
			fields = []argument{{Value: indented(m.Text)}}
		}
	}
	for _, call := range m.Calls {
		fields = append(append(fields, argument{Value: call.Tool}), arguments(call.Arguments)...)
	}
	return strings.Join(convert(fields, func(field argument) string { return secrets.Mask(field.Value) }), "\n")
}
