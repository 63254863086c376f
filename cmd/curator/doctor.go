package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/doctor"
	"curator/internal/hermes"
	"curator/internal/llm/provider"
	"curator/internal/settings"
	"curator/internal/setup"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "find what is wrong with the library or its history, and repair it",
		Description: "Without --fix it writes nothing. No repair deletes anything. It exits 1 if a problem remains.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "fix", Usage: "repair what can be repaired"},
			&cli.BoolFlag{Name: "model", Usage: "test the model with one call, even if consolidation is off"},
		},
		Action: a.opened(a.doctor),
	}
}

func (a *app) doctor(c *cli.Context, r *repo.Repo) error {
	if c.Bool("model") {
		if _, err := provider.Resolve(r.Settings); errors.Is(err, settings.ErrNoModel) {
			return err
		}
		r.Settings.Consolidate = true
	}
	findings, err := doctor.Examine(c.Context, r, c.Bool("fix"), a.libraryFlags()...)
	if err != nil {
		return err
	}
	a.printFindingsOfDoctor(findings)
	for _, other := range setup.NewMachine(r.Location, a.getenv).Others(r.Dir) {
		if other.SetUp {
			a.printf("Check your other library with: curator doctor --dir %s\n", text.ShellWord(other.Dir))
		}
	}
	return a.conclude(findings, slices.ContainsFunc(findings, doctor.Finding.Remains))
}

func (a *app) printFindingsOfDoctor(findings []doctor.Finding) {
	remaining, fixable := 0, 0
	for _, f := range findings {
		label, detail := a.style(red, "problem:"), f.Next
		switch {
		case f.Fixed != "":
			label, detail = a.style(green, "fixed:"), f.Fixed
		case f.Advice:
			label = a.style(yellow, "note:")
		case f.Fixable:
			remaining, fixable = remaining+1, fixable+1
		default:
			remaining++
		}
		a.printf("%s %s\n", label, text.Line(f.Message))
		if detail != "" {
			a.printf("  %s\n", text.Line(detail))
		}
	}
	switch {
	case remaining == 0 && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Fixed != "" }):
		a.printf("No problems remain.\n")
	case remaining == 0:
		a.printf("No problems found.\n")
	case fixable > 0:
		a.printf("%s. Repair %d with: %s\n", text.Count(remaining, "problem"), fixable, a.command("doctor", "--fix"))
	default:
		a.printf("%s.\n", text.Count(remaining, "problem"))
	}
}

// offeringRepair lets a command that a damaged usage file stops repair the file and go on.
func (a *app) offeringRepair(command *cli.Command) *cli.Command {
	action := command.Action
	command.Flags = append(command.Flags,
		&cli.BoolFlag{Name: "fix", Usage: "if .usage.json is damaged, repair it as doctor --fix does"})
	command.Action = func(c *cli.Context) error {
		err := action(c)
		if !hermes.IsUsageDamage(err) {
			return err
		}
		if !c.Bool("fix") && (!a.canAsk() ||
			a.ask(err.Error()+"\nRepair it, keeping the damaged file? [y/N]", "yes", "no") != "yes") {
			return err
		}
		r, err := a.open()
		if err != nil {
			return err
		}
		done, err := doctor.RepairUsage(c.Context, r)
		if done != "" {
			a.note("Repaired %s: %s", hermes.UsageFile, done)
		}
		if err != nil {
			return err
		}
		return action(c)
	}
	return command
}
