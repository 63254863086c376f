package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/repo"
	"curator/transitions"
)

func reasonFlag() cli.Flag {
	return &cli.StringFlag{Name: "reason", Aliases: []string{"m"}, Usage: "say why, as `TEXT` in the commit"}
}

func (a *app) archiveCommand() *cli.Command {
	return &cli.Command{
		Name:      "archive",
		Usage:     "move skills to .archive/",
		ArgsUsage: "SKILL...",
		Flags: []cli.Flag{
			reasonFlag(),
			&cli.BoolFlag{Name: "force", Usage: "archive a skill even if a cron job or a setting loads it"},
		},
		Action: a.archive,
	}
}

func (a *app) archive(c *cli.Context) error {
	return a.write("Nothing to archive.", func(r *repo.Repo) ([]change.Landed, error) {
		return transitions.Archive(c.Context, r,
			transitions.ArchiveRequest{Skills: c.Args().Slice(), Reason: c.String("reason"), Force: c.Bool("force")})
	})
}
