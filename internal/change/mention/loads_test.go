package mention

import "testing"

func TestANameIsRenamedOnlyWhereItLoadsASkill(t *testing.T) {
	rename := func(load Load, _ bool) Load {
		if load.Name == "pg-dump" {
			return Load{Name: "postgres"}
		}
		return load
	}
	for text, want := range map[string]string{
		"Use the `pg-dump` skill.":          "Use the `postgres` skill.",
		"Sibling skills: `pg-dump`":         "Sibling skills: `postgres`",
		"- 兄弟技能: `pg-dump` (备份)":            "- 兄弟技能: `postgres` (备份)",
		"相关技能：`pg-dump`":                    "相关技能：`postgres`",
		"This skill runs `pg-dump` nightly": "This skill runs `pg-dump` nightly",
		"本技能运行 `pg-dump`":                   "本技能运行 `pg-dump`",
	} {
		if got := RenameLoads(text, rename); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
