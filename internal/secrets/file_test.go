package secrets

import (
	"slices"
	"strings"
	"testing"
)

func TestAKeyIsFoundOnceInAnyEncoding(t *testing.T) {
	key := "ghp_" + random(1, base62, 36)
	wide := strings.Join(strings.Split("see\n"+key, ""), "\x00")
	for name, saved := range map[string]string{
		"GBK":               "\xc3\xdc\xd4\xbf\n\xc3\xdc\xd4\xbf" + key,
		"UTF-16LE":          "\xff\xfe" + wide + "\x00",
		"UTF-16LE, no mark": wide + "\x00",
		"UTF-16BE, no mark": "\x00" + wide,
		"binary":            "\x00\x01\x02\x03\nname\x00" + key + "\x00",
	} {
		var values []string
		InFile("a.md", []byte(saved), func(_ Finding, value string) { values = append(values, value) })
		if !slices.Equal(values, []string{key}) {
			t.Errorf("%s: got %q", name, values)
		}
	}
}

func TestAMaskedLineShowsTheSurroundingsAndNoSecret(t *testing.T) {
	token := "ghp_" + random(1, base62, 36)
	content := "First.\r\n" + strings.Repeat("word ", 100) + "use " + token + " or " + token + " here\x1b[2J\r\n"
	got := MaskedLine("notes.md", []byte(content), 2, 80)
	if !strings.Contains(got, "use [redacted] or [redacted] here") || strings.ContainsAny(got, "\x1b\r_") {
		t.Errorf("got %q", got)
	}
	if got := MaskedLine("notes.md", []byte(content), 9, 80); got != "" {
		t.Errorf("past the end: got %q", got)
	}
}
