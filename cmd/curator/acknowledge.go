package main

import (
	"github.com/urfave/cli/v2"

	"curator/repo"
	"curator/transitions"
)

func (a *app) acknowledgeCommand() *cli.Command {
	return &cli.Command{
		Name:  "acknowledge",
		Usage: "take drifted or missing skills as they are",
		Description: "It changes no file. An edited skill then counts as patched, " +
			"and a deleted one is no longer missing.",
		ArgsUsage: "[SKILL...]",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "take every skill that drift reports"}, reasonFlag()},
		Action:    a.acknowledge,
	}
}

func (a *app) acknowledge(c *cli.Context) error {
	req := transitions.AcknowledgeRequest{Skills: c.Args().Slice(), All: c.Bool("all"), Reason: c.String("reason")}
	if req.All == (c.NArg() > 0) {
		return wrongCallf(c, "either name skills or pass --all")
	}
	var r *repo.Repo
	if err := a.read(func(v *repo.View) error {
		r, req.Sources = v.Repo, a.sources(c, v)
		return nil
	}); err != nil {
		return err
	}
	landed, err := transitions.Acknowledge(c.Context, r, req)
	switch {
	case err != nil:
		return err
	case a.json || len(landed) == 0:
		return a.printLanded(landed, "Nothing is drifted or missing there.")
	}
	last := landed[len(landed)-1]
	a.printf("%s  %s\n", a.style(yellow, last.ShownID()), describe(last.Header))
	return nil
}
