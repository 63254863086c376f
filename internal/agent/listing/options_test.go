package listing_test

import (
	"path/filepath"
	"slices"
	"testing"

	known "curator/internal/agent"
	"curator/internal/agent/listing"
	"curator/internal/testenv"
	"curator/internal/text"
)

func TestReadOptions(t *testing.T) {
	read := func(a *known.Agent, files map[string]string) (listing.Options, error) {
		home := t.TempDir()
		testenv.Write(t, home, files)
		return listing.ReadOptions(a, filepath.Join(home, "."+a.Name), func(string) string { return "" })
	}
	claude, err := read(known.Claude, map[string]string{
		".claude/settings.json": text.BOM + "{\r\n" + `"model": "claude-sonnet-4-5", "skillListingBudgetFraction": 0.02}`,
		".claude.json":          `{"skillUsage": {"a.b": {"usageCount": 3, "lastUsedAt": 1700000000000}}}`,
	})
	if err != nil || claude.Window != 200_000 || claude.Budget != 4000 || claude.Uses["a.b"].Count != 3 {
		t.Errorf("claude: %+v, %v", claude, err)
	}
	codex, err := read(known.Codex, map[string]string{".codex/config.toml": text.BOM +
		"model_context_window = 100000\r\n[features]\nomit_skill_descriptions = false\n" +
		"[[skills.config]]\npath = '/skills/off/SKILL.md'\nenabled = false\n"})
	if err != nil || codex.Window != 100_000 || !codex.Descriptions || !slices.Equal(codex.Disabled, []string{"off"}) {
		t.Errorf("codex: %+v, %v", codex, err)
	}
	if _, err := read(known.Codex, map[string]string{".codex/config.toml": "= ="}); err == nil {
		t.Error("damaged settings read as the defaults, with no word")
	}
}
