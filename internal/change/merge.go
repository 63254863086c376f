package change

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/skillmd"
)

// MaxSources is the most skills that an umbrella holds without a person's look. The largest in real libraries has 14.
const MaxSources = 15

// CountSources counts the skills that were merged into an umbrella, in any run.
func CountSources(tree gitstore.Tree, umbrella string) int { return len(Sources(tree, umbrella)) }

// UmbrellaPath returns the path for a new umbrella. A bare name goes in the category that most of its sources are in.
func UmbrellaPath(name string, sources []string) (string, error) {
	folder := path.Base(name)
	isSlug := strings.Trim(folder, "abcdefghijklmnopqrstuvwxyz0123456789._-") == "" &&
		strings.TrimLeft(folder, "._-") == folder
	if !gitstore.ValidPath(name) || !isSlug || len(folder) > 64 {
		return "", hint.Errorf("use up to 64 lower-case letters, digits and hyphens", "%q cannot name a skill", name)
	}
	if strings.Contains(name, "/") {
		return name, nil
	}
	votes, best := map[string]int{}, "."
	for _, source := range sources {
		category := path.Dir(source)
		for slices.Contains(sources, category) {
			category = path.Dir(category)
		}
		votes[category]++
		if votes[category] > votes[best] {
			best = category
		}
	}
	return path.Join(best, name), nil
}

// merging is one merge, while it is being built.
type merging struct {
	*Builder
	in      Intent
	before  gitstore.Tree
	sources []string
	// members are the sources, and the umbrella if it exists.
	members []string
	records map[string]record
	placer  *placer
	writer  *rewriter
	// assembly is nil if the sources are copied whole.
	assembly *assembly
	// where gives the platforms of each member, and shown those of the umbrella.
	where map[string]platforms
	shown platforms
}

func (b *Builder) merge(c *Change, in Intent) error {
	m := &merging{Builder: b, in: in, before: c.Tree, sources: in.sources(), where: map[string]platforms{}}
	m.members = m.sources
	if HasSkill(m.before, in.Into) {
		m.members = append(slices.Clone(m.sources), in.Into)
	}
	if err := m.checkMergeable(); err != nil {
		return err
	}
	for _, skill := range m.members {
		m.where[skill] = platformsOf(m.before, skill)
	}
	m.shown = unite(slices.Collect(maps.Values(m.where))...)
	c.Skills, c.Into, c.Subject = m.sources, in.Into, Subject(Merge, m.sources, in.Into)
	c.Summary = &Summary{Kind: in.kind()}
	if err := m.readPlan(c.Summary); err != nil {
		return err
	}
	if err := m.moveFiles(c); err != nil {
		return err
	}
	if err := m.writeUmbrella(c); err != nil {
		return err
	}
	var fields []skillmd.Field
	for _, copied := range c.Copies {
		fields = append(fields, besidePlatforms(fieldsOfCopy(m.before, c.Tree, copied))...)
	}
	var err error
	if c.Tree, err = carryFields(c.Tree, in.Into, fields); err != nil {
		return err
	}
	if c.Tree, err = addEvals(c.Tree, m.before, in); err != nil {
		return err
	}
	m.summarize(c)
	return checkEncodings(m.before, c)
}

// readPlan checks the plan and the conflicts against the texts as they are now.
func (m *merging) readPlan(s *Summary) error {
	if !m.in.isAssembled() && len(m.in.Conflicts) == 0 {
		return nil
	}
	outline, err := currentOutline(m.before, m.in)
	if err != nil {
		return err
	}
	for _, conflict := range m.in.Conflicts {
		// The quotes that a person sees come from the texts, whatever the intent says.
		for i, side := range conflict.Sides {
			block := outline.block(side.Block)
			conflict.Sides[i].Skill, conflict.Sides[i].Quote = block.Skill, strings.TrimSpace(block.Standalone())
		}
		s.Conflicts = append(s.Conflicts, conflict)
	}
	if m.in.isAssembled() {
		m.assembly, err = assemble(outline, m.in)
	}
	return err
}

// moveFiles archives the sources, copies their files, and makes the other skills follow.
func (m *merging) moveFiles(c *Change) error {
	apart := map[string]bool{}
	copies, clashing := m.copyFiles(apart)
	for clashing != "" && !apart[clashing] {
		apart[clashing] = true
		copies, clashing = m.copyFiles(apart)
	}
	for _, source := range m.sources {
		c.Copies = append(c.Copies, Move{source, m.in.Into + "/" + m.records[source].Folder})
	}
	edits, err := m.redirectOthers(m.writer.relocation, m.in.Into, true)
	if err != nil {
		return err
	}
	if err := m.archive(c, m.sources); err != nil {
		return err
	}
	c.Tree = c.Tree.With(edits...)
	c.Tree = c.Tree.With(m.editLoads(c.Tree, slices.Collect(maps.Keys(m.writer.byName)), m.in.Into,
		m.writer.renameLoads)...)
	if blocked := obstacle(c.Tree, copies); blocked != "" {
		return hint.Errorf("choose another umbrella", "%s is in the way of the merged files", blocked)
	}
	c.Tree = c.Tree.With(copies...)
	c.Tree = c.Tree.With(m.renameRelated(m.before, c.Tree, m.sources, m.in.Into)...)
	return nil
}

