package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/library"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

func yesFlag(usage string) cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: usage}
}

func (a *app) pruneCommand() *cli.Command {
	return &cli.Command{
		Name:  "prune",
		Usage: "archive the agent's and adopted skills that have been idle for some days",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "days", Value: 90, Usage: "archive after `N` idle days"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only list them"},
			yesFlag("do not ask"),
		},
		Action: a.prune,
	}
}

func (a *app) prune(c *cli.Context) error {
	days := c.Int("days")
	if days < 1 {
		return wrongCallf(c, "--days must be at least 1")
	}
	return a.read(func(v *repo.View) error {
		idle := transitions.Idle(v, days)
		if c.Bool("dry-run") || len(idle) == 0 {
			return a.printSkills(v, idle, "No skill has been idle for "+text.Count(days, "day")+".")
		}
		if !c.Bool("yes") {
			for _, skill := range idle {
				a.note("%s  %s", skill.Path, transitions.ArchiveIdle(skill, v.Now).Reason)
			}
		}
		if err := a.confirm(c.Bool("yes"), "Archive "+text.Count(len(idle), "skill")+"?"); err != nil {
			return err
		}
		landed, err := transitions.Prune(c.Context, v.Repo, library.Paths(idle), days)
		if err != nil {
			return err
		}
		return a.printLanded(landed, "Nothing was archived.")
	})
}
