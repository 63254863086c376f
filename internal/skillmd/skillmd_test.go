package skillmd

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	const clean = "---\nname: pdf\ndescription: Fill forms\ntags: [a, b]\n---\nBody\n"
	for name, saved := range map[string]string{
		"clean":                 clean,
		"BOM and CRLF":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines and space": "\n--- \nname: 'pdf'\ndescription: >-\n  Fill\n  forms\ntags: a, b\n---\t\nBody\n",
		"letter case":           "---\nName: pdf\nDESCRIPTION: Fill forms\nTags:\n- a\n- b\n---\nBody\n",
		"nested tags":           "---\nname: pdf\ndescription: Fill forms\nmetadata:\n  hermes:\n    tags: [a, b]\n---\nBody\n",
		"invalid YAML":          "---\nname: pdf\nuse: when: needed\ndescription: >\n  Fill\n  forms\ntags:\n  - a\n  - b\n---\nBody\n",
		"alias cycle":           "---\nname: pdf\ndescription: Fill forms\ntags: [a, b]\nmetadata: &m {hermes: *m}\n---\nBody\n",
	} {
		doc := Parse([]byte(saved))
		if doc.Name != "pdf" || doc.Description != "Fill forms" || !slices.Equal(doc.Tags, []string{"a", "b"}) || doc.Body != "Body\n" {
			t.Errorf("%s: got %+v", name, doc)
		}
		if got := RecordName([]byte(saved)); got != "pdf" {
			t.Errorf("%s: the record's name is %q", name, got)
		}
	}
}

func TestOversizeFrontmatterIsNotParsed(t *testing.T) {
	doc := Parse([]byte("---\nname: a\n" + strings.Repeat("#\n", MaxFrontmatter) + "---\n"))
	if !errors.Is(doc.Problem, ErrFrontmatterTooLarge) {
		t.Errorf("got %v", doc.Problem)
	}
}

func TestEditsLeaveOtherBytesAlone(t *testing.T) {
	const crlf = "\ufeff---\r\n# a comment\r\ndescription: >\r\n  Old\r\n\r\n  words\r\n\r\nmetadata:\r\n  tags:\r\n  - a\r\n  x:   1\r\n---\r\nBody"
	for _, tt := range []struct{ got, want string }{
		{string(SetText([]byte(crlf), "description", "yes")), strings.Replace(crlf, ">\r\n  Old\r\n\r\n  words", `"yes"`, 1)},
		{string(SetList([]byte(crlf), "tags", []string{"a", "b, c"})), strings.Replace(crlf, "- a", "- a\r\n  - b, c", 1)},
		{string(SetText([]byte("# Bare\n"), "license", "MIT")), "---\nlicense: MIT\n---\n# Bare\n"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("---\nname: a\ntags:\n  - x\n---\nBody", "Use when: x\n---\nname: b")
	f.Add("no frontmatter", strings.Repeat("long words ", 30))
	f.Fuzz(func(t *testing.T, content, value string) {
		if made := Parse(New(Doc{Name: "n", Description: value, Tags: []string{value}, Body: "B"})); made.Name != "n" || made.Body != "\nB" || made.Problem != nil {
			t.Errorf("a description broke out of its field: %+v", made)
		}
		before, after := Parse([]byte(content)), Parse(SetText([]byte(content), "description", value))
		if before.Problem == nil && after.Problem != nil || before.HasFrontmatter && before.Body != after.Body {
			t.Errorf("the edit damaged the file: %+v", after)
		}
	})
}
