package change

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// maxOutlined is the longest text that is split into blocks, in bytes.
const maxOutlined = 400 << 10

// Outline is the text of a merge's skills, in numbered blocks. The umbrella's own text comes first.
type Outline struct {
	Blocks []Block
	// Basis identifies the texts. It stays the same when another merge respells a path or a name in them.
	Basis string

	tree gitstore.Tree
}

// Block is one block of an outline.
type Block struct {
	// Number counts from 1.
	Number int
	Skill  string
	skillmd.Block
	// Repeats is the number of the first block with the same words, or 0 if this is the first.
	Repeats int

	words string
	// isTrivial is set on a block that may go unasked: it has no words, or is a title that only says the skill's name.
	isTrivial bool
}

// NewOutline numbers the blocks of an intent's skills.
func NewOutline(tree gitstore.Tree, in Intent) (Outline, error) {
	return outlineWith(tree, in.Into, in.sources(), func(content, _, _ string) string { return content })
}

// outlineWith passes each text through respell, with the file and the skill that it is in.
func outlineWith(
	tree gitstore.Tree, into string, sources []string, respell func(content, file, skill string) string,
) (Outline, error) {
	o, basis, firsts := Outline{tree: tree}, sha256.New(), map[string]int{}
	if HasSkill(tree, into) {
		sources = append([]string{into}, sources...)
	}
	for _, skill := range sources {
		if err := requireLive(tree, skill); err != nil {
			return o, err
		}
		file, content := textOf(tree, skill, skill == into)
		if len(content) > maxOutlined {
			return o, hint.Errorf("route it instead", "%s is over %d KiB, too long to split into blocks", file,
				maxOutlined>>10)
		}
		fmt.Fprintf(basis, "%q %q\n", skill, withoutPlaces(tree, content, file, skill))
		name := lettersOf(Name(tree, skill))
		for _, found := range skillmd.Blocks(respell(content, file, skill)) {
			if strings.TrimSpace(found.Text) == "" {
				continue
			}
			block := Block{Number: len(o.Blocks) + 1, Skill: skill, Block: found, words: found.Words()}
			isTitle := strings.HasPrefix(found.Standalone(), "# ") && lettersOf(block.words) == name
			block.Repeats, block.isTrivial = firsts[block.words], block.words == "" || isTitle
			if block.Repeats == 0 {
				firsts[block.words] = block.Number
			}
			o.Blocks = append(o.Blocks, block)
		}
		fmt.Fprintln(basis, len(o.Blocks))
	}
	o.Basis = fmt.Sprintf("%x", basis.Sum(nil)[:12])
	return o, nil
}

// textOf returns the text that a merge must account for, and its file. That of an umbrella leaves out the router.
// That of a source starts with the instructions in its frontmatter, which would otherwise reach no agent.
func textOf(tree gitstore.Tree, skill string, isUmbrella bool) (file, content string) {
	file = skill + "/" + skillmd.FileName
	if isUmbrella {
		u, _ := openUmbrella(tree, skill) // A damaged manifest stops the merge itself.
		return u.ownFile(), text.Decode([]byte(u.own))
	}
	content = Doc(tree, skill).Body
	if notes := skillmd.Instructions(tree.Read(file)); notes != "" {
		content = "````yaml\n" + notes + "````\n\n" + content
	}
	return file, content
}

// withoutPlaces drops from a text what other merges may rewrite.
func withoutPlaces(tree gitstore.Tree, content, file, skill string) string {
	var out strings.Builder
	done := 0
	for _, m := range mention.Find(content, placeIn(tree, "", file, skill)) {
		out.WriteString(content[done:m.Start])
		done = m.End
	}
	return mention.RenameLoads(out.String()+content[done:], func(mention.Load, bool) mention.Load { return anySkill })
}

// anySkill stands for a name that does not count in a comparison.
var anySkill = mention.Load{Name: "\x00"}

func lettersOf(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// currentOutline returns the outline that an intent's numbers refer to.
func currentOutline(tree gitstore.Tree, in Intent) (Outline, error) {
	o, err := NewOutline(tree, in)
	if err != nil {
		return o, err
	}
	if (in.Plan != nil || len(in.Conflicts) > 0) && in.Basis != o.Basis {
		return o, hint.Errorf("read them again, and make a new plan",
			"the text of %s has changed since its blocks were numbered", text.List(in.Subjects(), 3))
	}
	for _, conflict := range in.Conflicts {
		if _, err := o.Conflict(conflict.Topic, conflict.Sides[0].Block, conflict.Sides[1].Block); err != nil {
			return o, err
		}
	}
	return o, nil
}

func (o Outline) has(number int) bool { return number >= 1 && number <= len(o.Blocks) }

func (o Outline) block(number int) Block { return o.Blocks[number-1] }

// Conflict quotes two blocks that contradict each other.
func (o Outline) Conflict(topic string, a, b int) (Conflict, error) {
	conflict := Conflict{Topic: text.Cut(text.Line(topic), maxWhen)}
	switch {
	case conflict.Topic == "":
		return conflict, fmt.Errorf("the conflict of blocks %d and %d needs a topic: say what they disagree on", a, b)
	case !o.has(a) || !o.has(b):
		return conflict, fmt.Errorf("the conflict %q must name two blocks from 1 to %d", conflict.Topic, len(o.Blocks))
	case o.block(a).words == o.block(b).words:
		return conflict, fmt.Errorf("blocks %d and %d say the same, so they are no conflict", a, b)
	}
	for i, block := range []Block{o.block(a), o.block(b)} {
		conflict.Sides[i] = Side{Block: block.Number, Skill: block.Skill, Quote: strings.TrimSpace(block.Standalone())}
	}
	return conflict, nil
}

// String lists the blocks for a model. A long repeat is given by the number of its first.
func (o Outline) String() string {
	var out strings.Builder
	for i, block := range o.Blocks {
		if i == 0 || block.Skill != o.Blocks[i-1].Skill {
			fmt.Fprintf(&out, "=== %s ===\n", path.Clean(block.Skill))
		}
		switch {
		case block.Repeats == 0 || block.isTrivial:
			fmt.Fprintf(&out, "[%d] %s", block.Number, block.Standalone())
		case block.Kind == skillmd.Heading:
			fmt.Fprintf(&out, "[%d] = %d %s", block.Number, block.Repeats, block.Standalone())
		default:
			fmt.Fprintf(&out, "[%d] = %d\n", block.Number, block.Repeats)
		}
	}
	return out.String()
}
