package hub

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

var supportFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?:^|[\\s(`\"'])(?:\\./)?((?:references|templates|scripts|assets|examples)/[\\w./-]*\\.\\w+)")
})

// fetchURL gets a SKILL.md, and the support files beside it that it names.
func (c *Client) fetchURL(ctx context.Context, b *Bundle) error {
	v := c.visit()
	data, from, err := v.get(ctx, b.Source.ID, maxFileSize)
	if err != nil {
		return err
	}
	content := text.Decode(data)
	if start := strings.ToLower(strings.TrimSpace(content)); strings.HasPrefix(start, "<!doctype") || strings.HasPrefix(start, "<html") {
		return hint.Errorf("use the address of the raw file", "that is a web page, not a %s", skillmd.FileName)
	}
	b.Name = cmp.Or(skillmd.Parse(data).Name, strings.TrimSuffix(path.Base(strings.TrimSuffix(from.Path, skillmd.FileName)), ".md"))
	var names []string
	for _, match := range supportFile().FindAllStringSubmatch(content, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) >= maxFiles {
		return tooManyFiles()
	}
	for _, name := range names {
		// Prose also names files of the user's own project.
		if err := v.getFile(ctx, b, name, from.ResolveReference(&url.URL{Path: name}).String()); errors.Is(err, errNotFound) {
			b.LeftOut = append(b.LeftOut, name)
		} else if err != nil {
			return err
		}
	}
	return b.add(File{Path: skillmd.FileName, Data: data})
}

const wellKnownDir = "/.well-known/skills"

type wellKnownSkill struct {
	Name, Description string
	Files             []string
}

// readWellKnown returns the folder of a site's index, and those of its skills that source names.
func readWellKnown(ctx context.Context, v *visit, source Source) (base string, skills []wellKnownSkill, err error) {
	address, name, _ := strings.Cut(strings.TrimPrefix(source.ID, "well-known:"), "#")
	site, rest, _ := strings.Cut(address, wellKnownDir)
	base = strings.TrimRight(site, "/") + wellKnownDir
	if first, _, _ := strings.Cut(strings.Trim(rest, "/"), "/"); name == "" && first != "index.json" {
		name = first
	}
	var index struct{ Skills []wellKnownSkill }
	if err := v.getJSON(ctx, base+"/index.json", &index); err != nil {
		return "", nil, err
	}
	skills = slices.DeleteFunc(index.Skills, func(s wellKnownSkill) bool { return name != "" && s.Name != name })
	if len(skills) == 0 {
		return "", nil, hint.Run("see what it holds with:", "install", "--list", withoutPassword(base)).Errorf("the index has no such skill")
	}
	return base, skills, nil
}

func wellKnownListings(base string, skills []wellKnownSkill) (listings []Listing) {
	for _, s := range skills {
		listings = append(listings, Listing{s.Name, s.Description, WellKnown, "well-known:" + withoutPassword(base) + "/" + s.Name})
	}
	return listings
}

func (c *Client) listWellKnown(ctx context.Context, source Source) ([]Listing, error) {
	base, skills, err := readWellKnown(ctx, c.visit(), source)
	return wellKnownListings(base, skills), err
}

func (c *Client) fetchWellKnown(ctx context.Context, b *Bundle) error {
	v := c.visit()
	base, skills, err := readWellKnown(ctx, v, b.Source)
	if err != nil {
		return err
	}
	if len(skills) > 1 {
		return severalSkills(wellKnownListings(base, skills))
	}
	skill := skills[0]
	if err := checkPath(skill.Name); err != nil {
		return err
	}
	if len(skill.Files) >= maxFiles {
		return tooManyFiles()
	}
	b.Name, b.Source.ID = skill.Name, "well-known:"+base+"/"+skill.Name
	names := append([]string{skillmd.FileName}, skill.Files...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := v.getFile(ctx, b, name, base+"/"+escapePath(path.Join(skill.Name, name))); err != nil {
			return err
		}
	}
	return nil
}

func escapePath(name string) string { return (&url.URL{Path: name}).EscapedPath() }

func severalSkills(listings []Listing) error {
	var identifiers []string
	for _, l := range listings {
		identifiers = append(identifiers, text.Line(l.Identifier))
	}
	return hint.Errorf("name one; --list or curator search shows them all", "it could be any of %d skills: %s", len(listings), text.List(identifiers, 5))
}
