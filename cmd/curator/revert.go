package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/transitions"
)

func (a *app) revertCommand() *cli.Command {
	return &cli.Command{
		Name:        "revert",
		Usage:       "undo changes, or a whole run, with new commits",
		Description: "ID is a change's id, any git revision, or a range OLD..NEW. Later edits are kept. A conflict changes nothing.",
		ArgsUsage:   "[ID...]",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "run", Usage: "undo every change of this `RUN`"}},
		Action:      a.revert,
	}
}

func (a *app) revert(c *cli.Context) error {
	run := c.String("run")
	if (run != "") == (c.NArg() > 0) {
		return wrongCallf(c, "either name changes or pass --run")
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	var landed []change.Landed
	if run != "" {
		landed, err = transitions.RevertRun(c.Context, r, run)
	} else {
		landed, err = transitions.Revert(c.Context, r, c.Args().Slice())
	}
	if err != nil {
		return err
	}
	return a.printLanded(landed, "Nothing to undo.")
}
