package change

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/similar/terms"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// maxTags bounds the tags that a merge gathers, since every task loads them.
const maxTags = 8

// writeUmbrella writes the umbrella's SKILL.md, its manifest, and the files of a plan.
func (m *merging) writeUmbrella(c *Change) error {
	u, err := openUmbrella(c.Tree, m.in.Into)
	if err != nil {
		return err
	}
	if u.file.Exists() && (!u.file.IsRegular() || text.IsBinary(c.Tree.Read(u.file.Path))) {
		return hint.Errorf("save it as UTF-8, or choose another umbrella", "%s is not plain text", u.file.Path)
	}
	if err := m.writeFrontmatter(u); err != nil {
		return err
	}
	u.Overview = cmp.Or(strings.TrimSpace(text.Safe(text.Decode([]byte(m.in.Overview)))), u.Overview)
	ownLabel := m.where[m.in.Into].label(m.shown)
	for i, line := range u.routes {
		u.routes[i] = labelRoute(line, ownLabel)
	}
	if m.assembly == nil {
		m.addRoutes(u)
	} else if err := m.addParts(c, u); err != nil {
		return err
	}
	m.addRecords(u)
	// What one plan has put in SKILL.md belongs to all its tasks, but not to those of the routed sources.
	hasRouted := slices.ContainsFunc(u.Sources, func(r record) bool { return !r.IsFused }) ||
		slices.ContainsFunc(u.routes, func(line string) bool { return path.Base(routeTarget(line)) == MergedFile })
	isLong := terms.Tokens(u.own) > maxBesideRouter
	isNarrow := m.assembly == nil && ownLabel != "" && strings.TrimSpace(u.own) != ""
	if u.Own == "" && (isNarrow || isLong && hasRouted) {
		m.moveOwnText(u, isNarrow)
	}
	c.Tree = u.save(c.Tree)
	if length := utf8.RuneCount(c.Tree.Read(u.file.Path)); length > skillmd.MaxChars {
		return hint.Errorf("shorten the overview, or place blocks in files under references/",
			"%s would have %d characters, and Hermes takes at most %d", u.file.Path, length, skillmd.MaxChars)
	}
	if Owner(c.Tree, m.in.Into) != m.in.Into {
		return hint.Errorf("choose another name", "agents would not find a skill at %s", m.in.Into)
	}
	return nil
}

func (m *merging) writeFrontmatter(u *umbrella) error {
	description := text.Line(m.in.Description)
	if utf8.RuneCountInString(description) > skillmd.MaxDescription {
		return hint.Errorf("shorten it", "the description is over %d characters", skillmd.MaxDescription)
	}
	own := u.doc()
	joined := skillmd.Doc{Name: path.Base(u.dir), Tags: slices.Clone(own.Tags)}
	licenses, names := strings.Split(own.License, " AND "), u.names()
	for _, source := range m.sources {
		doc := Doc(m.before, source)
		joined.Tags = appendNew(joined.Tags, doc.Tags...)
		licenses = appendNew(licenses, strings.Split(doc.License, " AND ")...)
		names = append(names, Name(m.before, source))
	}
	joined.Tags = joined.Tags[:min(len(joined.Tags), max(maxTags, len(own.Tags)))]
	joined.License = strings.Join(slices.DeleteFunc(licenses, func(license string) bool { return license == "" }),
		" AND ")
	if !u.file.Exists() && m.in.kind() == Supersede {
		description = cmp.Or(description, text.Line(Doc(m.before, m.sources[0]).Description))
	}
	if !u.file.Exists() || own.Description == covering(u.names()) {
		description = cmp.Or(description, covering(names))
	}
	if !u.file.Exists() {
		joined.Description = description
		u.front, _ = skillmd.Cut(skillmd.New(joined))
		u.IsNew, own = true, joined
	}
	u.editFront(func(data []byte) []byte {
		if description != "" && description != text.Line(own.Description) {
			data = skillmd.SetText(data, "description", description)
		}
		if joined.License != own.License {
			data = skillmd.SetText(data, "license", joined.License)
		}
		if len(joined.Tags) > len(own.Tags) {
			data = skillmd.SetList(data, "tags", joined.Tags)
		}
		if !slices.Equal(m.shown, m.where[m.in.Into]) {
			data = skillmd.SetList(data, platformsKey, m.shown)
		}
		return data
	})
	return nil
}

