package hub

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// siteDirs are where a site may keep its index: version 0.2's place, then the older one.
var siteDirs = []string{"/.well-known/agent-skills", "/.well-known/skills"}

// siteDirIn returns the one of [siteDirs] that an address has, or "".
func siteDirIn(address string) string {
	for _, dir := range siteDirs {
		if strings.Contains(address, dir) {
			return dir
		}
	}
	return ""
}

type siteIndex struct {
	Schema string `json:"$schema"`
	Skills []siteSkill

	// base is the index's folder as it was asked for, and from is where the index was found.
	base  string
	from  *url.URL
	visit *visit
}

// siteSkill has a type, a URL and a digest in version 0.2, and a list of files before that.
type siteSkill struct {
	Name, Description string
	Type, URL, Digest string
	Files             []siteFile
}

// siteFile is a path, or in an early draft of version 0.2 a path and a digest.
type siteFile struct{ Path, Digest string }

func (f *siteFile) UnmarshalJSON(data []byte) error {
	type plain siteFile
	if json.Unmarshal(data, &f.Path) == nil {
		return nil
	}
	return json.Unmarshal(data, (*plain)(f))
}

func (c *Client) readIndex(ctx context.Context, base string) (*siteIndex, error) {
	return c.indexes.get(base, func() (*siteIndex, error) {
		index := &siteIndex{base: base, visit: c.visit()}
		data, from, err := index.visit.get(ctx, base+"/index.json", maxIndexSize)
		if err == nil {
			index.from, err = from, decodeJSON(data, from, index)
		}
		if err == nil && index.Schema != "" && !strings.Contains(index.Schema, "/0.2.") {
			err = hint.Errorf("see whether a newer curator reads it", "the index has an unknown format, %q", index.Schema)
		}
		return index, err
	})
}

// readSite returns a site's index, and those of its skills that source names.
func (c *Client) readSite(ctx context.Context, source Source) (index *siteIndex, skills []siteSkill, err error) {
	site, name, _ := strings.Cut(strings.TrimPrefix(source.ID, "well-known:"), "#")
	dirs := siteDirs
	if dir := siteDirIn(site); dir != "" {
		var rest string
		site, rest, _ = strings.Cut(site, dir)
		if first, _, _ := strings.Cut(strings.Trim(rest, "/"), "/"); name == "" && first != "index.json" {
			name = first
		}
		// A site may have moved from the older place since a skill was installed.
		dirs = slices.Compact([]string{dir, siteDirs[0]})
	}
	for _, dir := range dirs {
		var failure error
		index, failure = c.readIndex(ctx, strings.TrimRight(site, "/")+dir)
		if failure == nil || err == nil || errors.Is(err, errNotFound) {
			err = failure
		}
		if err == nil {
			break
		}
	}
	if err != nil {
		return nil, nil, err
	}
	skills = slices.DeleteFunc(slices.Clone(index.Skills), func(s siteSkill) bool { return name != "" && s.Name != name })
	if len(skills) == 0 {
		return nil, nil, hint.Run("see what it holds with:", "install", "--list", withoutPassword(index.base)).
			Errorf("the index has no such skill")
	}
	return index, skills, nil
}

func (index *siteIndex) source(name string) Source {
	return Source{Kind: WellKnown, ID: "well-known:" + index.base + "/" + name}
}

func (index *siteIndex) listings(skills []siteSkill) (listings []Listing) {
	for _, s := range skills {
		listings = append(listings, Listing{s.Name, s.Description, WellKnown, index.source(s.Name).String()})
	}
	return listings
}

func (c *Client) listWellKnown(ctx context.Context, source Source) ([]Listing, error) {
	index, skills, err := c.readSite(ctx, source)
	return index.listings(skills), err
}

func (c *Client) chooseFromSite(ctx context.Context, source Source, choice Choice) (wanted []Wanted, err error) {
	index, skills, err := c.readSite(ctx, source)
	for _, s := range skills {
		if choice.takes(s.Name) {
			wanted = append(wanted, Wanted{Source: index.source(s.Name), Names: []string{s.Name}})
		}
	}
	return wanted, err
}

func (c *Client) fetchWellKnown(ctx context.Context, b *Bundle) error {
	index, skills, err := c.readSite(ctx, b.Source)
	if err != nil {
		return err
	}
	if len(skills) > 1 {
		return severalSkills(index.listings(skills))
	}
	skill := skills[0]
	if err := checkPath(skill.Name); err != nil {
		return err
	}
	b.Name, b.Source = skill.Name, index.source(skill.Name)
	fetch := index.fetchFiles
	if skill.Type != "" || index.Schema != "" {
		fetch = index.fetchArtifact
	}
	err = fetch(ctx, skill, b)
	b.findReads(func(read Outside) (Outside, bool) {
		if slices.ContainsFunc(index.Skills, func(s siteSkill) bool { return s.Name == read.Folder() }) {
			read.Sibling = index.source(read.Folder())
			return read, read.Folder() != skill.Name
		}
		return inSkillFolder(read)
	})
	return err
}

func (index *siteIndex) fetchArtifact(ctx context.Context, skill siteSkill, b *Bundle) error {
	address, err := index.from.Parse(skill.URL)
	switch {
	case skill.Type != "skill-md" && skill.Type != "archive":
		return hint.Errorf("see whether a newer curator reads it", "the skill has an unknown type, %q", skill.Type)
	case err != nil || skill.URL == "" || skill.Digest == "":
		return hint.Errorf(refusedHint, "the index lacks the skill's address or its digest")
	}
	data, err := index.visit.resumed().getChecked(ctx, address.String(), skill.Digest, maxSkillSize)
	switch {
	case err != nil:
		return err
	case skill.Type == "archive":
		return b.addArchive(ctx, data)
	}
	return b.add(File{Path: skillmd.FileName, Data: data})
}

func (index *siteIndex) fetchFiles(ctx context.Context, skill siteSkill, b *Bundle) error {
	if len(skill.Files) >= maxFiles {
		return tooManyFiles()
	}
	v, seen := index.visit.resumed(), map[string]bool{}
	for _, f := range slices.Concat(skill.Files, []siteFile{{Path: skillmd.FileName}}) {
		if seen[f.Path] {
			continue
		}
		seen[f.Path] = true
		if err := checkPath(f.Path); err != nil {
			return err
		}
		data, err := v.getChecked(ctx, index.base+"/"+escapePath(path.Join(skill.Name, f.Path)), f.Digest, maxFileSize)
		if err == nil {
			err = b.add(File{Path: f.Path, Data: data})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// getChecked refuses bytes that do not have the digest, if there is one.
func (v *visit) getChecked(ctx context.Context, address, digest string, limit int) ([]byte, error) {
	data, from, err := v.get(ctx, address, limit)
	if err == nil && digest != "" && !strings.EqualFold(digest, fmt.Sprintf("sha256:%x", sha256.Sum256(data))) {
		return nil, hint.Errorf(refusedHint, "%s%s does not have the digest that the index gives", from.Host, from.Path)
	}
	return data, err
}

func escapePath(name string) string { return (&url.URL{Path: name}).EscapedPath() }

func severalSkills(listings []Listing) error {
	var identifiers []string
	for _, l := range listings {
		identifiers = append(identifiers, text.Line(l.Identifier))
	}
	return hint.Errorf("name one; from one source, choose with --skill NAME or --all, and see them with --list",
		"it could be any of %d skills: %s", len(listings), text.List(identifiers, 5))
}
