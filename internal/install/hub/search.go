package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/text"
)

const (
	searchTimeout = 45 * time.Second
	cacheLife     = time.Hour
)

// Query is a search.
type Query struct {
	// Words must all occur in a skill's name, identifier or description. A URL lists that site's index.
	Words string
	// Only limits the search to one of [SearchSources], unless it is "".
	Only string
	// Taps are searched beside the default ones.
	Taps []Tap
	// Refresh reads every listing afresh.
	Refresh bool
}

// SearchSources are the values of [Query.Only]. "github" is the taps.
func SearchSources() []string {
	return []string{
		string(Official), string(GitHub), "index", string(SkillsSh), string(ClawHub), string(LobeHub), string(BrowseSh),
	}
}

// catalogue is one place to search.
type catalogue struct {
	source, label string
	// key names the listing in the cache. One with no key is always read afresh.
	key  string
	read func(context.Context) ([]Listing, error)
	// ranked says that the service has done the matching, perhaps by meaning.
	ranked bool
}

// Search asks all sources at once, and returns the best matches first, with an error for each source that failed.
func (c *Client) Search(ctx context.Context, q Query) (hits []Listing, failures []error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	if strings.HasPrefix(q.Words, "http://") || strings.HasPrefix(q.Words, "https://") {
		hits, err := c.List(ctx, Source{Kind: WellKnown, ID: q.Words})
		if err != nil {
			return nil, []error{err}
		}
		return hits, nil
	}
	catalogues := slices.DeleteFunc(c.catalogues(q), func(cat catalogue) bool { return q.Only != "" && cat.source != q.Only })
	found, errs := make([][]Listing, len(catalogues)), make([]error, len(catalogues))
	var group sync.WaitGroup
	for i, cat := range catalogues {
		group.Go(func() { found[i], errs[i] = c.cached(ctx, cat, q.Refresh) })
	}
	group.Wait()
	words, seen := strings.Fields(strings.ToLower(q.Words)), map[string]bool{}
	for i, cat := range catalogues {
		if errs[i] != nil {
			failures = append(failures, fmt.Errorf("%s: %w", cat.label, errs[i]))
		}
		for _, l := range found[i] {
			if same := strings.TrimPrefix(l.Identifier, "skills-sh/"); !seen[same] && (cat.ranked || l.score(words) > 0) {
				seen[same], hits = true, append(hits, l)
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b Listing) int { return b.score(words) - a.score(words) })
	return hits, failures
}

func (l Listing) score(words []string) int {
	holds := func(s string) bool {
		s = strings.ToLower(s)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(s, word) })
	}
	switch {
	case strings.EqualFold(l.Name, strings.Join(words, "-")):
		return 3
	case holds(l.Name):
		return 2
	case holds(l.Name + " " + l.Identifier + " " + l.Description):
		return 1
	}
	return 0
}

func (c *Client) catalogues(q Query) []catalogue {
	listing := func(source Source) func(context.Context) ([]Listing, error) {
		return func(ctx context.Context) ([]Listing, error) { return c.listTree(ctx, source) }
	}
	official := catalogue{
		source: string(Official), label: "official skills", read: listing(Source{Kind: Official, ID: "official"}),
	}
	if shipped(c.home, c.getenv, "HERMES_OPTIONAL_SKILLS", officialDir) == "" {
		official.key = c.base(githubService) + "/official"
	}
	all := []catalogue{official}
	for i, tap := range slices.Concat(q.Taps, DefaultTaps()) {
		cat := catalogue{source: string(GitHub), label: "tap " + tap.String(), read: listing(tap.source())}
		// People push to their own taps, and then look for the skill at once.
		if i >= len(q.Taps) {
			cat.key = c.base(githubService) + "/" + tap.String()
		}
		all = append(all, cat)
	}
	query := "search?limit=50&q=" + url.QueryEscape(q.Words)
	return append(all,
		c.market("index", c.base(indexService), false, indexListing),
		c.market(string(SkillsSh), c.base(skillsShService)+"/api/"+query, true, func(e marketEntry) (string, string) {
			return "skills-sh/" + cmp.Or(e.ID, path.Join(e.Source, e.SkillID)), e.Name
		}),
		c.market(string(ClawHub), c.base(clawHubService)+"/api/v1/"+query, true, func(e marketEntry) (string, string) {
			return path.Join("clawhub", e.OwnerHandle, e.Slug), e.Slug
		}),
		c.market(string(LobeHub), c.base(lobeHubService)+"/index.json", false, func(e marketEntry) (string, string) {
			return "lobehub/" + e.Identifier, e.Identifier
		}),
		c.market(string(BrowseSh), c.base(browseShService)+"/api/skills", false, func(e marketEntry) (string, string) {
			return "browse-sh/" + e.Slug, e.Name
		}),
	)
}

