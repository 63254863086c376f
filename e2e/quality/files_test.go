//go:build e2e_model

package quality_test

// The checks in this file read the folders themselves. They use none of curator's parsers or records of a merge,
// so that a fault there cannot hide.

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"gopkg.in/yaml.v3"
)

const skillFile = "SKILL.md"

// libraryFiles has the live skills by path, and skillFiles a skill's files by their paths within it.
type (
	libraryFiles map[string]skillFiles
	skillFiles   map[string]string
)

// readLibrary leaves out dot files, which no agent is shown.
func readLibrary(t *testing.T, dir string) libraryFiles {
	all, skills := map[string]string{}, libraryFiles{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains("/"+name, "/.") {
			return err
		}
		if path.Base(name) == skillFile {
			skills[path.Dir(name)] = skillFiles{}
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		all[name] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	}))
	for name, content := range all {
		owner := path.Dir(name)
		for owner != "." && skills[owner] == nil {
			owner = path.Dir(owner)
		}
		if owner != "." {
			skills[owner][strings.TrimPrefix(name, owner+"/")] = content
		}
	}
	return skills
}

// texts lists the files that an agent might read for a task. Evals repeat the requests, and prove nothing.
func (f skillFiles) texts() []string {
	isEval := func(name string) bool { return strings.HasPrefix(name, "evals/") }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), isEval)
}

func (f skillFiles) split() (front, body string) {
	rest, hasFront := strings.CutPrefix(f[skillFile], "---\n")
	if front, body, isClosed := strings.Cut(rest, "\n---"); hasFront && isClosed {
		return front, body
	}
	return "", f[skillFile]
}

func (f skillFiles) body() string {
	_, body := f.split()
	return body
}

var nameLine = regexp.MustCompile(`(?m)^name: *["']?([^"'\n]+)`)

// names are those that a skill can be loaded by.
func (l libraryFiles) names(skill string) []string {
	front, _ := l[skill].split()
	if match := nameLine.FindStringSubmatch(front); match != nil && match[1] != path.Base(skill) {
		return []string{path.Base(skill), match[1]}
	}
	return []string{path.Base(skill)}
}

// tokens is an estimate: four characters of ASCII, or one of any other script.
func tokens(text string) int {
	quarters := 0
	for _, r := range text {
		if quarters++; r > unicode.MaxASCII {
			quarters += 3
		}
	}
	return (quarters + 3) / 4
}

var listNumber = regexp.MustCompile(`^\s*\d+[.)] `)

// letters keeps what a line says, whatever its case, spacing and markup.
func letters(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, listNumber.ReplaceAllString(line, ""))
}

// A lineSet says whether a line is among some texts.
type lineSet struct {
	lines map[string]bool
	flow  string
	// spell reduces a line to what is compared.
	spell func(string) string
}

func newLineSet(spell func(string) string, texts ...string) lineSet {
	set := lineSet{lines: map[string]bool{"": true}, spell: spell}
	var flow strings.Builder
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		spelled := spell(line)
		set.lines[spelled] = true
		flow.WriteString(spelled)
	}
	set.flow = flow.String()
	return set
}

func (set lineSet) has(line string) bool {
	// A long line may have been wrapped otherwise. A short one could turn up inside anything.
	const longLine = 24
	spelled := set.spell(line)
	return set.lines[spelled] || len(spelled) >= longLine && strings.Contains(set.flow, spelled)
}

// share is the part of a text's lines that the set has.
func (set lineSet) share(text string) float64 {
	found, all := 0, 0
	for line := range strings.Lines(text) {
		if set.spell(line) == "" {
			continue
		}
		if all++; set.has(line) {
			found++
		}
	}
	return float64(found) / float64(max(all, 1))
}

var (
	// skillPath matches the paths that a merge may respell.
	skillPath = regexp.MustCompile(`(?:file_path=)?["']?[\w./~${}:-]*\b` +
		`(?:references|assets|templates|scripts|skills)/[\w./-]*`)
	word = regexp.MustCompile(`\w[\w-]*`)
)

// withoutPlaces is like [letters], less the paths within skills and these names of skills.
func withoutPlaces(names map[string]bool) func(string) string {
	return func(line string) string {
		return letters(word.ReplaceAllStringFunc(skillPath.ReplaceAllString(line, " "), func(found string) string {
			if names[found] {
				return ""
			}
			return found
		}))
	}
}

