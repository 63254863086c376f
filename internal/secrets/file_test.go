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
