package main

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) listCommand() *cli.Command {
	return &cli.Command{
		Name:  "list",
		Usage: "list the skills",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "archived", Usage: "list the archived ones instead"}},
		Action: a.viewed(func(c *cli.Context, v *repo.View) error {
			if c.Bool("archived") {
				return a.listArchived(c, v)
			}
			return a.printSkills(v, v.Library.Skills, "No skills in "+v.Dir+".")
		}),
	}
}

func (a *app) listArchivedCommand() *cli.Command {
	return &cli.Command{Name: "list-archived", Usage: "list the archived skills", Action: a.viewed(a.listArchived)}
}

func (a *app) listUnmanagedCommand() *cli.Command {
	return &cli.Command{
		Name:  "list-unmanaged",
		Usage: "list your own skills, which a run changes only after review",
		Action: a.viewed(func(_ *cli.Context, v *repo.View) error {
			return a.printSkills(v, v.Library.Unmanaged(), "No skill is unmanaged.")
		}),
	}
}

type listedSkill struct {
	Name         string         `json:"name"`
	Path         string         `json:"path"`
	Origin       library.Origin `json:"origin"`
	State        hermes.State   `json:"state"`
	Pinned       bool           `json:"pinned"`
	Locked       bool           `json:"locked"`
	Adopted      bool           `json:"adopted"`
	LastActivity time.Time      `json:"last_activity_at,omitzero"`
	// RestoresTo and Into are set for an archived skill.
	RestoresTo string `json:"restores_to,omitempty"`
	Into       string `json:"into,omitempty"`
}

func listed(skill *library.Skill) listedSkill {
	return listedSkill{
		Name: skill.Name, Path: skill.Path, Origin: skill.ShownOrigin(), State: skill.State,
		Pinned: skill.Pinned, Locked: skill.Locked, Adopted: skill.Adopted, LastActivity: skill.LastActivity().UTC(),
	}
}

func (a *app) printSkills(v *repo.View, skills []*library.Skill, otherwise string) error {
	entries := make([]listedSkill, len(skills))
	rows := [][]string{{"PATH", "ORIGIN", "STATE", "LAST ACTIVE", "NOTES"}}
	for i, skill := range skills {
		entries[i] = listed(skill)
		rows = append(rows, []string{
			skill.Path, string(skill.ShownOrigin()), string(skill.State),
			text.Ago(skill.LastActivity(), v.Now), notes(skill),
		})
	}
	return a.printList(entries, rows, otherwise)
}

// printList prints entries as JSON, or else rows as a table, or else otherwise.
func (a *app) printList(entries any, rows [][]string, otherwise string) error {
	switch {
	case a.json:
		return a.printJSON(entries)
	case len(rows) > 1:
		a.printTable(rows)
	default:
		a.printf("%s\n", otherwise)
	}
	return nil
}

func notes(skill *library.Skill) string {
	var found []string
	for _, mark := range []layout.Mark{layout.Locked, layout.Pinned, layout.Adopted} {
		if skill.Has(mark) {
			found = append(found, string(mark))
		}
	}
	if skill.CronJob != "" {
		found = append(found, "cron")
	}
	if skill.Binding != "" {
		found = append(found, "loaded by name")
	}
	if skill.Name != path.Base(skill.Path) {
		found = append(found, "named "+skill.Name)
	}
	return strings.Join(found, ", ")
}

func (a *app) listArchived(_ *cli.Context, v *repo.View) error {
	entries := []listedSkill{}
	rows := [][]string{{"NAME", "PATH", "MERGED INTO"}}
	for _, skill := range v.Library.Archived() {
		entry := listed(skill)
		entry.RestoresTo = v.State.LivePath(skill.Path)
		if removal := v.State.Removed[entry.RestoresTo]; removal.Archive == skill.Path {
			entry.Into = removal.Into
		}
		entries = append(entries, entry)
		rows = append(rows, []string{skill.Name, skill.Path, cmp.Or(entry.Into, "-")})
	}
	return a.printList(entries, rows, "No archived skills.")
}
