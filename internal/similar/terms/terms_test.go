package terms

import (
	"slices"
	"strings"
	"testing"
)

func TestAppend(t *testing.T) {
	for in, want := range map[string]string{
		"Use the pg_dump tool, v2 (2026)": "pg dump tool",
		"微信公众号的采集":                        "微信 信公 公众 众号 采集",
		"用Playwright采集":                   "playwright 采集",
		"ＡＰＩ Größe":                       "api größe",
		strings.Repeat("ab", 30):          "",
	} {
		v := NewVocabulary()
		var got []string
		for _, id := range v.Append(nil, in) {
			got = append(got, v.Spelling(id))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", in, got, want)
		}
	}
}

func TestFormsOfAWordAreOneTerm(t *testing.T) {
	for _, forms := range []string{"collect collector collectors collection collecting", "debug debugging", "query queries", "restore restores restoring"} {
		if ids := slices.Compact(NewVocabulary().Append(nil, forms)); len(ids) != 1 {
			t.Errorf("%q gives %d terms", forms, len(ids))
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("Back up 数据库 \xff nightly")
	f.Fuzz(func(t *testing.T, s string) {
		v := NewVocabulary()
		if first, again := v.Append(nil, s), v.Append(nil, s); !slices.Equal(first, again) {
			t.Errorf("%q gives %v, then %v", s, first, again)
		}
	})
}
