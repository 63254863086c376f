package hermes

import (
	"slices"
	"testing"

	"curator/internal/testenv"
)

func TestBindingsReadAlikeHoweverTheyAreWritten(t *testing.T) {
	for name, content := range map[string]string{
		"plain":          "slack:\n  channel_skill_bindings:\n    - skills: [cards]\n",
		"BOM and CRLF":   "\ufeffslack:\r\n  channel_skill_bindings:\r\n    - skill: cards\r\n",
		"a merged alias": "base: &base {skills: [cards]}\nslack:\n  channel_skill_bindings:\n    - <<: *base\n",
		"a cycle":        "routes: &all\n  again: *all\n  push: {skills: [cards]}\n",
		"not YAML":       "slack:\n\tchannel_skill_bindings: [{skills: [cards\n",
	} {
		home := t.TempDir()
		testenv.Write(t, home, map[string]string{"config.yaml": content})
		bindings, err := ReadBindings(home)
		if err != nil || !slices.ContainsFunc(bindings, func(b Binding) bool { return slices.Contains(b.Skills, "cards") }) {
			t.Errorf("%s: got %v, %v", name, bindings, err)
		}
	}
}
