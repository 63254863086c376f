package listing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/agent/listing"
	"curator/internal/skillmd"
	"curator/internal/testenv"
)

type agent = func(listing.Library, listing.Options) listing.Index

var agents = map[string]agent{
	"hermes": listing.Hermes, "claude": listing.Claude, "codex": listing.Codex, "gemini": listing.Gemini,
}

func skill(name, lines string) string { return "---\nname: " + name + "\n" + lines + "\n---\nBody.\n" }

func TestFaults(t *testing.T) {
	const all, plain = "claude codex gemini hermes", "description: Brew tea"
	for _, tt := range []struct {
		file, content string
		// want is in the reason of these agents, and the others find no fault.
		agents, want string
	}{
		{"tea/SKILL.md", skill("tea", plain), "", ""},
		{"tea/skill.md", skill("tea", plain), all, "unlisted: its file is not spelled"},
		{"tea/SKILL.md", skill("tea", "description: Post to the #kitchen"), all, `cut: an unquoted " #"`},
		{"tea/SKILL.md", skill("tea", `description: "Post to the #kitchen" # fine`), "", ""},
		{"drinks/tea/SKILL.md", skill("tea", plain), "claude gemini", "unlisted: it is not directly"},
		{"tea/SKILL.md", "\ufeff" + skill("tea", plain), "codex", "unlisted: its file starts with a byte order"},
		{"tea/SKILL.md", "\n" + skill("tea", plain), all, "does not start with frontmatter"},
		{"tea/SKILL.md", skill("tea", "version: 1"), all, "no text under description"},
		{"tea/SKILL.md", skill("tea", plain+"\ntags:\n  - a\n - b"), "claude codex", "not valid YAML"},
		{"tea/SKILL.md", skill("tea", plain+"\nplatforms: [all]"), "hermes", "unlisted: its platforms match no"},
		{"tea/SKILL.md", skill("tea", plain+"\nplatforms: [android]"), "", ""},
		{"tea/SKILL.md", skill("tea", "description: When: thirsty\nplatforms: [linux]"), "hermes", "not valid YAML"},
		{"tea/SKILL.md", "---\n" + plain + "\n---\n", "gemini", "unlisted: its frontmatter has no name"},
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, map[string]string{tt.file: tt.content})
		lib, err := listing.Scan(dir)
		if err != nil {
			t.Fatal(err)
		}
		for name, index := range agents {
			e, got := index(lib, listing.Options{Descriptions: true}).Entries[0], ""
			if e.Unlisted != nil && e.Unlisted.Kind == listing.Fault {
				got = "unlisted: " + e.Unlisted.Text
			} else if e.Cut != nil && e.Cut.Kind == listing.Fault {
				got = "cut: " + e.Cut.Text
			}
			if expected := strings.Contains(tt.agents, name); expected != (got != "") ||
				expected && !strings.Contains(got, tt.want) {
				t.Errorf("%s, %s %q: got %q", name, tt.file, tt.content, got)
			}
		}
	}
}

func TestDisabledSkillsCostNothing(t *testing.T) {
	lib := listing.Library{Skills: []*listing.Skill{listing.Parse("tea", []byte(skill("tea", "description: Brew")))}}
	for name, index := range agents {
		got := index(lib, listing.Options{Disabled: []string{"tea"}})
		empty := index(listing.Library{}, listing.Options{})
		if got.Listed != 0 || got.Tokens != empty.Tokens || got.Entries[0].Unlisted.Kind != listing.Choice {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

// A run plans by the shares, so taking away what they say is too much must be enough, and not far more.
func TestSharesSayHowManyMustGo(t *testing.T) {
	var lib listing.Library
	for i := range 400 {
		name := fmt.Sprintf("skill-%03d", i)
		content := skill(name, "description: "+strings.Repeat("茶 and tea ", 1+i%20))
		lib.Skills = append(lib.Skills, listing.Parse(name, []byte(content)))
	}
	opt := listing.Options{Descriptions: true}
	for _, name := range []string{"claude", "codex"} {
		before := agents[name](lib, opt)
		if !before.OverBudget() || before.Tokens > before.Budget {
			t.Fatalf("%s: %d described in %d of %d tokens", name, before.Described, before.Tokens, before.Budget)
		}
		keep := 0
		for wanted := agents[name](listing.Library{}, opt).Wanted; ; keep++ {
			if wanted += before.Entries[keep].Wanted; wanted > before.Budget {
				break
			}
		}
		after := agents[name](listing.Library{Skills: lib.Skills[:keep]}, opt)
		isCut := func(e listing.Entry) bool { return e.Cut != nil }
		if after.OverBudget() || slices.ContainsFunc(after.Entries, isCut) {
			t.Errorf("%s: %d skills do not fit", name, keep)
		}
		if !agents[name](listing.Library{Skills: lib.Skills[:keep+3]}, opt).OverBudget() {
			t.Errorf("%s: three more than %d would fit", name, keep)
		}
	}
}

func TestHermesOnlyNamesASkillForContainers(t *testing.T) {
	content := skill("s6", "description: Supervise\nenvironments: [s6]")
	lib := listing.Library{Skills: []*listing.Skill{listing.Parse("ops/s6", []byte(content))}}
	if got := listing.Hermes(lib, listing.Options{}).Entries[0].Text; got != "    - s6\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheStartOfAFileWillDo(t *testing.T) {
	content := []byte(skill("tea", "description: Brew") + "茶")
	lib := listing.Library{Skills: []*listing.Skill{listing.Parse("tea", content[:len(content)-1])}}
	if e := listing.Codex(lib, listing.Options{}).Entries[0]; e.Unlisted != nil {
		t.Error(e.Unlisted.Text)
	}
}

func TestScanLeavesOutLoopsAndTheArchive(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"tea/SKILL.md": "", ".archive/old/SKILL.md": ""})
	if err := os.Symlink("..", filepath.Join(dir, "tea", "up")); err != nil {
		t.Skip(err)
	}
	lib, err := listing.Scan(dir)
	if err != nil || len(lib.Skills) != 1 || lib.Skills[0].Path != "tea" {
		t.Errorf("got %v, %v", lib.Skills, err)
	}
}

// BenchmarkIndex has seven copies of the corpus, as the 2 KiB of each file that a library reads for its name.
func BenchmarkIndex(b *testing.B) {
	corpus, err := listing.Scan(testenv.Corpus(b))
	if err != nil {
		b.Fatal(err)
	}
	var heads [][]byte
	for _, each := range corpus.Skills {
		content, err := os.ReadFile(each.Real)
		if err != nil {
			b.Fatal(err)
		}
		heads = append(heads, content[:min(len(content), 2048)])
	}
	heads = slices.Repeat(heads, 7)
	lib := listing.Library{Skills: make([]*listing.Skill, len(heads))}
	parse := func() {
		for i, head := range heads {
			lib.Skills[i] = listing.Parse(fmt.Sprint("skill-", 10000+i), head)
		}
	}
	parse()
	measure := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	measure("Parse", parse)
	measure("skillmd.Parse", func() {
		for _, head := range heads {
			skillmd.Parse(head)
		}
	})
	for name, index := range agents {
		measure(name, func() { index(lib, listing.Options{}) })
	}
}