// account is what became of one skill's text.
type account struct {
	// Respelled counts the lines that differ only in a path or a skill's name. Superseded counts those that
	// a person saw go.
	Respelled, Superseded int
	// Lost has the first line of each run of lines that is nowhere.
	Lost []string
}

// accountFor looks for each line of a skill's files in the skill that now holds it, and then in the superseded text.
func accountFor(skill string, was libraryFiles, holder skillFiles, superseded []string, names map[string]bool) (a account) {
	var texts []string
	for _, file := range holder.texts() {
		texts = append(texts, holder[file])
	}
	exact, respelled := newLineSet(letters, texts...), newLineSet(withoutPlaces(names), texts...)
	shown, shownRespelled := newLineSet(letters, superseded...), newLineSet(withoutPlaces(names), superseded...)
	// A line that is only a path has nothing left to compare, unless its file's name is still there.
	hasRespelled := func(set lineSet, all []string, line string) bool {
		if set.spell(line) != "" {
			return set.has(line)
		}
		place := skillPath.FindString(line)
		return place == "" || hasAny(strings.Join(all, "\n"), []string{path.Base(place)})
	}
	for _, file := range was[skill].texts() {
		content, isInRun := was[skill][file], false
		if file == skillFile {
			content = was[skill].body()
		}
		for line := range strings.Lines(content) {
			isTitle := strings.HasPrefix(line, "# ") &&
				slices.ContainsFunc(was.names(skill), func(name string) bool { return letters(name) == letters(line) })
			isFence := strings.HasPrefix(strings.TrimSpace(line), "```")
			wasInRun := isInRun
			isInRun = false
			switch {
			case letters(line) == "" || isFence:
				isInRun = wasInRun && strings.TrimSpace(line) != ""
			case isTitle || exact.has(line):
			case shown.has(line):
				a.Superseded++
			case hasRespelled(respelled, texts, line):
				a.Respelled++
			case hasRespelled(shownRespelled, superseded, line):
				a.Superseded++
			default:
				if isInRun = true; !wasInRun {
					a.Lost = append(a.Lost, file+": "+strings.TrimSpace(line))
				}
			}
		}
	}
	return a
}

var needKey = regexp.MustCompile(
	`^(?:dependencies|prerequisites|requires|required_\w+|collect_secrets|credentials|config)$`)

// needs lists the values under the frontmatter's keys for variables, files, commands and packages.
func (f skillFiles) needs() (found []string) {
	var walk func(node *yaml.Node, isNeed bool)
	walk = func(node *yaml.Node, isNeed bool) {
		if node.Kind == yaml.ScalarNode && isNeed {
			found = append(found, node.Value)
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(child, isNeed)
			} else if i%2 == 1 {
				walk(child, isNeed || needKey.MatchString(node.Content[i-1].Value))
			}
		}
	}
	front, _ := f.split()
	var root yaml.Node
	if yaml.Unmarshal([]byte(front), &root) == nil {
		walk(&root, false)
	}
	return found
}

var (
	// wordOrPath takes a path or a file's name whole, so that a name inside it does not count.
	wordOrPath = regexp.MustCompile(`[\w./~-]*\w`)
	loadCue    = regexp.MustCompile(`(?i)skill|技能|\bload\b|加载|\bprefer\b|参见`)
)

// staleNames finds names that are gone on lines that speak of skills or of loading. Other mentions are given apart.
// A name of one word, such as "plan", counts only in backticks, in quotes after skill_view, or in a list of skills.
func staleNames(skills libraryFiles, gone map[string]bool) (stale, others []string) {
	for _, skill := range slices.Sorted(maps.Keys(skills)) {
		for _, file := range skills[skill].texts() {
			for number, line := range strings.Split(skills[skill][file], "\n") {
				for _, name := range wordOrPath.FindAllString(line, -1) {
					isMarked := strings.Contains(name, "-") ||
						hasAny(line, []string{"`" + name + "`", "skill_view", "_skills:"})
					// In a source's own file, its name is a title or a program.
					isOwn := path.Base(file) == name+".md" && !strings.Contains(line, "skill_view")
					if !gone[name] || !isMarked || isOwn {
						continue
					}
					place := fmt.Sprintf("%s in %s/%s:%d: %.140s", name, skill, file, number+1, strings.TrimSpace(line))
					if loadCue.MatchString(line) && !strings.HasPrefix(line, "#") {
						stale = append(stale, place)
					} else {
						others = append(others, place)
					}
				}
			}
		}
	}
	return stale, others
}
