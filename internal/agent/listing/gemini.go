package listing

import (
	"path/filepath"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/llm"
	"curator/internal/skillmd"
)

// geminiBuiltIn is the tokens of the built-in skills, and of the instructions that come with the list.
const geminiBuiltIn = 330

var (
	geminiNameCleaner = strings.NewReplacer(
		":", "-", `\`, "-", "/", "-", "<", "-", ">", "-", "*", "-", "?", "-", `"`, "-", "|", "-")
	geminiKey = regexp.MustCompile(`^([ \t]*)([\w-]+)[ \t]*:(.*)`)
)

// Gemini is Gemini CLI. It lists the skills at the top of the folder, with whole descriptions. It has no budget.
func Gemini(lib Library, opt Options) Index {
	x, found := readAll(lib, opt, geminiRead)
	x.Tokens, x.Wanted = geminiBuiltIn, geminiBuiltIn
	const separator = string(filepath.Separator)
	taken := make(map[string]bool, len(found))
	for _, e := range found {
		if taken[e.Name] {
			e.Unlisted = sameName
			continue
		}
		taken[e.Name] = true
		e.Text = "  <skill>\n    <name>" + e.Name + "</name>\n    <description>" + e.Description + "</description>\n" +
			"    <location>" + lib.Dir + separator + e.Path + separator + skillmd.FileName + "</location>\n  </skill>\n"
		// The tool activate_skill has each name twice more.
		e.Tokens = llm.EstimateTokens(e.Text) + 2*(llm.EstimateTokens(e.Name)+1)
		e.Wanted = e.Tokens
	}
	x.addShares()
	x.count()
	return x
}

func geminiRead(skill *Skill) Entry {
	switch {
	case skill.depth() > 1:
		return Entry{Unlisted: nested}
	case skill.isDotted():
		return Entry{Unlisted: dotted}
	case !skill.hasFront:
		return Entry{Unlisted: noFrontmatter}
	}
	name, description := field(skill.fields, "name"), field(skill.fields, "description")
	if !isString(name) || !isString(description) {
		name, description = geminiFieldsByLine(skill.front)
	}
	switch {
	case name == nil:
		return Entry{Unlisted: fault("its frontmatter has no name", "add one")}
	case description == nil:
		return Entry{Unlisted: noDescription}
	}
	e := Entry{Name: geminiNameCleaner.Replace(name.Value), Description: description.Value}
	e.Cut = cutByComment(description)
	if e.Description == "" {
		e.Cut = noDescription
	}
	return e
}

func isString(node *yaml.Node) bool { return !isNull(node) && node.Kind == yaml.ScalarNode }

// geminiFieldsByLine finds the last name and description, in any letter case and at any depth.
// A description runs on until a blank line, a comment, or a key that is indented no further.
func geminiFieldsByLine(front string) (name, description *yaml.Node) {
	inDescription, indent := false, 0
	for line := range strings.Lines(front) {
		var key, value string
		match := geminiKey.FindStringSubmatch(line)
		if match != nil {
			key, value = strings.ToLower(match[2]), strings.TrimSpace(match[3])
		}
		line = strings.TrimSpace(line)
		switch {
		case key == "name":
			name, inDescription = &yaml.Node{Value: value}, false
		case key == "description":
			if marker := strings.TrimRight(value, "+-"); marker == ">" || marker == "|" {
				value = ""
			}
			description, inDescription, indent = &yaml.Node{Value: value}, true, len(match[1])
		case line == "" || line[0] == '#' || match != nil && len(match[1]) <= indent:
			inDescription = false
		case inDescription:
			description.Value = strings.TrimSpace(description.Value + " " + line)
		}
	}
	for _, node := range []*yaml.Node{name, description} {
		if node != nil && isQuoted(node.Value) {
			node.Value = node.Value[1 : len(node.Value)-1]
		}
	}
	return name, description
}
