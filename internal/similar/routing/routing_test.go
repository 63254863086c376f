package routing

import (
	"fmt"
	"strings"
	"testing"
)

func TestShownCutsAsHermesDoes(t *testing.T) {
	sixty := strings.Repeat("字", 60)
	for in, want := range map[string]string{
		`"Quoted"`:  "Quoted",
		sixty:       sixty,
		sixty + "x": strings.Repeat("字", 57) + "...",
	} {
		if got := Shown(in); got != want {
			t.Errorf("Shown(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFinds(t *testing.T) {
	dump := Entry{"pg-dump", "pg-dump", "Dump PostgreSQL databases every night"}
	for _, tt := range []struct {
		name             string
		source, umbrella Entry
		rivals           int
		want             bool
	}{
		{"a description on the subject", dump, Entry{"u", "backups", "PostgreSQL dumps and restores"}, 0, true},
		{"the name counts", dump, Entry{"u", "postgresql", "Chores"}, 0, true},
		{"a vague description", dump, Entry{"u", "chores", "Use this for all of the things"}, 0, false},
		{"words past the cut are not seen", dump, Entry{"u", "chores", strings.Repeat("Chores. ", 8) + "PostgreSQL dumps"}, 0, false},
		{"four closer skills", dump, Entry{"u", "chores", "Databases"}, Within - 1, true},
		{"five closer skills", dump, Entry{"u", "chores", "Databases"}, Within, false},
		{"Chinese", Entry{"a", "a", "整理每月发票并归档"}, Entry{"u", "u", "发票处理"}, 0, true},
		{"a subject that only the source's name gives", Entry{"a", "git-rebase", "Rewrite history"}, Entry{"u", "u", "Git workflows"}, 0, true},
		{"a category that only the source's name matches", Entry{"a", "git-rebase", "Rewrite history"}, Entry{"git/u", "u", "Chores"}, 0, false},
		{"a longer form", Entry{"a", "a", "Dump Postgres"}, Entry{"u", "u", "PostgreSQL backups"}, 0, true},
		{"a shorter form", dump, Entry{"u", "u", "Postgres backups"}, 0, true},
		{"a short word is no form of a long one", Entry{"a", "a", "Set up auth"}, Entry{"u", "u", "Authority records"}, 0, false},
		{"a shared start is no shared word", Entry{"a", "a", "Generate images"}, Entry{"u", "u", "General chores"}, 0, false},
		{"one word written as two", Entry{"a", "a", "Back up the server"}, Entry{"u", "u", "Backups"}, 0, true},
		{"a subject among details", Entry{"a", "backups", "Backups: dump PostgreSQL databases"}, Entry{"u", "backups", "Chores"}, Within, true},
		{"no description", Entry{"a", "invoice-sorter", ""}, Entry{"u", "u", "Invoices"}, 0, true},
	} {
		index := New([]Entry{tt.source, {"lights", "lights", "Dim the lights"}})
		for i := range tt.rivals {
			index.Put(Entry{fmt.Sprint("rival", i), "rival", "Dump PostgreSQL databases"})
		}
		index.Remove(tt.source.Path)
		index.Put(tt.umbrella)
		if got := index.Finds(tt.source, tt.umbrella.Path); got != tt.want {
			t.Errorf("%s: found is %v, want %v", tt.name, got, tt.want)
		}
	}
}

func TestSuggest(t *testing.T) {
	umbrella := Entry{"u", "chores", "Various"}
	sources := []Entry{{"a", "a", "Dump PostgreSQL"}, {"b", "b", "Restore PostgreSQL"}, {"c", "c", "整理发票"}}
	index := New([]Entry{umbrella})
	keywords := index.Suggest(umbrella, sources)
	if index.Finds(sources[0], "u") {
		t.Error("the suggestion was left in the index")
	}
	index.Put(Entry{"u", "chores", keywords})
	for _, source := range sources {
		if !index.Finds(source, "u") {
			t.Errorf("%q does not lead to %q", keywords, source.Description)
		}
	}
	for i := range 10 {
		sources = append(sources, Entry{Description: fmt.Sprintf("subject%c", 'a'+i)})
	}
	if got := index.Suggest(umbrella, sources); got != "" {
		t.Errorf("%q cannot cover 13 subjects", got)
	}
}

func TestTokensCountOnlyWhatIsShown(t *testing.T) {
	long := []Entry{{"a/x", "x", strings.Repeat("word ", 200)}}
	if got := Tokens(long); got < 15 || got > 25 {
		t.Errorf("got %d tokens for one line of about 75 characters", got)
	}
}
