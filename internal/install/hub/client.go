package hub

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"curator/internal/hint"
	"curator/internal/secrets"
)

// Client reaches the sources.
type Client struct {
	home   string
	getenv func(string) string
	// cacheDir holds listings for searches, or is "".
	cacheDir string
	// trees and indexes are what has been fetched so far, so that a pack costs one fetch.
	trees   memo[*tree]
	indexes memo[*siteIndex]

	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
}

// NewClient returns a client for a Hermes home, which need not exist. It reads its CURATOR_*_URL settings with getenv.
// It fetches each repository, archive or index once. Close it when done.
func NewClient(home string, getenv func(string) string) *Client {
	c := &Client{home: home, getenv: getenv, lookup: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext}
	if dir, err := os.UserCacheDir(); err == nil {
		c.cacheDir = filepath.Join(dir, "curator", "search")
	}
	return c
}

// Close removes what the client has downloaded.
func (c *Client) Close() {
	for _, t := range c.trees.drain() {
		t.close()
	}
}

// service is a public service, and the variable that points at a mirror of it.
type service struct{ variable, address string }

var (
	githubService   = service{"CURATOR_GITHUB_URL", "https://github.com"}
	skillsShService = service{"CURATOR_SKILLS_SH_URL", "https://skills.sh"}
	clawHubService  = service{"CURATOR_CLAWHUB_URL", "https://clawhub.ai"}
	lobeHubService  = service{"CURATOR_LOBEHUB_URL", "https://chat-agents.lobehub.com"}
	browseShService = service{"CURATOR_BROWSE_SH_URL", "https://browse.sh"}
	indexService    = service{"CURATOR_HERMES_INDEX_URL", "https://hermes-agent.nousresearch.com/docs/api/skills-index.json"}
)

func (c *Client) base(s service) string {
	return strings.TrimRight(cmp.Or(c.getenv(s.variable), s.address), "/")
}

// Listing is a skill on offer.
type Listing struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Kind        Kind   `json:"source"`
	// Identifier is what to give to "curator install".
	Identifier string `json:"identifier"`
}

// Resolve reads a source as a person types it, with ref, if it is not "", in place of its own.
// A bare name needs exactly one skill of that name among all sources and taps.
func (c *Client) Resolve(ctx context.Context, typed, ref string, taps []Tap) (Source, error) {
	source, err := parse(typed)
	if err == nil {
		source = c.skillAfterAt(ctx, source, ref)
	}
	ref = cmp.Or(ref, source.Ref)
	if err == nil && source.Kind == "" {
		source, err = c.byName(ctx, source.ID, taps)
	}
	return source.At(ref), err
}

// Fetch gets the one skill that source names.
func (c *Client) Fetch(ctx context.Context, source Source) (*Bundle, error) {
	b := &Bundle{Source: source, Trust: Community}
	return b.checked(source, c.fill(ctx, b))
}

// checked ends a fetch of source, whose filling of b gave err.
func (b *Bundle) checked(source Source, err error) (*Bundle, error) {
	if err == nil {
		err = b.finish()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	b.Source.ID = secrets.Mask(withoutPassword(b.Source.ID))
	// Hermes lists a skill as a hub's only if its folder has the name in its frontmatter.
	if name := b.doc().Name; IsPlainName(name) {
		b.Name = name
	}
	return b, nil
}

func (c *Client) fill(ctx context.Context, b *Bundle) error {
	if b.Source.hasFolders() {
		return c.fetchFromTree(ctx, b)
	}
	if b.Source.Ref != "" && b.Source.Kind != ClawHub {
		return errNoRevisions
	}
	err := map[Kind]func(context.Context, *Bundle) error{
		URL: c.fetchURL, WellKnown: c.fetchWellKnown, ClawHub: c.fetchClawHub, LobeHub: c.fetchLobeHub,
		BrowseSh: c.fetchBrowseSh,
	}[b.Source.Kind](ctx, b)
	if b.Source.Kind != WellKnown {
		b.findReads(inSkillFolder)
	}
	return err
}

var errNoRevisions = hint.Errorf("leave the ref out", "this kind of source has no revisions")

// List returns the skills that source holds.
func (c *Client) List(ctx context.Context, source Source) (listings []Listing, err error) {
	switch source.Kind {
	case URL, ClawHub, LobeHub, BrowseSh:
		b, err := c.Fetch(ctx, source)
		if err != nil {
			return nil, err
		}
		return []Listing{{b.Name, b.doc().Description, source.Kind, source.String()}}, nil
	case WellKnown:
		listings, err = c.listWellKnown(ctx, source)
	default:
		listings, err = c.listTree(ctx, source)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return listings, nil
}