// marketEntry has the fields of every service's listing.
type marketEntry struct {
	ID, Source, SkillID, Slug, Identifier string
	Name, Description, Summary            string
	OwnerHandle                           string
	Meta                                  struct{ Description string }
}

func indexListing(e marketEntry) (identifier, name string) {
	switch Kind(e.Source) {
	case ClawHub:
		return "clawhub/" + clawHubID(strings.TrimPrefix(e.Identifier, "clawhub/")), e.Name
	case GitHub:
		return spellGitHub(e.Identifier), e.Name
	}
	return e.Identifier, e.Name
}

// parseListed reads a listing's identifier, which is never a folder of this machine or an address of its own choosing.
func parseListed(identifier string) (Source, error) {
	if strings.HasPrefix(identifier, "https://github.com/") {
		return parseURL(identifier)
	}
	return parseIdentifier(identifier)
}

func (c *Client) market(source, address string, ranked bool, identify func(marketEntry) (identifier, name string)) catalogue {
	return catalogue{source, source, address, func(ctx context.Context) (listings []Listing, err error) {
		var page struct{ Skills, Results, Items, Agents []json.RawMessage }
		err = c.visit().getJSON(ctx, address, &page)
		for _, raw := range slices.Concat(page.Skills, page.Results, page.Items, page.Agents) {
			var e marketEntry
			// A field of an odd type is left empty; the rest of the entry is still read.
			_ = json.Unmarshal(raw, &e)
			identifier, name := identify(e)
			source, err := parseListed(identifier)
			if err == nil && source.Kind != "" && !strings.ContainsAny(identifier[:1], "/~.") {
				name = cmp.Or(name, path.Base(source.ID))
				description := cmp.Or(e.Description, e.Summary, e.Meta.Description)
				listings = append(listings, Listing{name, description, source.Kind, identifier})
			}
		}
		return listings, err
	}, ranked}
}

func (c *Client) cached(ctx context.Context, cat catalogue, refresh bool) (listings []Listing, err error) {
	if cat.key == "" || c.cacheDir == "" {
		return cat.read(ctx)
	}
	file := filepath.Join(c.cacheDir, fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(cat.key))))
	if info, err := os.Stat(file); err == nil && !refresh && time.Since(info.ModTime()).Abs() < cacheLife {
		if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &listings) == nil {
			return listings, nil
		}
	}
	listings, err = cat.read(ctx)
	if err == nil {
		data, _ := json.Marshal(listings)
		// Without a cache the next search is only slower.
		_ = durable.Replace(file, data, 0o600)
	}
	return listings, err
}

func (c *Client) byName(ctx context.Context, name string, taps []Tap) (Source, error) {
	hits, failures := c.Search(ctx, Query{Words: name, Taps: taps})
	hits = slices.DeleteFunc(hits, func(l Listing) bool { return !strings.EqualFold(l.Name, name) })
	// An index may list without its publisher a skill that ClawHub lists with one.
	hasPublisher := func(l Listing) bool { return l.Kind == ClawHub && strings.Count(l.Identifier, "/") > 1 }
	if slices.ContainsFunc(hits, hasPublisher) {
		hits = slices.DeleteFunc(hits, func(l Listing) bool { return l.Identifier == "clawhub/"+name })
	}
	switch {
	case len(hits) == 0 && len(failures) > 0:
		return Source{}, sourceForms.Errorf("found no skill named %q, and %s did not answer; the first: %w",
			name, text.Count(len(failures), "source"), failures[0])
	case len(hits) == 0:
		return Source{}, sourceForms.Errorf("no source has a skill named %q", name)
	case len(hits) > 1:
		return Source{}, fmt.Errorf("%s: %w", name, severalSkills(hits))
	case len(failures) > 0 && hits[0].Kind != Official:
		// The skill that was meant may be at the source that is down.
		return Source{}, hint.Run("if that is the one, run:", "install", text.Line(hits[0].Identifier)).Errorf(
			"found %s, but %s did not answer", text.Line(hits[0].Identifier), text.Count(len(failures), "source"))
	case hits[0].Kind == Git:
		return parseGit(hits[0].Identifier), nil
	}
	return parseListed(hits[0].Identifier)
}
