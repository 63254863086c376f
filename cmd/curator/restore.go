package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"curator/transitions"
)

func (a *app) restoreCommand() *cli.Command {
	return &cli.Command{
		Name:  "restore",
		Usage: "bring archived, merged or deleted skills back",
		Description: "A skill returns to its original path, from the archive or else from history. " +
			"A merged skill is taken out of its umbrella.",
		ArgsUsage: "[SKILL...]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "at", Usage: "take the version of a change, a `COMMIT` or a date"},
			&cli.BoolFlag{Name: "missing", Usage: "restore every skill that was deleted outside curator"},
		},
		Action: a.restore,
	}
}

func (a *app) restore(c *cli.Context) error {
	if c.NArg() == 0 && !c.Bool("missing") {
		return wrongCallf(c, "name a skill, or pass --missing")
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	landed, err := transitions.Restore(c.Context, r,
		transitions.RestoreRequest{Skills: c.Args().Slice(), At: c.String("at"), Missing: c.Bool("missing")})
	if err != nil && len(landed) == 0 {
		return err
	}
	return cmp.Or(a.printLanded(landed, "Nothing to restore."), err)
}
