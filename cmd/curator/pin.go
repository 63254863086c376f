package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

func (a *app) pinCommand() *cli.Command {
	return a.markCommand("pin", "keep skills from being archived, merged or changed by a run", layout.Pinned, true)
}

func (a *app) unpinCommand() *cli.Command {
	return a.markCommand("unpin", "end a pin", layout.Pinned, false)
}

func (a *app) markCommand(name, usage string, mark layout.Mark, on bool) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "SKILL...", Flags: []cli.Flag{reasonFlag()},
		Action: func(c *cli.Context) error { return a.setMark(c, c.Args().Slice(), mark, on) },
	}
}

func (a *app) setMark(c *cli.Context, skills []string, mark layout.Mark, on bool) error {
	already := "Already "
	if !on {
		already = "Not "
	}
	req := transitions.MarkRequest{Skills: skills, Mark: mark, On: on, Reason: c.String("reason")}
	return a.write(already+string(mark)+": "+text.List(skills, 8), func(r *repo.Repo) ([]change.Landed, error) {
		return transitions.SetMark(c.Context, r, req)
	})
}