// copyFiles places every source, and returns the copies. Files that were identical may differ once their paths are
// respelled: it then names the source that must stay apart.
func (m *merging) copyFiles(apart map[string]bool) (copies []gitstore.File, clashing string) {
	m.placeSources(apart)
	written := map[string]gitstore.File{}
	rewritten := func(file gitstore.File, skill string) gitstore.File {
		return m.writer.carryWith(file, func(content string) string {
			return m.writer.rewrite(content, file.Path, skill)
		})
	}
	for _, source := range m.sources {
		r := m.records[source]
		for _, file := range OwnFiles(m.before, source) {
			copied := rewritten(file, source)
			if file.Path == source+"/"+skillmd.FileName {
				copied = r.cutFrontmatter(m.before.Store(), copied)
				m.records[source] = r
			}
			there := written[copied.Path]
			if own := m.before.File(copied.Path); own.Exists() {
				there = rewritten(own, m.in.Into)
			}
			switch {
			case !copied.Exists():
			case !there.Exists():
				written[copied.Path], copies = copied, append(copies, copied)
			case !there.Same(copied):
				clashing = cmp.Or(clashing, source)
			}
		}
	}
	return copies, clashing
}

func (m *merging) placeSources(apart map[string]bool) {
	var parts []string
	if m.assembly != nil {
		for _, file := range m.assembly.files {
			if file.path != skillmd.FileName && len(file.blocks) > 0 {
				parts = append(parts, file.path)
			}
		}
	}
	m.placer, m.records = m.newPlacer(m.before, m.in.Into, m.sources, parts), map[string]record{}
	names := m.index.oddNames(m.before)
	for _, source := range m.sources {
		r := m.placer.place(source, m.assembly != nil, apart[source])
		if r.IsFused {
			r.File, r.Parts = m.assembly.filesOf(source)[0], parts
		}
		r.HasNamesake = slices.ContainsFunc(slices.Concat(m.index.byName[r.Name], m.index.byName[path.Base(source)]),
			func(other string) bool {
				return other != m.in.Into && !slices.Contains(m.sources, other) && Owner(m.before, other) == other
			}) || r.Name == Name(m.before, m.in.Into)
		m.records[source] = r
	}
	m.writer = newRewriter(relocation{tree: m.before, library: m.Library, names: names}, m.in.Into, m.sources,
		m.records)
}

// cutFrontmatter moves the frontmatter of a source's text into its record, so that no task pays for it, unless it
// instructs the agent. It returns what is left to copy, which is nothing if the source is fused.
func (r *record) cutFrontmatter(store *gitstore.Store, file gitstore.File) gitstore.File {
	data := store.Blob(file.ID)
	front, body := skillmd.Cut(data)
	switch {
	case r.IsFused:
		r.Front, file.ID = front, gitstore.ID{}
	case !r.isInFolder() && skillmd.Instructions(data) == "":
		r.Front, file.ID = front, store.PutBlob([]byte(body))
	}
	return file
}

func (m *merging) summarize(c *Change) {
	s := c.Summary
	if m.assembly != nil {
		m.assembly.summarize(s)
	}
	s.Frontmatter = changedKeys(m.before, c.Tree, m.in.Into, m.sources)
	for _, skill := range m.members {
		files := []string{cmp.Or(m.records[skill].File, skillmd.FileName)}
		if m.assembly != nil {
			files = m.assembly.filesOf(skill)
		} else {
			_, content := textOf(m.before, skill, skill == m.in.Into)
			s.Kept += len(skillmd.Blocks(content))
		}
		s.Costs = append(s.Costs, costOf(m.before, c.Tree, skill, m.in.Into, files))
		s.Widens = s.Widens || !m.where[skill].covers(m.shown)
	}
	c.Details = listRewrites(m.before, c)
	for _, dropped := range s.Superseded {
		c.Details = appendNew(c.Details, fmt.Sprintf("superseded in %s: %s", dropped.Skill, dropped.Reason))
	}
	c.Extra = slices.Clone(c.Extra)
	if s.Kind != Route {
		c.Extra = append(c.Extra, Trailer{"Kind", string(s.Kind)})
	}
	for _, conflict := range s.Conflicts {
		c.Extra = append(c.Extra, Trailer{conflictTrailer, secrets.Excerpt(conflict.Topic, maxWhen)})
	}
}
