package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/install"
	"curator/repo"
)

func (a *app) uninstallCommand() *cli.Command {
	return &cli.Command{
		Name:      "uninstall",
		Usage:     "move installed skills to .archive/, local edits and all",
		ArgsUsage: "SKILL...",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "force", Usage: "uninstall a skill even if a cron job uses it"}},
		Action:    a.uninstall,
	}
}

func (a *app) uninstall(c *cli.Context) error {
	return a.write("Nothing to uninstall.", func(r *repo.Repo) ([]change.Landed, error) {
		return install.Uninstall(c.Context, r, c.Args().Slice(), c.Bool("force"))
	})
}
