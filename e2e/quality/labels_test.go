//go:build e2e_model

package quality_test

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// labels is testdata/labels.yaml, which explains its fields. Once it is read, skills go by their paths in the library.
type labels struct {
	Skills       []string
	Groups       map[string][]string
	Duplicates   [][]string
	Conflicts    []knownConflict
	Requests     []request
	Descriptions []description
}

type knownConflict struct {
	Topic string
	Sides []knownSide
}

type knownSide struct{ Skills, Words []string }

type request struct {
	Skill, Ask string
	Marks      []string
}

type description struct {
	Group, Text string
	// Junk is the kind of junk, or "" for a good description.
	Junk       string
	Translated bool
}

func readLabels(t *testing.T) (l labels) {
	file, err := os.Open("testdata/labels.yaml")
	check(t, err)
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	check(t, decoder.Decode(&l))

	pathOf := func(folder string) string {
		at := slices.IndexFunc(l.Skills, func(skill string) bool { return path.Base(skill) == folder })
		if at < 0 {
			t.Fatalf("the labels name %s, which is not among their skills", folder)
		}
		return inLibrary(l.Skills[at])
	}
	lists := slices.Clone(l.Duplicates)
	for _, group := range l.Groups {
		lists = append(lists, group)
	}
	for _, conflict := range l.Conflicts {
		lists = append(lists, conflict.Sides[0].Skills, conflict.Sides[1].Skills)
	}
	for _, list := range lists {
		for i := range list {
			list[i] = pathOf(list[i])
		}
	}
	for i := range l.Requests {
		l.Requests[i].Skill = pathOf(l.Requests[i].Skill)
	}
	return l
}

func inLibrary(corpusPath string) string {
	_, rest, _ := strings.Cut(corpusPath, "/")
	return rest
}

// groupOf is "" for a loner.
func (l labels) groupOf(skill string) string {
	for name, group := range l.Groups {
		if slices.Contains(group, skill) {
			return name
		}
	}
	return ""
}

// checkLabels fails for a label that the skills' text does not bear out, since no merge could then score on it.
func (l labels) checkLabels(t *testing.T, skills libraryFiles) {
	if len(skills) != len(l.Skills) {
		t.Errorf("the library has %d skills, and the labels %d", len(skills), len(l.Skills))
	}
	for _, r := range l.Requests {
		if !hasAny(skills[r.Skill].body(), r.Marks[:1]) {
			t.Errorf("%s does not have the mark %q", r.Skill, r.Marks[0])
		}
	}
	for _, conflict := range l.Conflicts {
		for _, side := range conflict.Sides {
			for _, skill := range side.Skills {
				if !hasAny(skills[skill].body(), side.Words) {
					t.Errorf("%s has none of the words %q", skill, side.Words)
				}
			}
		}
	}
}

// hasAny ignores letter case.
func hasAny(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, strings.ToLower(word)) })
}
