package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/history"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

func (a *app) rollbackCommand() *cli.Command {
	return &cli.Command{
		Name:  "rollback",
		Usage: "take the whole library back to a backup, with a new commit",
		Description: "The point before each run counts as a backup. Today's pins and locks stay, " +
			"locked skills are left as they are, " +
			"and revert undoes the rollback.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "list", Usage: "list the backups, and change nothing"},
			&cli.StringFlag{
				Name: "id", Usage: "go back to this `BACKUP`, or to a change, a commit or a date",
				DefaultText: "the newest",
			},
			yesFlag("do not ask"),
		},
		Action: a.rollback,
	}
}

func (a *app) rollback(c *cli.Context) error {
	if c.Bool("list") {
		return a.read(func(v *repo.View) error { return a.listBackups(c, v) })
	}
	var r *repo.Repo
	var backup history.Backup
	if err := a.read(func(v *repo.View) (err error) {
		r = v.Repo
		backup, err = history.FindBackup(c.Context, v, c.String("id"))
		return err
	}); err != nil {
		return err
	}
	if !c.Bool("yes") {
		planned, err := transitions.Rollback(c.Context, r, repo.Dry, backup)
		if err != nil {
			return err
		}
		a.describeRollback(backup, planned)
		if len(planned.Landed) == 0 {
			return a.printLanded(nil, "Nothing to roll back.")
		}
		if err := a.confirm(false, "Roll back?"); err != nil {
			return err
		}
	}
	rolled, err := transitions.Rollback(c.Context, r, repo.Normal, backup)
	if err != nil {
		return err
	}
	if c.Bool("yes") {
		a.describeRollback(backup, rolled)
	}
	return a.printLanded(rolled.Landed, "Nothing to roll back.")
}

func (a *app) describeRollback(backup history.Backup, rolled transitions.Rolled) {
	a.note("Backup %s, %s (%s)", backup.ID, text.Ago(backup.Time, a.clock()), text.Line(backup.Reason))
	for _, group := range []struct {
		label  string
		skills []string
	}{
		{"comes back", rolled.Returned},
		{"gets its older text", rolled.Changed},
		{"leaves, and stays in history", rolled.Removed},
	} {
		if len(group.skills) > 0 {
			a.note("  %s: %s", group.label, text.List(group.skills, 8))
		}
	}
	for _, why := range rolled.Kept {
		a.note("  left as it is: %s", why)
	}
}

func (a *app) listBackups(c *cli.Context, v *repo.View) error {
	backups, err := history.Backups(c.Context, v)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "TAKEN", "COMMIT", "REASON"}}
	for _, backup := range backups {
		rows = append(rows, []string{backup.ID, text.Ago(backup.Time, v.Now), backup.Commit.Short(), backup.Reason})
	}
	return a.printList(backups, rows, "No backups yet. Take one with: "+a.command("backup"))
}
