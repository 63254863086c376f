package change

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/change/mention"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// The limits on what a plan writes itself, in characters. All of it may be a quarter of the sources, if that is more.
const (
	maxHeading = 120
	maxJoining = 400
	maxAdded   = 1500
	maxFaults  = 12
)

// assembly is a plan in which every block of its outline is accounted for.
type assembly struct {
	Outline
	files []assembledFile
	// filesWith gives the files that have a block, by its words.
	filesWith map[string][]string
	placed    map[int]bool
	// superseded has the blocks whose words are in no file.
	superseded map[int]Supersession
	added      []string
	faults     []error
}

type assembledFile struct {
	// path starts from the umbrella. SKILL.md stands for its own text, wherever that is.
	path, when string
	// blocks have the number 0 where the plan wrote them.
	blocks []Block
}

// assemble reports every fault of a plan at once, each with what to do about it.
func assemble(o Outline, in Intent) (*assembly, error) {
	a := &assembly{
		Outline: o, filesWith: map[string][]string{}, placed: map[int]bool{},
		superseded: map[int]Supersession{},
	}
	plan := o.planOf(in)
	if len(plan.Files) == 0 && in.kind() == Fuse {
		return nil, errors.New(`a fuse needs a plan with "files", whose parts list the blocks in their new order`)
	}
	for _, dropped := range plan.Superseded {
		for _, number := range a.numbers(dropped.Blocks) {
			a.superseded[number] = dropped
		}
	}
	taken := newNamer(o.tree, in.Into)
	for _, file := range plan.Files {
		a.addFile(file, taken)
	}
	if len(a.faults) == 0 {
		a.accountForTheRest()
		a.checkAdded()
	}
	for _, conflict := range in.Conflicts {
		for _, side := range conflict.Sides {
			if len(a.faults) == 0 && !a.keeps(side.Block) {
				a.fault("block %d is a side of the conflict %q: keep both sides, and a person will pick one",
					side.Block, conflict.Topic)
			}
		}
	}
	return a, errors.Join(a.faults...)
}

func (a *assembly) fault(format string, args ...any) {
	err := fmt.Errorf(format, args...)
	isNew := !slices.ContainsFunc(a.faults, func(other error) bool { return other.Error() == err.Error() })
	if isNew && len(a.faults) < maxFaults {
		a.faults = append(a.faults, err)
	}
}

func (a *assembly) numbers(list string) []int {
	numbers, err := parseBlocks(list, len(a.Blocks))
	if err != nil {
		a.fault("%w", err)
	}
	return numbers
}

func (a *assembly) keeps(number int) bool {
	return a.has(number) && a.block(number).words != "" && len(a.filesWith[a.block(number).words]) > 0
}

func (a *assembly) addFile(planned PlanFile, taken namer) {
	file := assembledFile{path: skillmd.FileName, when: text.Line(planned.When)}
	name := strings.TrimSuffix(strings.TrimPrefix(planned.Name, "references/"), ".md")
	if name != "" && name != "SKILL" {
		file.path = referenceFile(name)
		switch {
		case mention.PlainName(name) != name || strings.ContainsAny(name, `/\${}~%`) || name[0] == '.' ||
			len(name) > 64:
			a.fault("%q cannot name a file: use up to 64 letters, digits and hyphens", text.Cut(name, 70))
		case taken.take(name) != name:
			a.fault("the name %q is taken under references/: choose another", name)
		case file.when == "" || utf8.RuneCountInString(file.when) > maxWhen:
			a.fault(`%s needs a "when" of up to %d characters, which says what tasks need it`, file.path, maxWhen)
		}
	} else if slices.ContainsFunc(a.files, func(other assembledFile) bool { return other.path == file.path }) {
		a.fault("two files have no name: only one can be SKILL.md")
	}
	var twice []int
	isHere := map[int]bool{}
	for _, part := range planned.Parts {
		file.blocks = append(file.blocks, a.written(part)...)
		for _, number := range a.numbers(part.Blocks) {
			if _, isDropped := a.superseded[number]; isDropped {
				continue
			}
			if isHere[number] {
				twice = append(twice, number)
				continue
			}
			block := a.block(number)
			isHere[number], a.placed[number] = true, true
			file.blocks, a.filesWith[block.words] = append(file.blocks, block), append(a.filesWith[block.words],
				file.path)
		}
	}
	if len(twice) > 0 {
		a.fault("%s has these blocks twice: %s. List each once", file.path, text.Cut(spellBlocks(twice), 200))
	}
	if len(isHere) == 0 && file.path != skillmd.FileName && len(a.superseded) == 0 {
		a.fault("%s has no blocks: give it some, or leave it out", file.path)
	}
	a.files = append(a.files, file)
}

// written returns a part's heading and joining text.
func (a *assembly) written(part Part) (blocks []Block) {
	heading := text.Line(part.Heading)
	if heading != "" && !strings.HasPrefix(heading, "#") {
		heading = "## " + heading
	}
	joining := strings.TrimSpace(text.Safe(text.Decode([]byte(part.Text))))
	if utf8.RuneCountInString(heading) > maxHeading || utf8.RuneCountInString(joining) > maxJoining {
		a.fault("%q is too long: a heading has up to %d characters and joining text %d. "+
			"Place blocks, and do not retell them",
			text.Cut(text.Line(heading+" "+joining), 40), maxHeading, maxJoining)
		return nil
	}
	for _, written := range []string{heading, joining} {
		for _, block := range skillmd.Blocks(written) {
			if block.Kind == skillmd.Code || block.Kind == skillmd.Table ||
				strings.HasPrefix(block.Standalone(), "<") ||
				strings.Contains(written, routerIntro) {
				a.fault("%q is not joining text: code, tables, HTML and routers come only from blocks",
					text.Cut(text.Line(written), 40))
			}
			blocks, a.added = append(blocks, Block{Block: block}), append(a.added, strings.TrimSpace(block.Text))
		}
	}
	return blocks
}

