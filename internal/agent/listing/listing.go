// Package listing predicts the index that an agent shows its model: which skills it finds, what it says of each, and
// what that costs.
//
// The rules are those of the versions that the Makefile pins, and e2e/listing compares them with the real agents.
// The predictions read no files: [Scan] and [ReadOptions] do.
package listing

import (
	"slices"
	"time"
	"unicode/utf8"
)

// Library is a folder that an agent is pointed at.
type Library struct {
	// Dir is its absolute path, which Gemini CLI repeats in each entry.
	Dir string
	// Skills are sorted by path.
	Skills []*Skill
	// Categories has the description from each folder's DESCRIPTION.md, by path. Only Hermes shows them.
	Categories map[string]string
}

// Options are the agent's settings. The zero value is a new installation on this machine.
type Options struct {
	// Window is the size of the model's context in tokens, of which Claude Code and Codex give the index a share.
	Window int
	// Budget replaces that share, in tokens.
	Budget int
	// Disabled names the skills that the agent's settings turn off.
	Disabled []string

	// Uses is Claude Code's skillUsage, by folder name, and Now is when it is weighed.
	Uses map[string]Use
	Now  time.Time
	// Descriptions is set if Codex's feature omit_skill_descriptions is off.
	Descriptions bool
	// Tools and Toolsets are what Hermes's gates test.
	Tools, Toolsets []string
}

// Use says how often a skill was called, and when last.
type Use struct {
	Count int
	Last  time.Time
}

// Index is what an agent sends on every turn.
type Index struct {
	// Listed counts the library's skills that are named, and Described those with all or part of a description.
	Listed, Described int
	// Size is the characters that the library takes in the list.
	Size int
	// Tokens includes the agent's built-in skills. It is the agent's own estimate where there is a budget.
	Tokens int
	// Wanted is what Tokens would be with no budget.
	Wanted int
	// Budget is in tokens, and 0 for an agent that has none.
	Budget int
	// Entries has one for each of the library's skills, listed or not, in the same order.
	Entries []Entry
}

// OverBudget reports whether the budget costs the index any names or descriptions.
func (x Index) OverBudget() bool { return x.Budget > 0 && x.Wanted > x.Budget }

// Entry is what an agent makes of one skill.
type Entry struct {
	Path string
	// Name and Description are what the model reads.
	Name, Description string
	// Text is the entry as it is sent, with its line end, or "" if the skill is not listed.
	Text string
	// Heading is the line of its category, for an agent that has them.
	Heading string
	// Tokens and Wanted are the skill's share of the index's.
	Tokens, Wanted int
	// Unlisted says why the skill is not listed, and Cut why its description is not as written.
	Unlisted, Cut *Reason
}

// Reason completes "the agent does not list it, because" or "its description is cut, because".
type Reason struct {
	Kind Kind
	Text string
	// Fix is the next step, for a [Fault].
	Fix string
}

// Kind sorts reasons by what can be done about them.
type Kind int

// The kinds of reason.
const (
	// Fault is a mistake in the skill's file or place.
	Fault Kind = iota
	// Choice is a gate, a setting, or a second link to a skill that is listed.
	Choice
	// Length is the agent's limit on one description.
	Length
	// Crowding is the budget: the skill would fit in a smaller library.
	Crowding
)

func fault(text, fix string) *Reason { return &Reason{Kind: Fault, Text: text, Fix: fix} }

func choice(text string) *Reason { return &Reason{Kind: Choice, Text: text} }

// The reasons that several agents share.
var (
	wrongCase     = fault("its file is not spelled SKILL.md", "rename the file")
	nested        = fault("it is not directly in the skills folder", "link or move it to the top")
	dotted        = fault("a folder on its path starts with a dot", "rename that folder")
	notUTF8       = fault("its file is not UTF-8", "save it as UTF-8")
	noFrontmatter = fault("its file does not start with frontmatter between two --- lines", "add or repair them")
	invalidYAML   = fault("its frontmatter is not valid YAML", "repair it, and quote the description")
	noDescription = fault("its frontmatter has no text under description", "add a description")
	commented     = fault(`an unquoted " #" starts a comment`, "put the description in quotes")
	sameName      = fault("another skill has its name", "rename one of them")
	sameFile      = choice("it is another link to a skill that is listed")
	disabled      = choice("the agent's settings disable it")
	overBudget    = &Reason{Kind: Crowding, Text: "the index is over its budget"}
)

// readAll has an agent read each skill that is spelled right, and returns the entries that are left to list.
func readAll(lib Library, opt Options, read func(*Skill) Entry) (x Index, found []*Entry) {
	x.Entries = make([]Entry, len(lib.Skills))
	found = make([]*Entry, 0, len(lib.Skills))
	for i, skill := range lib.Skills {
		e := Entry{Unlisted: wrongCase}
		if !skill.WrongCase {
			skill.parse()
			e = read(skill)
		}
		if e.Unlisted == nil && slices.Contains(opt.Disabled, e.Name) {
			e = Entry{Unlisted: disabled}
		}
		e.Path = skill.Path
		x.Entries[i] = e
		if e.Unlisted == nil {
			found = append(found, &x.Entries[i])
		}
	}
	return x, found
}

// count sets the totals that are the same sums for every agent.
func (x *Index) count() {
	for i := range x.Entries {
		e := &x.Entries[i]
		if e.Unlisted != nil {
			e.Description, e.Cut = "", nil
			continue
		}
		x.Listed++
		x.Size += utf8.RuneCountInString(e.Text)
		if e.Description != "" {
			x.Described++
		}
	}
}

// addShares adds each skill's tokens to the index's.
func (x *Index) addShares() {
	for i := range x.Entries {
		x.Tokens += x.Entries[i].Tokens
		x.Wanted += x.Entries[i].Wanted
	}
}

// shorten cuts a description that is over limit characters to that length, of which mark is the end.
func (e *Entry) shorten(limit int, mark string, why *Reason) {
	if len(e.Description) <= limit || utf8.RuneCountInString(e.Description) <= limit {
		return
	}
	e.Description = firstRunes(e.Description, limit-utf8.RuneCountInString(mark)) + mark
	if e.Cut == nil {
		e.Cut = why
	}
}

func firstRunes(s string, n int) string {
	for offset := range s {
		if n == 0 {
			return s[:offset]
		}
		n--
	}
	return s
}

// realFiles notices a file that is reached by two paths.
type realFiles map[string]bool

func (seen realFiles) repeats(skill *Skill) bool {
	if skill.Real == "" {
		return false
	}
	repeated := seen[skill.Real]
	seen[skill.Real] = true
	return repeated
}

func divideUp(n, by int) int { return (n + by - 1) / by }