func (u *umbrella) names() (names []string) {
	// A source of format 1 has no record, only a link.
	for _, line := range u.routes {
		if link, _, isLink := strings.Cut(line, "]("); isLink && path.Base(routeTarget(line)) == MergedFile {
			names = append(names, strings.TrimPrefix(link, "- ["))
		}
	}
	for _, r := range u.Sources {
		if !r.HasLeft {
			names = append(names, r.Name)
		}
	}
	return names
}

// covering is the description of an umbrella that was given none.
func covering(names []string) string {
	return text.Cut(text.Line("Covers "+strings.Join(names, ", ")+"."), skillmd.MaxDescription)
}

func (m *merging) addRoutes(u *umbrella) {
	for _, source := range m.sources {
		r, when := m.records[source], m.in.routeOf(m.before, source)
		if r.isInFolder() {
			when += pathsFromFolder
		} else if !r.IsFlat {
			when += " (Its files are in " + r.Folder + "/.)"
		}
		u.addRoute(r.File, when, m.where[source].label(m.shown))
	}
}

// addParts assembles the plan again, from the texts as they read in the umbrella.
func (m *merging) addParts(c *Change, u *umbrella) error {
	outline, err := outlineWith(m.before, m.in.Into, m.sources, m.writer.rewrite)
	if err != nil {
		return err
	}
	if len(outline.Blocks) != len(m.assembly.Blocks) {
		return hint.Errorf("route them instead", "respelling the paths in %s would change their blocks",
			text.List(m.members, 3))
	}
	if m.assembly, err = assemble(outline, m.in); err != nil {
		return err
	}
	u.own = ""
	for _, file := range m.assembly.files {
		content, err := m.assembly.render(file, m.where, m.shown)
		switch {
		case err != nil:
			return err
		case file.path == skillmd.FileName:
			u.own = u.spell(content)
		case len(file.blocks) > 0:
			c.Tree = c.Tree.With(c.Tree.Store().NewFile(u.dir+"/"+file.path, []byte(u.spell(content))))
			u.addRoute(file.path, secrets.Mask(file.when), "")
		}
	}
	for _, source := range m.sources {
		// A file that the text names with no path is not respelled.
		if r := m.records[source]; !r.IsFlat {
			u.own += u.spell(fmt.Sprintf("\nThe files of %s are in %s/.\n", text.Line(r.Name), r.Folder))
		}
	}
	if u.Own != "" && u.own == "" {
		c.Tree = c.Tree.With(gitstore.File{Path: u.ownFile()})
		u.dropRoute(u.Own)
		u.Own, u.own = "", u.notes
	}
	return nil
}

func (m *merging) addRecords(u *umbrella) {
	for i, source := range m.sources {
		r := m.records[source]
		for _, file := range r.Files {
			if m.before.File(u.dir+"/"+file).Exists() && !u.uses(file) {
				u.Shared = append(u.Shared, file)
			}
		}
		if m.assembly != nil {
			r.Superseded = m.assembly.droppedFrom(source)
		}
		if m.assembly != nil && i == 0 {
			r.Superseded = append(r.Superseded, m.assembly.droppedFrom(m.in.Into)...)
		}
		u.Sources = append(u.Sources, r)
	}
	slices.Sort(u.Shared)
}

// uses reports whether a source, or the umbrella itself, has a file that sources may share.
func (u *umbrella) uses(file string) bool {
	for _, r := range u.Sources {
		for _, own := range r.Files {
			if own == file {
				return true
			}
		}
	}
	return slices.Contains(u.Shared, file)
}

func (a *assembly) droppedFrom(skill string) (list []dropped) {
	for _, block := range a.Blocks {
		if s, ok := a.superseded[block.Number]; ok && block.Skill == skill {
			list = append(list, dropped{
				digest(block.words), digest(a.block(s.By).words),
				secrets.Excerpt(s.Reason, maxWhen),
			})
		}
	}
	return list
}

func digest(words string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(words)))[:16] }

// moveOwnText puts the umbrella's own text behind the router, as its first line.
func (m *merging) moveOwnText(u *umbrella, isNarrow bool) {
	for u.Own == "" || m.placer.isTaken(u.Own) {
		u.Own = referenceFile(m.placer.takeName(u.dir))
	}
	label := ""
	if isNarrow {
		label = m.where[u.dir].label(m.shown)
	}
	others := u.routes
	u.routes = nil
	u.addRoute(u.Own, m.in.routeOf(m.before, u.dir), label)
	u.routes = append(u.routes, others...)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.ContainsFunc(list, func(have string) bool { return strings.EqualFold(have, item) }) {
			list = append(list, item)
		}
	}
	return list
}
