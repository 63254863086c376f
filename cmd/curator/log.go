package main

import (
	"cmp"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/history"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) logCommand() *cli.Command {
	return &cli.Command{
		Name:  "log",
		Usage: "list the changes, newest first",
		Description: "With SKILL it follows the skill across moves and merges, " +
			"also if it is archived or deleted, and adds the agent's edits from before the history began.",
		ArgsUsage: "[SKILL]",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "show at most `N`", DefaultText: "all"},
			&cli.StringFlag{Name: "run", Usage: "show the changes of one `RUN`"},
		},
		Action: a.viewed(a.log),
	}
}

func (a *app) logEntries(c *cli.Context, v *repo.View) ([]history.Entry, error) {
	query := history.Query{Limit: c.Int("limit"), Run: c.String("run")}
	if c.NArg() == 0 {
		return history.Log(c.Context, v, query)
	}
	entries, err := history.Lineage(c.Context, v, a.sources(c, v).Calls, c.Args().First())
	entries = slices.DeleteFunc(entries, func(entry history.Entry) bool {
		return query.Run != "" && entry.Run != query.Run
	})
	if query.Limit > 0 {
		entries = entries[:min(len(entries), query.Limit)]
	}
	return entries, err
}

func (a *app) log(c *cli.Context, v *repo.View) error {
	entries, err := a.logEntries(c, v)
	switch {
	case err != nil:
		return err
	case a.json || len(entries) == 0:
		a.printf("No changes yet.\n")
		return a.printJSON(entries)
	}
	return a.page(func(w io.Writer) error {
		for _, entry := range entries {
			by := ""
			if entry.Author != "" {
				by = "  by " + text.Line(entry.Author)
			}
			if len(entry.Sessions) > 1 {
				by += "  sessions " + text.Line(text.List(entry.Sessions, 3))
			} else if entry.Session != "" {
				by += "  session " + text.Line(entry.Session)
			}
			fprintf(w, "%s  %s  %-8s  %s%s\n", a.style(yellow, cmp.Or(entry.ShownID, "state.db")),
				entry.Time.Local().Format("2006-01-02 15:04"),
				text.Line(string(entry.Actor)), text.Line(entry.Subject), a.style(dim, by))
		}
		return nil
	})
}
