package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/repo"
	"curator/transitions"
)

func (a *app) mergeCommand() *cli.Command {
	return &cli.Command{
		Name:        "merge",
		Usage:       "merge skills into an umbrella, losing nothing",
		Description: "Each skill is copied whole behind the umbrella's router and then archived, in one commit.",
		ArgsUsage:   "SKILL...",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "into", Usage: "the umbrella: a skill, or the `NAME` or path of a new one"},
			&cli.StringFlag{Name: "description", Usage: "the umbrella's description, as `TEXT`"},
			&cli.StringFlag{Name: "overview", Usage: "`TEXT` to put above the umbrella's index"},
			reasonFlag(),
		},
		Action: a.merge,
	}
}

func (a *app) merge(c *cli.Context) error {
	if c.String("into") == "" {
		return wrongCallf(c, "name the umbrella with --into")
	}
	return a.write("Nothing to merge.", func(r *repo.Repo) ([]change.Landed, error) {
		return transitions.Merge(c.Context, r, transitions.MergeRequest{
			Skills: c.Args().Slice(), Into: c.String("into"),
			Description: c.String("description"), Overview: c.String("overview"), Reason: c.String("reason"),
		})
	})
}
