package listing

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"curator/internal/library/layout"
	"curator/internal/llm"
)

const (
	hermesMaxDescription = 60
	// hermesPreamble is the tokens of the instructions that come with the list.
	hermesPreamble = 450
)

// What Hermes offers in a terminal, with no keys but the model's.
var (
	hermesToolsets = strings.Fields(`browser clarify code_execution cronjob delegation file memory session_search
		skills terminal todo vision`)
	hermesTools = strings.Fields(`browser_back browser_click browser_console browser_get_images browser_navigate
		browser_press browser_scroll browser_snapshot browser_type browser_vision clarify cronjob delegate_task
		execute_code memory patch process read_file search_files session_search skill_manage skill_view skills_list
		terminal todo vision_analyze write_file`)
)

var hermesTooLong = &Reason{Kind: Length, Text: "Hermes shows 60 characters at most"}

// Hermes lists skills at any depth, by category, with the start of each description. It has no budget.
func Hermes(lib Library, opt Options) Index {
	if opt.Tools == nil && opt.Toolsets == nil {
		opt.Tools, opt.Toolsets = hermesTools, hermesToolsets
	}
	isSkill := make(map[string]bool, len(lib.Skills))
	for _, skill := range lib.Skills {
		isSkill[skill.Path] = !skill.WrongCase
	}
	x, found := readAll(lib, opt, func(skill *Skill) Entry {
		if reason := hermesSkips(skill.Path, isSkill); reason != nil {
			return Entry{Unlisted: reason}
		}
		return hermesRead(skill, opt)
	})

	type slot struct{ category, name string }
	taken := make(map[slot]bool, len(found))
	for _, e := range found {
		category := hermesCategory(e.Path)
		if taken[slot{category, e.Name}] {
			e.Unlisted = sameName
			continue
		}
		e.Heading = strings.TrimRight("  "+category+": "+lib.Categories[category], " ") + "\n"
		if !taken[slot{category: category}] {
			x.Size += utf8.RuneCountInString(e.Heading)
			x.Tokens += llm.EstimateTokens(e.Heading)
		}
		taken[slot{category, e.Name}], taken[slot{category: category}] = true, true
		e.Text = "    " + bullet(e.Name, e.Description)
		e.Tokens = llm.EstimateTokens(e.Text)
		e.Wanted = e.Tokens
	}
	if len(found) > 0 {
		x.Tokens += hermesPreamble
	}
	x.Wanted = x.Tokens
	x.addShares()
	x.count()
	return x
}

func bullet(name, description string) string {
	if description == "" {
		return "- " + name + "\n"
	}
	return "- " + name + ": " + description + "\n"
}

// hermesCategory makes a skill at the top a category of its own.
func hermesCategory(skill string) string {
	if slash := strings.LastIndexByte(skill, '/'); slash >= 0 {
		return skill[:slash]
	}
	return skill
}

func hermesSkips(skill string, isSkill map[string]bool) *Reason {
	for rest := skill; rest != ""; {
		parent, name := path.Split(rest)
		rest = strings.TrimSuffix(parent, "/")
		if layout.Hidden(name, false) && name != layout.Finder {
			return fault("Hermes searches no folder named "+name, "rename that folder")
		}
		if layout.Hidden(name, true) && isSkill[rest] {
			return choice("it is in the " + name + " of another skill")
		}
	}
	return nil
}

func hermesRead(skill *Skill, opt Options) Entry {
	e := Entry{Name: skill.folder()}
	fields := skill.fields
	switch {
	case slices.Contains(opt.Disabled, e.Name):
		return Entry{Unlisted: disabled}
	case skill.notUTF8:
		e.Cut = notUTF8
		return e
	case !skill.hasFront || skill.endsAtFence:
		e.Cut = noFrontmatter
		return e
	case fields == nil:
		fields = hermesFieldsByLine(skill.front)
	}
	e.Name = cmp.Or(scalar(field(fields, "name")), e.Name)
	e.Unlisted = hermesGate(fields, opt)
	if e.Unlisted != nil && e.Unlisted.Kind == Fault && skill.fields == nil {
		e.Unlisted = invalidYAML // Read by line, a list of platforms is one unknown word.
	}

	if isForContainers(fields) {
		e.Cut = choice("its environments are all containers")
		return e
	}

	description := field(fields, "description")
	e.Description, e.Cut = hermesDescription(description), cutByComment(description)
	if e.Description == "" {
		e.Cut = noDescription
	}
	if skill.fields == nil && len(e.Description) <= len(">-") {
		e.Cut = invalidYAML
	}
	e.shorten(hermesMaxDescription, "...", hermesTooLong)
	return e
}

// hermesDescription prints a list as Python does.
func hermesDescription(node *yaml.Node) string {
	if node != nil && node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		return "['" + strings.Join(items(node), "', '") + "']"
	}
	return strings.Trim(strings.TrimSpace(scalar(node)), `'"`)
}

// hermesFieldsByLine is what Hermes makes of invalid YAML: each line with a colon is a field, however indented.
func hermesFieldsByLine(front string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for line := range strings.Lines(front) {
		if key, value, ok := strings.Cut(line, ":"); ok {
			mapping.Content = append(mapping.Content,
				&yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(key)},
				&yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(value)})
		}
	}
	return mapping
}

// isForContainers reads the gate environments. Hermes hides such a skill only while it fills its cache of the index,
// and lists the bare name afterwards. The third environment that it knows, kanban, is active in every chat.
func isForContainers(fields *yaml.Node) bool {
	environments := items(field(fields, "environments"))
	isOther := func(name string) bool { return name != "docker" && name != "s6" }
	return len(environments) > 0 && !slices.ContainsFunc(environments, isOther)
}

func hermesGate(fields *yaml.Node, opt Options) *Reason {
	if reason := hermesPlatformGate(items(field(fields, "platforms"))); reason != nil {
		return reason
	}
	conditions := field(field(fields, "metadata"), "hermes")
	for _, gate := range []struct {
		key     string
		offered []string
		needed  bool
	}{
		{"requires_toolsets", opt.Toolsets, true},
		{"requires_tools", opt.Tools, true},
		{"fallback_for_toolsets", opt.Toolsets, false},
		{"fallback_for_tools", opt.Tools, false},
	} {
		for _, name := range items(field(conditions, gate.key)) {
			if slices.Contains(gate.offered, name) != gate.needed {
				return choice("its " + gate.key + " has " + name)
			}
		}
	}
	return nil
}

func hermesPlatformGate(platforms []string) *Reason {
	if len(platforms) == 0 {
		return nil
	}
	known := false
	for _, platform := range platforms {
		system := strings.ToLower(strings.TrimSpace(platform))
		switch system {
		case "macos":
			system = "darwin"
		case "win32":
			system = "windows"
		}
		if strings.HasPrefix(runtime.GOOS, system) { //nolint:gocritic // As in Hermes, the name need only begin the system's.
			return nil
		}
		known = known || slices.Contains([]string{"linux", "darwin", "windows", "android", "termux"}, system)
	}
	if known {
		return choice("its platforms leave this one out")
	}
	return fault("its platforms match no system", "write a list such as [linux, macos, windows], or remove the key")
}
