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

var (
	supportFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			"(?:^|[\\s(`\"'])(?:\\./)?((?:references|templates|scripts|assets|examples)/[\\w./-]*\\.\\w+)")
	})
	markdownLink = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:\]\(|^ {0,3}\[[^\]^]+\]:)[ \t]*(?:<([^>\n]+)>|([^\s)]+))`)
	})
)

// fetchURL gets a SKILL.md, the files beside or under it that it names, and those that they link in turn.
func (c *Client) fetchURL(ctx context.Context, b *Bundle) error {
	v := c.visit()
	data, from, err := v.get(ctx, b.Source.ID, maxFileSize)
	if err != nil {
		return err
	}
	if isWebPage(data) {
		return hint.Errorf("use the address of the raw file", "that is a web page, not a %s", skillmd.FileName)
	}
	b.Name = cmp.Or(skillmd.Parse(data).Name,
		strings.TrimSuffix(path.Base(strings.TrimSuffix(from.Path, skillmd.FileName)), ".md"))
	if err := b.add(File{Path: skillmd.FileName, Data: data}); err != nil {
		return err
	}
	seen := map[string]bool{strings.ToLower(skillmd.FileName): true, strings.ToLower(path.Base(from.Path)): true}
	// The files that are added meanwhile are read too.
	for i := 0; i < len(b.Files); i++ { //nolint:intrange // The slice grows.
		for _, name := range namedIn(b.Files[i]) {
			if seen[strings.ToLower(name)] {
				continue
			}
			seen[strings.ToLower(name)] = true
			if err := v.getNamed(ctx, b, name, from); err != nil {
				return err
			}
		}
	}
	return nil
}

func isWebPage(data []byte) bool {
	start := strings.ToLower(strings.TrimSpace(text.Decode(data[:min(len(data), 512)])))
	return strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")
}

// namedIn returns the files that a Markdown file names, from the skill's folder.
func namedIn(f File) (names []string) {
	if !strings.EqualFold(path.Ext(f.Path), ".md") {
		return nil
	}
	content := text.Decode(f.Data)
	for _, match := range supportFile().FindAllStringSubmatch(content, -1) {
		names = append(names, path.Clean(match[1]))
	}
	for _, match := range markdownLink().FindAllStringSubmatch(content, -1) {
		link, err := url.Parse(match[1] + match[2])
		if err == nil && link.Scheme == "" && link.Host == "" && link.Path != "" && !path.IsAbs(link.Path) {
			names = append(names, path.Join(path.Dir(f.Path), link.Path))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "." })
}

// getNamed adds a file that a skill names, or lists it as left out: prose also names files of the user's own project.
func (v *visit) getNamed(ctx context.Context, b *Bundle, name string, skill *url.URL) error {
	if len(b.Files)+len(b.LeftOut) >= maxFiles {
		return tooManyFiles()
	}
	if checkPath(name) == nil {
		data, from, err := v.get(ctx, skill.ResolveReference(&url.URL{Path: name}).String(), maxFileSize)
		// Some servers refuse what they lack, and some answer every address, or a folder's, with a page.
		switch {
		case errors.Is(err, errNotFound), errors.Is(err, errForbidden):
		case err != nil:
			return err
		case !strings.HasSuffix(from.Path, "/") && (!isWebPage(data) || strings.Contains(path.Base(name), ".htm")):
			return b.add(File{Path: name, Data: data})
		}
	}
	b.LeftOut = append(b.LeftOut, name)
	return nil
}
