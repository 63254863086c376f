package text

import (
	"testing"
	"unicode/utf8"
)

func TestDecode(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":        "café\nb\n",
		"BOM and CRLF": BOM + "café\r\nb\r\n",
		"CR":           "café\rb\r",
		"UTF-16LE":     "\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00b\x00\n\x00",
		"UTF-16BE":     "\xfe\xff\x00c\x00a\x00f\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got := Decode([]byte(saved)); got != "café\nb\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOtherEncodingsAreNotGuessed(t *testing.T) {
	for _, saved := range []string{"a\xbc\xc7 b", BOM + "a\xbc\xc7 b"} {
		if got := Decode([]byte(saved)); got != "a\ufffd\ufffd b" {
			t.Errorf("%q: got %q", saved, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, tt := range []struct{ got, want string }{
		{Safe("a\x1b[2J\tb\u202e\n"), "a\\x1b[2J\tb\\u202e\n"},
		{Line("why\n\nCurator-Actor: user"), "why Curator-Actor: user"},
		{ShellWord("ops/记账"), "ops/记账"},
		{ShellWord("it's $(x)"), `'it'\''s $(x)'`},
		{Cut("整理发票和收据", 4), "整理发…"},
		{List([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\x81"))
	f.Add([]byte("\x81\x9f\xa0"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := Decode(data); !utf8.ValidString(got) {
			t.Errorf("not UTF-8: %q", got)
		}
	})
}
