package search

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"curator/internal/testenv"
)

// skill gives a document whose files have these texts.
func skill(t *testing.T, name, description string, texts ...string) Document {
	document, dir := Document{Name: name, Description: description}, t.TempDir()
	for i, text := range texts {
		file := []string{"SKILL.md", "reference.md"}[i]
		testenv.Write(t, dir, map[string]string{file: text})
		document.Files = append(document.Files, filepath.Join(dir, file))
	}
	return document
}

func find(t *testing.T, documents []Document, words string, limit int) Result {
	t.Helper()
	result, err := Find(t.Context(), documents, words, limit)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func names(documents []Document, result Result) string {
	var names []string
	for _, hit := range result.Hits {
		names = append(names, documents[hit.Document].Name)
	}
	return strings.Join(names, " ")
}

func TestOrder(t *testing.T) {
	documents := []Document{
		skill(t, "none", "Other things", "Other things", "Other things"),
		skill(t, "reference", "Other things", "Other things", "An invoice"),
		skill(t, "body", "Other things", "An invoice", "Other things"),
		skill(t, "described", "An invoice", "Other things", "Other things"),
		skill(t, "invoices", "Other things", "Other things", "Other things"),
		skill(t, "rare", "Other things", "Some taxes", "Other things"),
	}
	if got := names(documents, find(t, documents, "invoice", 0)); got != "invoices described body reference" {
		t.Errorf("got %s", got)
	}
	result := find(t, documents, "the invoice, taxes and zebras", 1)
	if names(documents, result) != "rare" || result.Total != 5 || !slices.Equal(result.Missing, []string{"zebras"}) {
		t.Errorf("got %+v", result)
	}
}

func TestTheDescriptionMayBeLeftToTheFile(t *testing.T) {
	documents := []Document{
		skill(t, "other-key", "", "---\ndescription: Other\nauthor: An invoice\n---\n"),
		skill(t, "in-body", "", "---\nname: a\n---\ndescription: An invoice or two\n"),
		skill(t, "folded", "", "\ufeff---\r\ndescription: >\r\n  Other\r\n\r\n  invoice\r\na: A long name\r\n---\r\n"),
	}
	if got := names(documents, find(t, documents, "invoice", 0)); got != "folded other-key in-body" {
		t.Errorf("got %s", got)
	}
}

func TestWhatMatches(t *testing.T) {
	for _, tt := range []struct {
		words, text string
		want        bool
	}{
		{"pdf", "Reads PDFs", true},
		{"ＰＤＦ", "读取pdf文件", true},
		{"collecting", "A COLLECTOR", true},
		{"query", "Slow queries", true},
		{"art", "Start an article", false},
		{"ОТЧЁТ", "Годовой Отчёт", true},
		{"cafe\u0301", "CAFÉ", true},
		{"error 404", "Gives 404", true},
		{"猫 food", "小猫", true},
		{"how to", "How it goes", true},
		{"invoice", "\xff\xfei\x00n\x00v\x00o\x00i\x00c\x00e\x00", true},
		{"invoice", "\x00 invoice", false},
		{"invoice", strings.Repeat("filler\n", firstRead) + "invoice", true},
		{" .* ", "Anything", false},
	} {
		result := find(t, []Document{skill(t, "x", "", tt.text)}, tt.words, 0)
		if got := len(result.Hits) == 1 && result.Hits[0].Line.Text != ""; got != tt.want {
			t.Errorf("%q in %.40q: got %+v", tt.words, tt.text, result)
		}
	}
}

func TestChineseNeedsNoSpaces(t *testing.T) {
	documents := []Document{
		skill(t, "one", "", "微信支付"), skill(t, "both", "", "采集公众号和微信文章"), skill(t, "none", "", "天气预报"),
	}
	result := find(t, documents, "微信采集", 0)
	if names(documents, result) != "both one" || !slices.Equal(result.Hits[0].Words, []string{"微信", "采集"}) ||
		result.Missing != nil {
		t.Errorf("got %+v", result)
	}
	if spaced := find(t, documents, "微信 采集", 0); !reflect.DeepEqual(spaced, result) {
		t.Errorf("with a space: %+v", spaced)
	}
	if words := find(t, documents, "公众号", 0).Hits[0].Words; !slices.Equal(words, []string{"公众号"}) {
		t.Errorf("the words are %q", words)
	}
}

func TestTheLine(t *testing.T) {
	key := "ghp_" + "Zk3Qw8Lm2Xv9Rt5Yb7Nc1Hd4Fg6Js0PaUe8W"
	for text, want := range map[string]string{
		"---\r\ndescription: Send invoices\r\n---\r\nSend it\r\n  Send the Invoice\r\n": "Send the Invoice",
		strings.Repeat("长", 500) + "invoice" + strings.Repeat("长", 500):                 "长invoice长",
		"An invoice \x1b[2J " + key: "An invoice",
	} {
		document := skill(t, "x", "", text, "Nothing")
		line := find(t, []Document{document}, "send invoice", 0).Hits[0].Line
		if !strings.Contains(line.Text, want) || len([]rune(line.Text)) > lineLength ||
			strings.Contains(line.Text, "\x1b") || strings.Contains(line.Text, key) ||
			line.File != document.Files[0] || line.Number != max(1, strings.Count(text, "\n")) {
			t.Errorf("got %+v, want %q", line, want)
		}
	}
}

func TestAnUnreadableFileStopsNothing(t *testing.T) {
	document := skill(t, "x", "", "gone", "An invoice")
	if err := os.Remove(document.Files[0]); err != nil {
		t.Fatal(err)
	}
	if result := find(t, []Document{document}, "invoice", 0); len(result.Hits) != 1 || len(result.Unreadable) != 1 {
		t.Errorf("got %+v", result)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Find(ctx, []Document{document}, "invoice", 0); err == nil {
		t.Error("a cancelled search gave a result")
	}
}

func TestLowerChangesOnlyCapitals(t *testing.T) {
	for b := range 256 {
		want := byte(b)
		if b >= 'A' && b <= 'Z' {
			want += 'a' - 'A'
		}
		got := new(query).lower(bytes.Repeat([]byte{byte(b)}, 11))
		if !bytes.Equal(got, bytes.Repeat([]byte{want}, 11)) {
			t.Errorf("%#x became %q", b, got)
		}
	}
}
