package lint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/library"
	"curator/internal/testenv"
	"curator/internal/text"
)

func check(dir string) []Finding {
	lib := library.Load(library.Input{Location: library.Location{Dir: dir, Home: filepath.Dir(dir)}})
	return Check(lib, lib.Skills, Options{Strays: true})
}

func doc(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name, description, body)
}

func TestRules(t *testing.T) {
	type files = map[string]string
	body := func(s string) files { return files{"a/SKILL.md": doc("a", "Does a", s)} }
	lead := "Deploy the web application to the cluster after the tests pass, "
	for name, tt := range map[string]struct {
		files files
		want  string
	}{
		"clean":            {body("Run it."), ""},
		"CRLF":             {files{"a/SKILL.md": strings.ReplaceAll(doc("a", "Does a", "x"), "\n", "\r\n")}, ""},
		"a Chinese name":   {files{"记账/SKILL.md": doc("记账", "记账", "x")}, ""},
		"no frontmatter":   {files{"a/SKILL.md": "# A"}, "a frontmatter: no frontmatter"},
		"invalid YAML":     {files{"a/SKILL.md": doc("a", "Deploy: fast", "x")}, "a frontmatter: line 3"},
		"a BOM":            {files{"a/SKILL.md": text.BOM + doc("a", "Does a", "x")}, "a frontmatter: a byte order mark"},
		"GBK":              {files{"a/SKILL.md": doc("a", "\xbc\xc7: \xd5\xcb", "x")}, "a frontmatter: SKILL.md is not UTF-8 at line 3"},
		"a GBK page":       {files{"a/SKILL.md": doc("a", "Does a", "x"), "a/references/b.md": "\xbc\xc7"}, "a encoding: references/b.md is not"},
		"no description":   {files{"a/SKILL.md": "---\nname: a\n---\nx"}, "a missing-field: no description"},
		"a mistyped key":   {files{"a/SKILL.md": doc("a", "Does a\nallowed_tools: Read", "x")}, "a unknown-key: allowed_tools (allowed-tools?)"},
		"a key of its own": {files{"a/SKILL.md": doc("a", "Does a\nmetadata: {team: ops}", "x")}, ""},
		"not a slug":       {files{"a/SKILL.md": doc("My Skill", "Does a", "x")}, "a invalid-name"},
		"two hyphens":      {files{"a--b/SKILL.md": doc("a--b", "Does a", "x")}, "a--b invalid-name"},
		"another name":     {files{"a/SKILL.md": doc("b", "Does a", "x")}, "a name-mismatch"},
		"long description": {files{"a/SKILL.md": doc("a", strings.Repeat("字", 1025), "x")}, "a oversize: the description has 1025"},
		"huge":             {body(strings.Repeat("x\n", 50_000)), "a oversize: SKILL.md"},
		"long":             {body(strings.Repeat("x\n", 501)), "a long"},
		"one name twice":   {files{"x/a/SKILL.md": doc("a", "One", "x"), "y/a/SKILL.md": doc("a", "One", "y")}, "x/a duplicate-name"},
		"alike up to character 57": {
			files{"a/SKILL.md": doc("a", lead+"in staging", "x"), "b/SKILL.md": doc("b", lead+"in production", "y")}, "a confusable",
		},
		"apart before it": {files{"a/SKILL.md": doc("a", "Staging. "+lead, "x"), "b/SKILL.md": doc("b", "Production. "+lead, "y")}, ""},
		"repeats an archived skill": {
			files{"a/SKILL.md": doc("a", lead, "kubectl apply"), ".archive/b/SKILL.md": doc("b", lead, "kubectl apply -f")},
			"a repeats-archived: repeats .archive/b",
		},
		"a missing reference":  {body("See `references/api.md`."), "a dead-path: references/api.md"},
		"a missing neighbour":  {body("See [b](../b/SKILL.md)."), "a dead-path: ../b/SKILL.md"},
		"through the home":     {body("Run ~/.hermes/skills/b/run.py"), "a dead-path: skills/b/run.py"},
		"a project's script":   {body("Run scripts/build.sh for skills/plugins"), ""},
		"a path with a blank":  {body("Edit ~/.hermes/skills/<name>/SKILL.md, ~/.hermes/skills/x/<name> or references/*.md"), ""},
		"a script of its own":  {files{"a/SKILL.md": doc("a", "A", "Run scripts/x.sh, scripts/y.sh"), "a/scripts/x.sh": ""}, "a dead-path: scripts/y.sh"},
		"a missing related":    {files{"a/SKILL.md": doc("a", "A\nrelated_skills: [a, b]", "x")}, "a dangling-related: b"},
		"an archived relation": {files{"a/SKILL.md": doc("a", "A\nrelated_skills: [b]", "x"), ".archive/b/SKILL.md": "y"}, "a dangling-related: b (archived)"},
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, tt.files)
		var got []string
		for _, f := range check(dir) {
			got = append(got, fmt.Sprintf("%s %s: %s", f.Path, f.Rule, f.Message))
		}
		if tt.want == "" && len(got) > 0 || tt.want != "" && (len(got) != 1 || !strings.HasPrefix(got[0], tt.want)) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

// The counts are those of the corpus's own notes.
func TestCorpus(t *testing.T) {
	findings := check(filepath.Join(testenv.Corpus(t), "personal-zh"))
	broken := slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Rule != frontmatter })
	if len(broken) != 9+2 {
		t.Errorf("%d skills have invalid frontmatter or none, want 11", len(broken))
	}
	if len(findings) > 324/2 {
		t.Errorf("%d findings for 324 skills are too many to read", len(findings))
	}
}
