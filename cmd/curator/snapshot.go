package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/repo"
)

func (a *app) snapshotCommand() *cli.Command {
	return &cli.Command{
		Name:        "snapshot",
		Usage:       "commit the edits made outside curator",
		Description: "Every command that writes does this first. Run by a person, this one also commits edits to locked skills. Staged work is left alone.",
		Flags:       []cli.Flag{reasonFlag()},
		Action:      a.snapshot,
	}
}

func (a *app) snapshot(c *cli.Context) error {
	r, err := a.open()
	if err != nil {
		return err
	}
	mode := repo.Normal
	if c.IsSet("reason") {
		mode = repo.Manual
	}
	var landed []change.Landed
	err = r.Write(c.Context, mode, func(tx *repo.Tx) error {
		unstaged := slices.DeleteFunc(tx.Edits(), func(edit repo.Edit) bool { return edit.Staged })
		tx.Record(change.Header{Action: change.Snapshot, Reason: c.String("reason")}, unstaged)
		landed = slices.DeleteFunc(slices.Clone(tx.Applied), func(c change.Landed) bool { return c.Action.Kind().Begins })
		return nil
	})
	if err != nil {
		return err
	}
	return a.printLanded(landed, "Everything is committed.")
}
