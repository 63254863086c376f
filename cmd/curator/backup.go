package main

import (
	"github.com/urfave/cli/v2"

	"curator/repo"
	"curator/transitions"
)

func (a *app) backupCommand() *cli.Command {
	return &cli.Command{
		Name:        "backup",
		Usage:       "tag the library as it is now, for a later rollback",
		Description: "A backup is a git tag in the same repository. To keep a copy on another machine, use sync.",
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "reason", Value: "manual",
			Usage: "label the backup with this `TEXT`",
		}},
		Action: a.opened(a.backup),
	}
}

func (a *app) backup(c *cli.Context, r *repo.Repo) error {
	backup, err := transitions.Backup(c.Context, r, c.String("reason"))
	if err != nil {
		return err
	}
	a.printf("Backed up as %s.\nGo back to it with: %s\n", a.style(yellow, backup.ID),
		a.command("rollback", "--id", backup.ID))
	return a.printJSON(backup)
}
