package change

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// The index of sources. Unmerging finds its lines by their links, so the links' form is part of the stored format.
const (
	indexHeading = "## Merged skills"
	indexIntro   = "Each is kept whole. Read the one that fits the task; the paths in it start from its own folder."
)

// writeUmbrella returns the umbrella's SKILL.md with the merge's text and an index line for each source.
func writeUmbrella(tree, before gitstore.Tree, in Intent, copies []Move) (gitstore.File, error) {
	file := tree.File(in.Into + "/" + skillmd.FileName)
	data := tree.Read(file.Path)
	if file.Exists() && (!file.IsRegular() || text.IsBinary(data)) {
		return file, hint.Errorf("save it as UTF-8, or choose another umbrella", "%s is not plain text", file.Path)
	}
	own := skillmd.Parse(data)
	joined, entries := joinSources(before, own, in.Into, copies)
	addition := strings.TrimSpace(text.Safe(text.Decode([]byte(in.Overview))))
	description := text.Line(in.Description)
	if utf8.RuneCountInString(description) > skillmd.MaxDescription {
		return file, hint.Errorf("shorten it", "the description is over %d characters", skillmd.MaxDescription)
	}
	if file.Exists() {
		var earlier string
		data, earlier = updateFrontmatter(data, own, joined, description)
		if earlier != "" {
			addition = strings.TrimSpace(addition + "\n\nIts own part covers: " + earlier)
		}
	} else {
		joined.Name, joined.Body = path.Base(in.Into), "# "+path.Base(in.Into)+"\n"
		joined.Description = cmp.Or(description, text.Cut(joined.Description, skillmd.MaxDescription))
		data, file.Mode = skillmd.New(joined), gitstore.Regular
	}
	content := addToIndex(string(data), addition, entries, skillmd.Newline(data))
	if length := utf8.RuneCountInString(content); length > skillmd.MaxChars {
		return file, hint.Errorf("shorten the overview, or use a new umbrella",
			"%s would have %d characters, and Hermes takes at most %d", file.Path, length, skillmd.MaxChars)
	}
	file.ID = tree.Store().PutBlob([]byte(content))
	return file, nil
}

// joinSources gathers what carries over from the sources, and their index lines.
func joinSources(
	tree gitstore.Tree, own skillmd.Doc, into string, copies []Move,
) (joined skillmd.Doc, entries []string) {
	joined.Tags = slices.Clone(own.Tags)
	licenses := strings.Split(own.License, " AND ")
	var names []string
	for _, copied := range copies {
		doc := Doc(tree, copied.From)
		joined.Tags = appendNew(joined.Tags, doc.Tags...)
		licenses = appendNew(licenses, strings.Split(doc.License, " AND ")...)
		name := text.Line(Name(tree, copied.From))
		names = append(names, name)
		link := indexLink(into, CopyNames(tree, copied)[copied.From+"/"+skillmd.FileName])
		entry := "- [" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(name) + link
		if doc.Description != "" {
			entry += ": " + secrets.Excerpt(doc.Description, skillmd.MaxDescription)
		}
		entries = append(entries, entry)
	}
	licenses = slices.DeleteFunc(licenses, func(license string) bool { return license == "" })
	joined.License = strings.Join(licenses, " AND ")
	joined.Description = "Covers " + strings.Join(names, ", ") + "."
	return joined, entries
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.ContainsFunc(list, func(have string) bool { return strings.EqualFold(have, item) }) {
			list = append(list, item)
		}
	}
	return list
}

func indexLink(umbrella, file string) string {
	escape := strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "\n", "%0A")
	return "](" + escape.Replace(strings.TrimPrefix(file, umbrella+"/")) + ")"
}

// updateFrontmatter also returns the description that it replaced, which the umbrella must keep.
func updateFrontmatter(data []byte, own, joined skillmd.Doc, description string) (updated []byte, replaced string) {
	if description != "" && description != text.Line(own.Description) {
		data, replaced = skillmd.SetText(data, "description", description), text.Line(own.Description)
	}
	if joined.License != own.License {
		data = skillmd.SetText(data, "license", joined.License)
	}
	if len(joined.Tags) > len(own.Tags) {
		data = skillmd.SetList(data, "tags", joined.Tags)
	}
	return data, replaced
}

// addToIndex puts the overview before the index, and the entries at its end.
func addToIndex(content, overview string, entries []string, newline string) string {
	if !strings.HasSuffix(content, "\n") {
		content += newline
	}
	opening := indexOpening(newline)
	head, rest, _ := strings.Cut(content, opening)
	end := 0
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "- [") {
			break
		}
		end += len(line)
	}
	if overview != "" {
		head += newline + strings.ReplaceAll(overview, "\n", newline) + newline
	}
	return head + opening + rest[:end] + strings.Join(entries, newline) + newline + rest[end:]
}

func indexOpening(newline string) string {
	return strings.Join([]string{"", indexHeading, "", indexIntro, "", ""}, newline)
}

// dropFromIndex removes the line with this link, and the heading once no line is left.
func dropFromIndex(content, link string) string {
	var kept strings.Builder
	for line := range strings.Lines(content) {
		if !strings.Contains(line, link) || !strings.HasPrefix(line, "- [") {
			kept.WriteString(line)
		}
	}
	content = kept.String()
	head, rest, found := strings.Cut(content, indexOpening(skillmd.Newline([]byte(content))))
	if found && !strings.HasPrefix(rest, "- [") {
		return head + rest
	}
	return content
}

// addedOverview returns the text that a merge put before the index, with LF line endings.
func addedOverview(before, after skillmd.Doc) string {
	opening := indexOpening("\n")
	was, _, _ := strings.Cut(before.Body, opening)
	is, _, _ := strings.Cut(after.Body, opening)
	lines := slices.Collect(strings.Lines(is))
	kept := len(slices.Collect(strings.Lines(was)))
	if was == "" {
		// A new umbrella opens with a blank line and its title.
		kept = 2
	}
	return strings.Join(lines[min(kept, len(lines)):], "")
}

// isHollow reports whether a SKILL.md has nothing left but its frontmatter and title.
func isHollow(doc skillmd.Doc) bool {
	return strings.TrimSpace(doc.Body) == "# "+doc.Name
}
