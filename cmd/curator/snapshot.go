package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/repo"
	"curator/transitions"
)

func (a *app) snapshotCommand() *cli.Command {
	return &cli.Command{
		Name:  "snapshot",
		Usage: "commit the edits made outside curator",
		Description: "Every command that writes does this first. Run by a person, " +
			"this one also commits edits to locked skills. Staged work is left alone.",
		Flags:  []cli.Flag{reasonFlag()},
		Action: a.snapshot,
	}
}

func (a *app) snapshot(c *cli.Context) error {
	return a.write("Everything is committed.", func(r *repo.Repo) ([]change.Landed, error) {
		return transitions.Snapshot(c.Context, r, c.String("reason"))
	})
}
