package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/repo"
	"curator/transitions"
)

func (a *app) revertCommand() *cli.Command {
	return &cli.Command{
		Name:  "revert",
		Usage: "undo changes, or a whole run, with new commits",
		Description: "ID is a hash from log, any git revision, or a range OLD..NEW. Later edits are kept. " +
			"A conflict changes nothing.",
		ArgsUsage: "[ID...]",
		Flags:     []cli.Flag{&cli.StringFlag{Name: "run", Usage: "undo every change of this `RUN`"}},
		Action:    a.revert,
	}
}

func (a *app) revert(c *cli.Context) error {
	run := c.String("run")
	if (run != "") == (c.NArg() > 0) {
		return wrongCallf(c, "either name changes or pass --run")
	}
	return a.write("Nothing to undo.", func(r *repo.Repo) ([]change.Landed, error) {
		if run != "" {
			return transitions.RevertRun(c.Context, r, run)
		}
		return transitions.Revert(c.Context, r, c.Args().Slice())
	})
}
