package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/hermes"
)

func (a *app) pauseCommand() *cli.Command {
	return &cli.Command{Name: "pause", Usage: "stop scheduled runs", Action: func(*cli.Context) error {
		return a.setPaused(true)
	}}
}

func (a *app) resumeCommand() *cli.Command {
	return &cli.Command{Name: "resume", Usage: "let scheduled runs go on", Action: func(*cli.Context) error {
		return a.setPaused(false)
	}}
}

func (a *app) setPaused(paused bool) error {
	r, err := a.open()
	if err == nil {
		err = r.CheckFolder()
	}
	if err == nil {
		err = hermes.EditRunState(r.Dir, func(state *hermes.RunState) { state.Paused = paused })
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string]bool{"paused": paused})
	case paused:
		a.printf("Scheduled runs are paused. Undo with: %s\n", a.command("resume"))
	default:
		a.printf("Scheduled runs are resumed. Undo with: %s\n", a.command("pause"))
	}
	return nil
}
