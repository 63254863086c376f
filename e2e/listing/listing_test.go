//go:build e2e

// Package listing_test compares the predicted index with the one that each real agent sends.
package listing_test

import (
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"curator/e2e/agenttest"
	"curator/internal/agent/listing"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

// A format says how to predict an agent's index, and how to find the library's part of the real one.
type format struct {
	predict          func(listing.Library, listing.Options) listing.Index
	list             *regexp.Regexp
	entry, described *regexp.Regexp
}

var formats = map[agenttest.Agent]format{
	agenttest.Hermes: {
		listing.Hermes, regexp.MustCompile(`(?s)<available_skills>\n(.*)</available_skills>`),
		regexp.MustCompile(`(?m)^    - `), regexp.MustCompile(`(?m)^    - .*: `),
	},
	agenttest.Claude: {
		listing.Claude, regexp.MustCompile(`(?s)for use with the Skill tool:\n\n(.*?)- dataviz: `),
		regexp.MustCompile(`(?m)^- `), regexp.MustCompile(`(?m)^- .*: `),
	},
	agenttest.Codex: {
		listing.Codex, regexp.MustCompile(`((?:- .* r0/.*\n)+)`),
		regexp.MustCompile(`(?m)^- `), regexp.MustCompile(`(?m)^- .*: .+ \(file: `),
	},
	agenttest.Gemini: {
		listing.Gemini, regexp.MustCompile(`(?s)/builtin/[^<]*</location>\n  </skill>\n(.*)</available_skills>`),
		regexp.MustCompile(`<skill>`), regexp.MustCompile(`<description>[^<]`),
	},
}

// sent returns the library's entries in a real session's first request.
func sent(t *testing.T, u *agenttest.User) string {
	t.Helper()
	return listIn(t, u, u.Session("go").Opening)
}

func listIn(t *testing.T, u *agenttest.User, opening string) string {
	t.Helper()
	if u.Agent == agenttest.Gemini {
		opening = opening[max(0, strings.LastIndex(opening, "/bundle/builtin/")):]
	}
	match := formats[u.Agent].list.FindStringSubmatch(opening)
	if match == nil {
		t.Fatalf("no list of skills in:\n%s", opening)
	}
	return match[1]
}

func predict(t *testing.T, u *agenttest.User, opt listing.Options) listing.Index {
	t.Helper()
	lib, err := listing.Scan(u.Skills)
	if err != nil {
		t.Fatal(err)
	}
	return formats[u.Agent].predict(lib, opt)
}

// compare holds the counts and the size within 5%, and returns the entries that were not sent as predicted.
func compare(t *testing.T, u *agenttest.User, opt listing.Options) (wrong []listing.Entry) {
	t.Helper()
	list, index, f := sent(t, u), predict(t, u, opt), formats[u.Agent]
	within := func(what string, predicted, actual int) string {
		if math.Abs(float64(predicted-actual)) > 0.05*float64(actual) {
			t.Errorf("%s: predicted %d, but %s sent %d", what, predicted, u.Agent, actual)
		}
		return fmt.Sprintf("%s %d/%d", what, predicted, actual)
	}
	for _, e := range index.Entries {
		if !strings.Contains(list, e.Text) {
			wrong = append(wrong, e)
		}
	}
	t.Log("predicted/sent:",
		within("listed", index.Listed, len(f.entry.FindAllString(list, -1))),
		within("described", index.Described, len(f.described.FindAllString(list, -1))),
		within("size", index.Size, utf8.RuneCountInString(list)),
		"entries that differ:", len(wrong), "tokens:", index.Tokens, "budget:", index.Budget)
	return wrong
}

// install copies libraries of the corpus in. Claude Code and Gemini CLI look only at the top, so each skill is
// linked there, as far as its folder's name is free.
func install(t *testing.T, u *agenttest.User, libraries ...string) {
	t.Helper()
	corpus := testenv.Corpus(t)
	for _, name := range libraries {
		if err := os.Rename(filepath.Join(corpus, name), filepath.Join(u.Skills, name)); err != nil {
			t.Fatal(err)
		}
	}
	if u.Agent != agenttest.Claude && u.Agent != agenttest.Gemini {
		return
	}
	lib, err := listing.Scan(u.Skills)
	if err != nil {
		t.Fatal(err)
	}
	for _, skill := range lib.Skills {
		err := os.Symlink(skill.Path, filepath.Join(u.Skills, path.Base(skill.Path)))
		if err != nil && !os.IsExist(err) {
			t.Fatal(err)
		}
	}
}

var wholeCorpus = []string{"hermes-bundled", "hermes-optional", "personal-zh"}

func TestCorpus(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, u *agenttest.User) {
		install(t, u, wholeCorpus...)
		compare(t, u, listing.Options{})
	})
}

