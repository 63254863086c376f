package hub

import (
	"context"
	"errors"
	"path"
	"strconv"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/npxlock"
)

// How far back a version is looked for: in the repository's commits, and in those that changed the skill.
const (
	historyDepth = 1000
	maxVersions  = 50
)

// findNamed returns the only skill of a name anywhere in the repository, archive or folder that source points into.
func (c *Client) findNamed(ctx context.Context, source Source, name string) (Source, bool) {
	p, err := c.open(ctx, source)
	if err != nil {
		return source, false
	}
	found, err := p.named(ctx, source, name)
	if err != nil || len(found) != 1 {
		return source, false
	}
	source.ID = p.identify(p.dirOf(found[0]))
	return source, true
}

// FetchNamed is [Client.Fetch] for a skill that is known by name, and so can be followed if it has moved.
func (c *Client) FetchNamed(ctx context.Context, source Source, name string) (*Bundle, error) {
	if !source.hasFolders() || name == "" {
		return c.Fetch(ctx, source)
	}
	// A source that is down is asked once.
	if _, err := c.open(ctx, source); err != nil {
		return new(Bundle).checked(source, err)
	}
	b, err := c.Fetch(ctx, source)
	if err == nil && b.Name == name {
		return b, nil
	}
	if moved, ok := c.findNamed(ctx, source, name); ok && moved != source {
		return c.Fetch(ctx, moved)
	}
	return b, err
}

// FetchVersion looks through the history of a skill's source for the version that "npx skills" recorded by a hash.
func (c *Client) FetchVersion(ctx context.Context, source Source, hash string) (*Bundle, error) {
	b := &Bundle{Source: source}
	return b.checked(source, c.fillVersion(ctx, b, hash))
}

// ErrNoVersion reports that a source cannot give the version that a hash names.
var ErrNoVersion = errors.New("the version that the lock records was not found")

func (c *Client) fillVersion(ctx context.Context, b *Bundle, hash string) error {
	if !b.Source.hasFolders() {
		return ErrNoVersion
	}
	p, err := c.open(ctx, b.Source)
	if err == nil && p.hasHash(ctx, hash) {
		return c.fillFrom(ctx, p, p.dir, b)
	}
	if b.Source.Kind == Local {
		p, err = c.open(ctx, b.Source.At("HEAD"))
	}
	if err != nil || p.git == nil {
		return ErrNoVersion
	}
	for _, commit := range p.git.commitsOf(ctx, p.revision, path.Join(".", p.dir)) {
		older := p
		if older.tree, err = p.at(ctx, commit); err != nil {
			return err
		}
		if older.hasHash(ctx, hash) {
			source := b.Source
			defer func() { b.Source, b.Pinned = source, b.Pinned && source.Kind != Local }()
			return c.fillFrom(ctx, older, p.dir, b)
		}
	}
	return ErrNoVersion
}

// hasHash hashes the place's folder as the tool does: as it is in the source, less links.
func (p place) hasHash(ctx context.Context, hash string) bool {
	dir := path.Join(".", p.dir)
	entries := p.under(dir)
	if len(entries) == 0 || len(entries) > maxFiles {
		return false
	}
	var id []byte
	if p.git != nil {
		id, _ = p.git.git(ctx, "", "rev-parse", "--verify", "--quiet", p.revision+":"+p.dir)
	}
	return npxlock.HasHash(hash, strings.TrimSpace(string(id)), func() map[string][]byte {
		var files []gitstore.File
		for _, f := range entries {
			if f.Mode != gitstore.Symlink && f.Mode != gitstore.Gitlink {
				files = append(files, f)
			}
		}
		contents := map[string][]byte{}
		p.readAhead(ctx, files)
		_ = p.read(ctx, files, func(f gitstore.File, data []byte) error {
			name, _ := within(f.Path, dir)
			contents[name] = data
			return nil
		})
		return contents
	})
}

// commitsOf returns the latest commits that changed a folder, newest first, or none if they cannot be had.
func (q *quarantine) commitsOf(ctx context.Context, tip, dir string) []string {
	q.deepen.Do(func() {
		q.fetching.Lock()
		defer q.fetching.Unlock()
		args := []string{"--depth=" + strconv.Itoa(historyDepth), "--no-write-fetch-head", "origin", tip}
		_ = q.fetch(ctx, "", args...)
	})
	out, _ := q.git(ctx, "", "--literal-pathspecs", "rev-list", "--max-count="+strconv.Itoa(maxVersions), tip, "--", dir)
	return strings.Fields(string(out))
}
