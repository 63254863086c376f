package change

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/internal/similar/terms"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Summary is what a person needs to know of a merge before its diff. It quotes skills, and is not masked.
type Summary struct {
	Kind MergeKind `json:"kind"`
	// Kept and Repeated count blocks.
	Kept       int        `json:"kept"`
	Repeated   int        `json:"repeated"`
	Superseded []Replaced `json:"superseded"`
	// Added are the headings and the joining text that no source had.
	Added       []string    `json:"added"`
	Conflicts   []Conflict  `json:"conflicts"`
	Frontmatter []KeyChange `json:"frontmatter"`
	// Widens is set if the umbrella is shown on a platform where one of its skills was not.
	Widens bool   `json:"widens"`
	Costs  []Cost `json:"costs"`
}

// Masked returns the summary with no secret in it, for printing. It is nil for nil.
func (s *Summary) Masked() *Summary {
	if s == nil {
		return nil
	}
	m := *s
	m.Superseded, m.Added, m.Conflicts, m.Frontmatter = []Replaced{}, []string{}, []Conflict{}, []KeyChange{}
	for _, r := range s.Superseded {
		r.Old, r.New, r.Reason = secrets.Mask(r.Old), secrets.Mask(r.New), secrets.Mask(r.Reason)
		gone := []Fact{}
		for _, fact := range r.Gone {
			// A piece of a secret does not look like one by itself.
			if !strings.Contains(r.Old, fact.Text) {
				fact.Text = "(it holds a secret)"
			}
			gone = append(gone, fact)
		}
		r.Gone = slices.Compact(gone)
		m.Superseded = append(m.Superseded, r)
	}
	for _, added := range s.Added {
		m.Added = append(m.Added, secrets.Mask(added))
	}
	for _, c := range s.Conflicts {
		c.Topic = secrets.Mask(c.Topic)
		c.Sides[0].Quote, c.Sides[1].Quote = secrets.Mask(c.Sides[0].Quote), secrets.Mask(c.Sides[1].Quote)
		m.Conflicts = append(m.Conflicts, c)
	}
	for _, key := range s.Frontmatter {
		m.Frontmatter = append(m.Frontmatter, KeyChange{key.Key, secrets.Mask(key.Before), secrets.Mask(key.After)})
	}
	return &m
}

