package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"curator/internal/history"
	"curator/internal/layout"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) logCommand() *cli.Command {
	return &cli.Command{
		Name:      "log",
		Usage:     "list the changes, newest first",
		ArgsUsage: "[SKILL]",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "show at most `N`", DefaultText: "all"},
			&cli.StringFlag{Name: "run", Usage: "show the changes of one `RUN`"},
		},
		Action: func(c *cli.Context) error { return a.read(func(v *repo.View) error { return a.log(c, v) }) },
	}
}

func (a *app) log(c *cli.Context, v *repo.View) error {
	query := history.Query{Limit: c.Int("limit"), Run: c.String("run")}
	if c.NArg() > 0 {
		skill, err := v.Library.Find(c.Args().First())
		if err != nil {
			return err
		}
		query.Paths = []string{skill.Path, layout.ArchiveDir + "/" + skill.Path}
	}
	entries, err := history.Log(c.Context, v, query)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(entries)
	case len(entries) == 0:
		a.printf("No changes yet.\n")
		return nil
	}
	return a.page(func(w io.Writer) error {
		for _, entry := range entries {
			session := ""
			if entry.Session != "" {
				session = "  session " + text.Line(entry.Session)
			}
			fprintf(w, "%s  %s  %-8s  %s%s\n", a.style(yellow, entry.ID), entry.Time.Local().Format("2006-01-02 15:04"),
				text.Line(string(entry.Actor)), text.Line(entry.Subject), a.style(dim, session))
		}
		return nil
	})
}
