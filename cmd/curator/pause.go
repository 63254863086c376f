package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/hermes"
	"curator/repo"
)

func (a *app) pauseCommand() *cli.Command {
	return &cli.Command{Name: "pause", Usage: "stop scheduled runs", Action: a.setPaused(true)}
}

func (a *app) resumeCommand() *cli.Command {
	return &cli.Command{Name: "resume", Usage: "let scheduled runs go on", Action: a.setPaused(false)}
}

func (a *app) setPaused(paused bool) cli.ActionFunc {
	return a.opened(func(_ *cli.Context, r *repo.Repo) error {
		err := r.CheckFolder()
		if err == nil {
			err = hermes.EditRunState(r.StateDir(), func(state *hermes.RunState) { state.Paused = paused })
		}
		switch {
		case err != nil:
			return err
		case paused:
			a.printf("Scheduled runs are paused. Undo with: %s\n", a.command("resume"))
		default:
			a.printf("Scheduled runs are resumed. Undo with: %s\n", a.command("pause"))
		}
		return a.printJSON(map[string]bool{"paused": paused})
	})
}
