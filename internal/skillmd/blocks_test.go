package skillmd

import (
	"slices"
	"strings"
	"testing"
)

const sample = "\n# Title\n\nTwo\nlines.\n\n- one\n  - nested\n\n  ```\n  in item\n  ```\n-\n2. two\n\nUnder\n=====\n" +
	"Before a table:\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```sh\n# no heading\n\n- no item\n```\n***\n[x]: https://x.test\n\n> quoted\n\n~~~\nopen"

func TestBlocks(t *testing.T) {
	want := []string{
		"heading # Title", "paragraph Two", "item - one", "item -", "item 2. two", "heading Under", "paragraph Before a table:",
		"table | a | b |", "code ```sh", "rule ***", "paragraph [x]: https://x.test", "paragraph > quoted", "code ~~~",
	}
	for _, body := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		var got []string
		for _, block := range Blocks(body) {
			first, _, _ := strings.Cut(block.Standalone(), "\n")
			got = append(got, string(block.Kind)+" "+first)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

func FuzzBlocksKeepEveryByte(f *testing.F) {
	for _, body := range []string{sample, "\ufeff", "\n\n", "\ufeff- a\r\n- b", "a\rb\r\r# c", "\tcode\n\xff\x00"} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var joined strings.Builder
		for _, block := range Blocks(body) {
			joined.WriteString(block.Text)
			block.Words()
		}
		if joined.String() != body {
			t.Errorf("got %q", joined.String())
		}
	})
}

func TestWords(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		same bool
	}{
		{"Never  run\r\nit.", "- **NEVER** run *it*.", true},
		{"## Set up", "Set Up\n---", true},
		{"3. Run `make`", "* run make", true},
		{"```sh\nls -l  \n```", "    ls -l", true},
		{"|a|b|\n|-|-|\n|1|2|", "| A | B |\n|:--|--:|\n| 1 | 2 |", true},
		{"Keep it < 5", "Keep it > 5", false},
		{"> 5 items", "5 items", false},
		{"Use <file> here", "Use here", false},
		{"Pass -f to it", "Pass -F to it", false},
		{"Pass -t a", "Pass -t A", false},
		{"Run `Make`", "Run `make`", false},
		{"Do not delete it", "Do delete it", false},
		{"Do not delete it", "delete it", false},
		{"~~Delete it~~", "Delete it", false},
		{"Wait 1.5 s", "Wait 15 s", false},
		{"Up to 5 MB", "Up to 5 Mb", false},
		{"Add -5", "Add 5", false},
		{"Remove *.log", "Remove .log", false},
		{"It is 2*3*4", "It is 234", false},
		{"Edit __init__ now", "Edit init now", false},
		{"Open Docs/a.md", "Open docs/a.md", false},
		{"[x](https://a.test)", "[x](https://b.test)", false},
		{"- [x] done", "- [ ] done", false},
		{"```\nif a:\n  b\nc\n```", "```\nif a:\n  b\n  c\n```", false},
		{"```\n# rm x\n```", "```\nrm x\n```", false},
		{"- Run:\n  ```\n  echo A\n  ```", "- Run:\n  ```\n  echo a\n  ```", false},
	} {
		if a, b := Blocks(tt.a)[0].Words(), Blocks(tt.b)[0].Words(); (a == b) != tt.same {
			t.Errorf("%q gives %q, and %q gives %q", tt.a, a, tt.b, b)
		}
	}
}
