package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/install"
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
	r, err := a.open()
	if err != nil {
		return err
	}
	landed, err := install.Uninstall(c.Context, r, c.Args().Slice(), c.Bool("force"))
	if err != nil {
		return err
	}
	return a.printLanded(landed, "Nothing to uninstall.")
}
