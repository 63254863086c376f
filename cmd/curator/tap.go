package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/internal/install/hub"
	"curator/repo"
)

func (a *app) tapCommand() *cli.Command {
	return &cli.Command{
		Name:  "tap",
		Usage: "choose the repositories that search looks in",
		Subcommands: []*cli.Command{
			{
				Name: "add", Usage: "search owner/repo[/folder], or a git URL, from now on", ArgsUsage: "REPO",
				Action: a.changeTap("Added", install.AddTap),
			},
			{Name: "list", Usage: "list the taps", Action: a.opened(a.listTaps)},
			{
				Name: "remove", Usage: "stop searching a repository", ArgsUsage: "REPO",
				Action: a.changeTap("Removed", install.RemoveTap),
			},
		},
	}
}

func (a *app) changeTap(verb string, edit func(context.Context, *repo.Repo, hub.Tap) error) cli.ActionFunc {
	return a.opened(func(c *cli.Context, r *repo.Repo) error {
		tap, err := hub.ParseTap(c.Args().First())
		if err != nil {
			return err
		}
		if err := edit(c.Context, r, tap); err != nil {
			return err
		}
		a.printf("%s the tap %s\n", verb, tap.Repo)
		return a.printJSON(tap)
	})
}

func (a *app) listTaps(_ *cli.Context, r *repo.Repo) error {
	own, err := install.Taps(r.StateDir())
	if err != nil {
		return err
	}
	type entry struct {
		hub.Tap
		Default bool `json:"default"`
	}
	var entries []entry
	rows := [][]string{{"REPOSITORY", "FOLDER", ""}}
	for i, tap := range slices.Concat(own, hub.DefaultTaps()) {
		entries = append(entries, entry{tap, i >= len(own)})
		rows = append(rows, []string{tap.Repo, tap.Path, map[bool]string{true: "default"}[i >= len(own)]})
	}
	a.printTable(rows)
	return a.printJSON(entries)
}
