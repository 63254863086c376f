package change

import (
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

// An umbrella of format 1 has no manifest. Each source is in references/NAME/, and an index at the end of SKILL.md
// links to its text.
const (
	indexHeading = "## Merged skills"
	indexIntro   = "Each is kept whole. Read the one that fits the task; the paths in it start from its own folder."
)

func indexLink(umbrella, file string) string {
	escape := strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "\n", "%0A")
	return "](" + escape.Replace(strings.TrimPrefix(file, umbrella+"/")) + ")"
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
	if head, rest, found := strings.Cut(content, indexOpening(skillmd.Newline([]byte(content)))); found &&
		!strings.HasPrefix(rest, "- [") {
		return head + rest
	}
	// A later merge has moved the line into the router.
	newline := skillmd.Newline([]byte(content))
	if head, rest, found := strings.Cut(content, newline+routerIntro+newline+newline); found &&
		!strings.HasPrefix(rest, "- ") {
		return head + strings.TrimPrefix(rest, newline)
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

// trimUmbrella removes what a merge of format 1 wrote, once its last source has left, and the umbrella if that was all.
func trimUmbrella(c *Change, original gitstore.Tree, merge Landed, home string) {
	own, file := merge.Into+"/"+skillmd.FileName, umbrellaFile(c.Tree, home)
	if !file.IsRegular() {
		return
	}
	was := merge.Before.File(own).At(file.Path)
	// An umbrella that is itself a copy stays, because the one around it lists it.
	mustStay := len(OwnFiles(c.Tree, home)) > 1 || path.Base(file.Path) == MergedFile
	if original.File(file.Path).Same(merge.After.File(own)) && (was.Exists() || !mustStay) {
		c.Tree = c.Tree.With(was)
		return
	}
	data := dropOverview(c.Tree.Read(file.Path), Doc(merge.Before, merge.Into), Doc(merge.After, merge.Into))
	body := skillmd.Parse(data).Body
	data = dropMergedKeys(data, merge, strings.Contains(body, indexHeading) || strings.Contains(body, routerIntro))
	file.ID = c.Tree.Store().PutBlob(data)
	if isHollow(skillmd.Parse(data)) && !mustStay {
		file = gitstore.File{Path: file.Path}
	}
	c.Tree = c.Tree.With(file)
}

// dropOverview takes back the overview that a merge of format 1 wrote, if nobody has changed it since.
func dropOverview(data []byte, before, after skillmd.Doc) []byte {
	if overview := addedOverview(before, after); strings.TrimSpace(overview) != "" {
		overview = strings.ReplaceAll(overview, "\n", skillmd.Newline(data))
		if at := strings.LastIndex(string(data), overview); at >= 0 {
			data = slices.Concat(data[:at], data[at+len(overview):])
		}
	}
	return data
}