// Only these two have a budget, and so behave otherwise at another size.
func TestBudgets(t *testing.T) {
	describe := []string{"--disable", "omit_skill_descriptions"}
	for _, tt := range []struct {
		name    string
		agent   agenttest.Agent
		library string
		flags   []string
		options listing.Options
	}{
		{"all fits", agenttest.Claude, "hermes-bundled", nil, listing.Options{}},
		{
			"an older model", agenttest.Claude, "hermes-bundled",
			[]string{"--model", "claude-sonnet-4-5"},
			listing.Options{Window: 200_000},
		},
		{
			"a share that is set", agenttest.Claude, "personal-zh",
			[]string{"--settings", `{"skillListingBudgetFraction": 0.007}`},
			listing.Options{Budget: 7000},
		},
		{"whole descriptions", agenttest.Codex, "hermes-bundled", describe, listing.Options{Descriptions: true}},
		{
			"short descriptions", agenttest.Codex, "personal-zh",
			append([]string{"-m", "gpt-6.2-sol"}, describe...),
			listing.Options{Descriptions: true, Window: 500_000},
		},
	} {
		t.Run(string(tt.agent)+"/"+tt.name, func(t *testing.T) {
			t.Parallel()
			u := agenttest.New(t, tt.agent)
			u.Flags = tt.flags
			install(t, u, tt.library)
			compare(t, u, tt.options)
		})
	}
}

func TestClaudeDescribesWhatIsUsed(t *testing.T) {
	t.Parallel()
	u := agenttest.New(t, agenttest.Claude)
	opt := listing.Options{Now: time.Now(), Uses: map[string]listing.Use{}}
	var records []string
	for i := range 60 {
		name := fmt.Sprint("skill-", i)
		u.AddSkill(name, strings.Repeat("word ", 200)+"end", "Body.")
		use := listing.Use{Count: i * 7 % 31, Last: opt.Now.AddDate(0, 0, -i*11%37)}
		opt.Uses[name] = use
		records = append(records,
			fmt.Sprintf(`%q: {"usageCount": %d, "lastUsedAt": %d}`, name, use.Count, use.Last.UnixMilli()))
	}
	testenv.Write(t, u.Home, map[string]string{".claude.json": `{"skillUsage": {` + strings.Join(records, ",") + `}}`})
	for _, e := range compare(t, u, opt) {
		t.Errorf("%s was not sent as predicted: described is %v", e.Path, e.Description != "")
	}
}

// Here each entry must be exact, since lint tells people what an agent makes of one skill.
func TestOddSkills(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, u *agenttest.User) {
		writeOddSkills(t, u.Skills)
		if u.Agent == agenttest.Codex {
			u.Flags = []string{"--disable", "omit_skill_descriptions"}
		}
		list, index := sent(t, u), predict(t, u, listing.Options{Descriptions: true})
		for _, e := range index.Entries {
			if u.Agent == agenttest.Claude && e.Path == "utf16" {
				continue // It is listed with a line of noise.
			}
			if !strings.Contains(list, e.Text) {
				t.Errorf("%s: %q was not sent", e.Path, e.Text)
			}
		}
		if listed := len(formats[u.Agent].entry.FindAllString(list, -1)); listed != index.Listed {
			t.Errorf("predicted %d entries, but %d were sent", index.Listed, listed)
		}
		if t.Failed() {
			t.Log(list)
		}
	})
}
