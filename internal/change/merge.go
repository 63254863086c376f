package change

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// MergedFile is the name of a source's SKILL.md in its umbrella, where no agent must load it as a skill.
const MergedFile = "SKILL.merged.md"

// MaxSources is the most skills that an umbrella holds without a person's look. The largest in real libraries has 14.
const MaxSources = 15

// CountSources counts the skills that were merged into an umbrella, in any run.
func CountSources(tree gitstore.Tree, umbrella string) (count int) {
	for file := range tree.Files(umbrella+"/references", nil) {
		if path.Base(file.Path) == MergedFile {
			count++
		}
	}
	return count
}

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

func (b *Builder) merge(c *Change, in Intent) error {
	var sources []string
	for _, source := range in.Skills {
		if source != in.Into && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if err := b.checkMergeable(c.Tree, sources, in.Into); err != nil {
		return err
	}
	before := c.Tree
	c.Skills, c.Into = sources, in.Into
	c.Subject = Subject(Merge, sources, in.Into)
	c.Copies = b.planCopies(before, sources, in.Into)

	plan := relocation{tree: before, library: b.Library, names: b.index.oddNames(before), renamed: map[string]string{}}
	for _, copied := range c.Copies {
		plan.add(copied, CopyNames(before, copied), in.Into)
	}
	edits, err := b.redirectOthers(plan, in.Into, true)
	if err != nil {
		return err
	}
	for _, copied := range c.Copies {
		for _, file := range OwnFiles(before, copied.From) {
			edits = append(edits, plan.carry(file, copied.From))
		}
	}
	if err := b.archive(c, sources); err != nil {
		return err
	}
	c.Tree = c.Tree.With(edits...)
	c.Tree = c.Tree.With(b.renameRelated(before, c.Tree, sources, in.Into)...)
	umbrella, err := writeUmbrella(c.Tree, before, in, c.Copies)
	if err != nil {
		return err
	}
	c.Tree = c.Tree.With(umbrella)
	if Owner(c.Tree, in.Into) != in.Into {
		return hint.Errorf("choose another name", "agents would not find a skill at %s", in.Into)
	}
	var fields []skillmd.Field
	for _, copied := range c.Copies {
		fields = append(fields, fieldsOfCopy(before, c.Tree, copied)...)
	}
	if c.Tree, err = carryFields(c.Tree, in.Into, fields); err != nil {
		return err
	}
	c.Details = listRewrites(before, c)
	return checkEncodings(before, c)
}

func (b *Builder) checkMergeable(tree gitstore.Tree, sources []string, into string) error {
	isNew := !HasSkill(tree, into)
	switch {
	case !gitstore.ValidPath(into) || layout.IsArchived(into):
		return fmt.Errorf("%q cannot be an umbrella", into)
	case len(sources) == 0:
		return hint.Errorf("name the skills to merge into it", "nothing to merge into %s", into)
	case isNew && exists(tree, into):
		return hint.Errorf("choose another name", "%s exists and is not a skill", into)
	}
	if blocked := obstacle(tree, []gitstore.File{{Path: into + "/references/" + MergedFile}}); blocked != "" {
		return hint.Errorf("choose another umbrella", "%s is a file or a link where the merge needs a folder", blocked)
	}
	members := sources
	if !isNew {
		members = append(slices.Clone(sources), into)
	}
	for _, skill := range members {
		if err := requireLive(tree, skill); err != nil {
			return err
		}
		if first, own := Gates(tree, members[0], b.Disabled), Gates(tree, skill, b.Disabled); own != first {
			return hint.Errorf("merge only skills that are loaded under the same conditions",
				"%s (%s) and %s (%s) have different gates", members[0], text.Line(first), skill, text.Line(own))
		}
	}
	for _, source := range sources {
		if err := b.checkGatesCanMove(tree, source); err != nil {
			return err
		}
	}
	if off := b.Disabled[Name(tree, sources[0])]; isNew && len(off) > 0 {
		return hint.Errorf("merge them into one of themselves",
			"%s is disabled, and a new umbrella would not be", sources[0])
	}
	return nil
}

func (b *Builder) planCopies(tree gitstore.Tree, sources []string, into string) []Move {
	var copies []Move
	taken := map[string]bool{}
	_, present := tree.Dir(into + "/references").Children()
	for _, name := range present {
		taken[strings.ToLower(name)] = true
	}
	for _, source := range sources {
		isTaken := func(name string) bool {
			copied := Move{source, into + "/references/" + name}
			return taken[strings.ToLower(name)] || exists(tree, copied.To) || b.Collides != nil && b.Collides(copied)
		}
		// Paths that are respelled to lead here must work without quotes.
		plain := mention.PlainName(path.Base(source))
		name := plain
		for n := 2; isTaken(name); n++ {
			name = fmt.Sprintf("%s-%d", plain, n)
		}
		taken[strings.ToLower(name)] = true
		copies = append(copies, Move{source, into + "/references/" + name})
	}
	return copies
}

// CopyNames maps each own file of a source to its path in the umbrella.
func CopyNames(tree gitstore.Tree, copied Move) map[string]string {
	names := map[string]string{}
	for _, file := range OwnFiles(tree, copied.From) {
		name := file.Path
		if path.Base(name) == skillmd.FileName {
			name = path.Join(path.Dir(file.Path), MergedFile)
			for n := 2; exists(tree, name); n++ {
				name = path.Join(path.Dir(file.Path), fmt.Sprintf("SKILL.merged-%d.md", n))
			}
		}
		names[file.Path] = layout.Rebase(name, copied.From, copied.To)
	}
	return names
}