// checkAdded keeps the plan's own words to joining: they may bring no command or address that the sources lack.
func (a *assembly) checkAdded() {
	var known strings.Builder
	for _, block := range a.Blocks {
		known.WriteString(block.Text)
	}
	limit := max(maxAdded, utf8.RuneCountInString(known.String())/4)
	if length := utf8.RuneCountInString(strings.Join(a.added, "")); length > limit {
		a.fault("headings and joining text have %d characters: cut them to %d", length, limit)
	}
	for _, file := range a.files {
		known.WriteString("\n" + file.path)
	}
	for _, added := range a.added {
		for _, fact := range factsIn(skillmd.Block{Text: added}) {
			if (fact.Kind == "command" || fact.Kind == "url") && !strings.Contains(known.String(), fact.Text) {
				a.fault("the joining text has %q, which is in no block: leave it out", fact.Text)
			}
		}
	}
}

// accountForTheRest finds what became of each block that is not placed.
func (a *assembly) accountForTheRest() {
	declared := a.superseded
	byWords := map[string]Supersession{}
	for _, block := range a.Blocks {
		if dropped, ok := declared[block.Number]; ok {
			byWords[block.words] = dropped
		}
	}
	a.superseded = map[int]Supersession{}
	var missing []int
	for _, block := range a.Blocks {
		dropped, isDropped := declared[block.Number]
		if !isDropped {
			dropped, isDropped = byWords[block.words]
		}
		switch {
		case block.isTrivial || a.keeps(block.Number):
		case !isDropped:
			missing = append(missing, block.Number)
		case !a.keeps(dropped.By):
			a.fault(`blocks %s are superseded by %d, which is not kept: "by" must name a block that is placed`,
				dropped.Blocks, dropped.By)
		case text.Line(dropped.Reason) == "":
			a.fault(`blocks %s are superseded with no "reason": say why block %d replaces them`, dropped.Blocks,
				dropped.By)
		default:
			a.superseded[block.Number] = dropped
		}
	}
	if len(missing) > 0 {
		a.fault("these blocks are not placed, and no placed block has the same words and paths: %s. "+
			"Place each, or supersede it with a reason and the block that replaces it", spellBlocks(missing))
	}
}

// filesOf lists the files that hold a skill's blocks, the one with most of its text first.
func (a *assembly) filesOf(skill string) []string {
	var files []string
	size := map[string]int{}
	for _, block := range a.Blocks {
		if dropped, ok := a.superseded[block.Number]; ok {
			block.words = a.block(dropped.By).words
		}
		holders := a.filesWith[block.words]
		if block.Skill != skill || block.isTrivial || len(holders) == 0 {
			continue
		}
		// A repeat may be in several files, and one that the task reads anyway will do.
		at := max(slices.IndexFunc(holders, func(file string) bool { return size[file] > 0 }), 0)
		files, size[holders[at]] = appendNew(files, holders[at]), size[holders[at]]+len(block.words)
	}
	slices.SortStableFunc(files, func(a, b string) int { return size[b] - size[a] })
	if len(files) == 0 {
		return []string{skillmd.FileName}
	}
	return files
}

// render spells a file, and labels the blocks that apply on fewer platforms than the umbrella is shown on.
func (a *assembly) render(file assembledFile, where map[string]platforms, shown platforms) (string, error) {
	applies := map[string][]platforms{}
	for _, block := range a.Blocks {
		applies[block.words] = append(applies[block.words], where[block.Skill])
	}
	var out strings.Builder
	var previous Block
	current := ""
	for _, block := range file.blocks {
		label := unite(applies[block.words]...).label(shown)
		switch {
		case block.Kind == skillmd.Rule && out.Len() == 0:
			continue // It would read as frontmatter.
		case block.Kind == skillmd.Heading:
			current = ""
		case block.Number > 0 && block.words != "" && label != current:
			out.WriteString("\n**On " + cmp.Or(label, "every platform") + ":**\n")
			current, previous = label, Block{}
		}
		isTight := block.Kind == skillmd.ListItem && previous.Kind == skillmd.ListItem &&
			!strings.HasSuffix(previous.Text, "\n\n")
		if !isTight {
			out.WriteString("\n")
		}
		out.WriteString(block.Standalone())
		previous = block
	}
	found := wordsIn(out.String())
	for _, block := range file.blocks {
		if block.words != "" && !found[block.words] {
			return "", fmt.Errorf("in %s, block %d runs into the text before or after it: "+
				"put a heading between them, or put a block that is not closed last", file.path, block.Number)
		}
	}
	return strings.TrimPrefix(out.String(), "\n"), nil
}

func wordsIn(texts ...string) map[string]bool {
	found := map[string]bool{}
	for _, content := range texts {
		for _, block := range skillmd.Blocks(content) {
			found[block.Words()] = true
		}
	}
	return found
}

// summarize fills in what became of the blocks.
func (a *assembly) summarize(s *Summary) {
	s.Kept, s.Added = len(a.placed), a.added
	s.Repeated = len(a.Blocks) - len(a.placed) - len(a.superseded)
	for _, block := range a.Blocks {
		if dropped, ok := a.superseded[block.Number]; ok {
			s.Superseded = append(s.Superseded, replaced(block, a.block(dropped.By), text.Line(dropped.Reason)))
		}
	}
}
