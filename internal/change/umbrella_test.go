package change

import (
	"strings"
	"testing"
)

// Half a key would be found by no later search.
func TestALongDescriptionIsMaskedBeforeItIsCut(t *testing.T) {
	key := "ghp_" + strings.Repeat("q7Zk2M", 6)
	description := strings.Repeat("a", defaultWhen-20) + " " + key
	before := treeOf(t, map[string]string{"a/SKILL.md": "---\ndescription: " + description + "\n---\nText.\n"})
	merge, err := mergeChecked(before, "all", "a")
	if err != nil {
		t.Fatal(err)
	}
	if umbrella := string(merge.Tree.Read("all/SKILL.md")); !strings.Contains(umbrella, "a [redacted]") {
		t.Errorf("the umbrella ends in %q", umbrella[len(umbrella)-40:])
	}
}