// Replaced is a superseded block beside the one that stays.
type Replaced struct {
	Skill  string `json:"skill"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Reason string `json:"reason"`
	// Gone is what Old says and New does not.
	Gone []Fact `json:"gone"`
}

// Fact is a detail that is easy to lose in other words.
type Fact struct {
	// Kind is "command", "url", "path", "number" or "prohibition".
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// KeyChange is a key of the frontmatter that a skill's users find different in the umbrella.
type KeyChange struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Cost is the estimated tokens that a task for one skill loads.
type Cost struct {
	Skill  string `json:"skill"`
	Before int    `json:"before"`
	// After counts the umbrella's SKILL.md and the skill's main file, and Whole every file with a block of it.
	After int `json:"after"`
	Whole int `json:"whole"`
}

// inSentence runs on over the dot in a file name or an address.
const inSentence = `(?:[^.!?。\n]|[.!?][^\s.!?])*`

// factPatterns are tried in order. What a URL or a path matches is not searched again.
var factPatterns = []struct {
	kind    string
	pattern func() *regexp.Regexp
}{
	{"prohibition", text.Pattern(`(?i)` + inSentence +
		`(?:\b(?:not|never|no|cannot|avoid|without|forbidden|prohibited|nicht|nie|jamais|nunca)\b|` +
		`n['’]t\b|不|禁止|勿|严禁|避免|ない)` + inSentence)},
	{"command", text.Pattern("`[^`\n]+`|(?:^|\\s)--?[A-Za-z][\\w-]*")},
	{"url", text.Pattern("\\w+://[^\\s)>\"'`]*[^\\s)>\"'`.,]")},
	{"path", text.Pattern(`[\w~$.{}-]*(?:[/\\][\w~$.{}-]*[\w}])+|\b[\w-]{2,}\.[A-Za-z]\w{0,4}\b`)},
	{"number", text.Pattern(`(?:[<>≤≥]=? ?)?\d+(?:[.,:]\d+)*[%A-Za-z]*`)},
}

func factsIn(block skillmd.Block) []Fact {
	var facts []Fact
	add := func(kind, found string) {
		if fact := (Fact{kind, strings.Trim(found, "` \t\n")}); fact.Text != "" && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	content := block.Standalone()
	inFence := false
	for line := range strings.Lines(content) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			inFence = !inFence
		} else if inFence {
			add("command", line)
		}
	}
	if block.Kind == skillmd.ListItem || block.Kind == skillmd.Heading {
		_, content, _ = strings.Cut(content, " ")
	}
	for _, kind := range factPatterns {
		for _, found := range kind.pattern().FindAllString(content, -1) {
			add(kind.kind, found)
		}
		if kind.kind == "url" || kind.kind == "path" {
			content = kind.pattern().ReplaceAllString(content, " ")
		}
	}
	return facts
}

func replaced(old, by Block, reason string) Replaced {
	staying := factsIn(by.Block)
	return Replaced{
		Skill: old.Skill, Reason: reason,
		Old: strings.TrimSpace(old.Standalone()), New: strings.TrimSpace(by.Standalone()),
		Gone: slices.DeleteFunc(factsIn(old.Block), func(fact Fact) bool { return slices.Contains(staying, fact) }),
	}
}

// changedKeys compares the umbrella with what it was, or with its first source if it is new.
func changedKeys(before, after gitstore.Tree, into string, sources []string) []KeyChange {
	values := func(tree gitstore.Tree, skill string) map[string]string {
		doc := Doc(tree, skill)
		found := map[string]string{
			"description": doc.Description, "license": doc.License, "tags": strings.Join(doc.Tags, ", "),
		}
		for _, field := range Fields(tree, skill) {
			found[field.Key()] = strings.TrimPrefix(found[field.Key()]+", "+field.Value, ", ")
		}
		return found
	}
	members := sources
	if HasSkill(before, into) {
		members = append([]string{into}, sources...)
	}
	was, is := values(before, members[0]), values(after, into)
	for _, skill := range members {
		// A gate that is widened for any one of them must show.
		if own := values(before, skill)[platformsKey]; own != is[platformsKey] {
			was[platformsKey] = own
		}
	}
	var changes []KeyChange
	for key := range joinKeys(was, is) {
		if was[key] != is[key] {
			changes = append(changes, KeyChange{key, was[key], is[key]})
		}
	}
	slices.SortFunc(changes, func(a, b KeyChange) int { return cmp.Compare(a.Key, b.Key) })
	return changes
}

func joinKeys(a, b map[string]string) map[string]bool {
	keys := map[string]bool{}
	for _, values := range []map[string]string{a, b} {
		for key := range values {
			keys[key] = true
		}
	}
	return keys
}

// costOf takes the umbrella's files that hold a skill's text, the main one first.
func costOf(before, after gitstore.Tree, skill, into string, files []string) Cost {
	tokens := func(tree gitstore.Tree, file string) int { return terms.Tokens(string(tree.Read(file))) }
	cost := Cost{
		Skill: skill, Before: tokens(before, skill+"/"+skillmd.FileName),
		After: tokens(after, into+"/"+skillmd.FileName),
	}
	if own := manifestOf(before, skill).Own; own != "" {
		cost.Before += tokens(before, skill+"/"+own)
	}
	cost.Whole = cost.After
	for i, file := range files {
		if file == skillmd.FileName {
			file = manifestOf(after, into).Own
		}
		if file == "" {
			continue
		}
		cost.Whole += tokens(after, into+"/"+file)
		if i == 0 {
			cost.After = cost.Whole
		}
	}
	return cost
}
