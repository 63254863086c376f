//go:build e2e

package listing_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/testenv"
)

// writeOddSkills fills a library with skills as people get them wrong, or nearly so.
func writeOddSkills(t *testing.T, dir string) {
	files := map[string]string{}
	plain := func(folder string) string {
		return "---\nname: " + path.Base(folder) + "\ndescription: Plain words\n---\nBody.\n"
	}
	for _, folder := range []string{
		"plain", "plain/inner", "plain/references/kept", "a/depth2", "a/b/c/d/depth5", "a/b/c/d/e/depth6",
		"a/b/c/d/e/f/depth7", ".dotted", ".archive/archived", "node_modules/module", "venv", "with space", "茶",
	} {
		files[folder+"/SKILL.md"] = plain(folder)
	}
	for folder, lines := range map[string]string{
		"comment":        "description: Post to the #kitchen channel",
		"colon":          "description: Use when: the build fails",
		"colon-comment":  "description: Use when: the #build fails",
		"colon-quoted":   "description: \"Quoted words\"\nhint: use it: now",
		"colon-wrapped":  "description: Use when: the build\n  fails twice",
		"wrapped":        "description: One line\n  and another",
		"literal":        "description: |\n  First line\n\n  Second line",
		"folded":         "description: >\n  First line\n  and more",
		"spaces":         "description: \"  Wide   gaps \"",
		"inner-quotes":   "description: \"Say \"hi\" twice\"",
		"open-quote":     "description: \"Never closed",
		"backtick":       "description: `make` the docs",
		"star":           "description: **Bold** words",
		"brackets":       "description: [beta] Try it",
		"list":           "description: [one, two]",
		"number":         "description: 42",
		"markup":         "description: Turn <b> into & more",
		"broken":         "description: Fine words\ntags:\n  - a\n - b",
		"tabbed":         "description: Fine words\nmetadata:\n\tkey: value",
		"twice":          "description: First\ndescription: Second",
		"empty":          "description:",
		"undescribed":    "version: 1",
		"capital":        "Description: Capital key",
		"long":           "description: " + strings.Repeat("Long words. ", 150) + "End",
		"when":           "description: Brew tea\nwhen_to_use: At four",
		"short":          "description: The full words\nmetadata:\n  short-description: Brief",
		"metadata-text":  "description: Fine words\nmetadata: text",
		"manual":         "description: Typed only\ndisable-model-invocation: true",
		"not-typed":      "description: Model only\nuser-invocable: false",
		"by-path":        "description: For Go files\npaths: ['**/*.go']",
		"no-platform":    "description: Gated\nplatforms: [all]",
		"any-platform":   "description: Gated\nplatforms: [linux, macOS]",
		"comma-platform": "description: Gated\nplatforms: linux, macos",
		"kanban":         "description: Gated\nenvironments: [kanban]",
		"needs-tool":     "description: Gated\nmetadata: {hermes: {requires_tools: [teapot]}}",
		"needs-terminal": "description: Gated\nmetadata: {hermes: {requires_toolsets: [terminal]}}",
		"fallback":       "description: Gated\nmetadata: {hermes: {fallback_for_toolsets: [terminal]}}",
		"explicit":       "description: Typed only",
	} {
		files[folder+"/SKILL.md"] = "---\nname: " + folder + "\n" + lines + "\n---\n# Heading\n\nBody.\n"
	}
	files["explicit/agents/openai.yaml"] = "policy:\n  allow_implicit_invocation: false\n"
	files["lower/skill.md"] = plain("lower")
	files["bom/SKILL.md"] = "\ufeff" + plain("bom")
	files["crlf/SKILL.md"] = strings.ReplaceAll(plain("crlf"), "\n", "\r\n")
	files["utf16/SKILL.md"] = "\xff\xfe" + strings.Join(strings.Split(plain("utf16"), ""), "\x00") + "\x00"
	files["latin1/SKILL.md"] = plain("latin1") + "Caf\xe9\n"
	files["blank-first/SKILL.md"] = "\n" + plain("blank-first")
	files["unclosed/SKILL.md"] = "---\nname: unclosed\ndescription: Plain words\n\nBody.\n"
	files["no-newline/SKILL.md"] = "---\nname: no-newline\ndescription: Plain words\n---"
	files["bare/SKILL.md"] = "\n## " + strings.Repeat("Long heading. ", 12) + "\n\nBody.\n"
	files["void/SKILL.md"] = ""
	files["unnamed/SKILL.md"] = "---\ndescription: Plain words\n---\nBody.\n"
	files["renamed/SKILL.md"] = "---\nname: \"Other: Name\"\ndescription: Plain words\n---\nBody.\n"
	files["long-name/SKILL.md"] = plain(strings.Repeat("n", 65))
	files["twin-a/SKILL.md"], files["twin-b/SKILL.md"] = plain("twin"), plain("twin")
	files["a/DESCRIPTION.md"] = "---\ndescription: A category\n---\n"
	testenv.Write(t, dir, files)

	outside := t.TempDir()
	testenv.Write(t, outside, map[string]string{"linked/SKILL.md": plain("linked"), "file.md": plain("linked-file")})
	if err := os.Mkdir(filepath.Join(dir, "linked-file"), 0o755); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"linked": outside + "/linked", "linked-file/SKILL.md": outside + "/file.md",
		"second-link": "crlf", "dangling": "nowhere",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
}
