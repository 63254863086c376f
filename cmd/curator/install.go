package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/internal/install/hub"
	"curator/internal/text"
	"curator/repo"
)

// gateFlags are shared by install and update.
func gateFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.BoolFlag{Name: "dry-run", Aliases: []string{"n"}, Usage: "fetch and scan, but change nothing"},
		&cli.BoolFlag{Name: "force", Usage: "go ahead despite a caution; never lifts a dangerous verdict"},
		acceptFindingFlag(),
		// Hermes asks for confirmation, so scripts pass this.
		&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Hidden: true},
	)
}

func gateOptions(c *cli.Context) install.Options {
	return install.Options{Force: c.Bool("force"), Accept: c.StringSlice("accept"), DryRun: c.Bool("dry-run")}
}

func (a *app) installCommand() *cli.Command {
	return &cli.Command{
		Name:      "install",
		Usage:     "fetch a skill, scan it, and add it as one commit",
		ArgsUsage: "SOURCE",
		Description: "SOURCE is a folder, owner/repo/path[@ref], a git URL[#path][@ref], " +
			"the URL of a SKILL.md or of a\n" +
			".well-known/skills index, a name that search finds once, or an identifier that starts with\n" +
			"official/, skills-sh/, clawhub/, lobehub/ or browse-sh/.",
		Flags: gateFlags(
			&cli.BoolFlag{Name: "list", Usage: "list the skills that the source holds"},
			&cli.StringFlag{Name: "ref", Usage: "follow this branch, or pin to this tag, commit or version `REF`"},
			&cli.StringFlag{Name: "name", Usage: "call its folder `NAME`"},
			&cli.StringFlag{Name: "category", Usage: "put it in this `FOLDER` of the library"},
		),
		Action: a.opened(a.install),
	}
}

func (a *app) install(c *cli.Context, r *repo.Repo) error {
	taps, err := install.Taps(r.Dir)
	a.warn(err)
	client := hub.NewClient(r.Home, a.getenv)
	a.progress("Fetching…")
	source, err := client.Resolve(c.Context, c.Args().First(), c.String("ref"), taps)
	if err != nil {
		return err
	}
	if c.Bool("list") {
		listings, err := client.List(c.Context, source)
		if err != nil {
			return err
		}
		return a.printListings(listings)
	}
	result, err := install.Install(c.Context, r, client, install.Request{
		Source: source, Name: c.String("name"),
		Category: c.String("category"), Options: gateOptions(c),
	})
	return cmp.Or(err, a.printInstalled(result, c.Bool("dry-run")), a.printJSON(result))
}

// printInstalled reports on one skill of an install or an update. An error is left to the caller.
func (a *app) printInstalled(result install.Result, isDry bool) error {
	if result.Status == install.Conflict {
		a.printf("What the source changed in %s:\n", result.Path)
	}
	if err := a.writeDiff(a.textOutput(), result.Patch); err != nil {
		return err
	}
	if result.Report != nil {
		a.printFindings(result.Findings, false)
	}
	revision := result.Revision
	if len(revision) == 40 {
		revision = revision[:8]
	}
	switch result.Status {
	case install.Current:
		a.printf("%s is up to date.\n", result.Path)
	case install.Locked:
		a.printf("%s is locked, so it stays as it is.\n", result.Path)
	case install.Pinned:
		a.printf("%s is pinned at %s. To move it: %s\n", result.Path, result.Source,
			a.command("update", result.Path, "--ref", install.Latest))
	case install.Installed, install.Updated:
		verb := map[install.Status][2]string{
			install.Installed: {"Installed", "Would install"},
			install.Updated:   {"Updated", "Would update"},
		}[result.Status]
		if isDry {
			a.printf("%s %s from %s\n", verb[1], result.Path, result.Source)
		} else {
			a.printf("%s  %s %s from %s\n", a.style(yellow, result.ID), verb[0], result.Path, result.Source)
		}
		a.printf("Revision: %s. Trust: %s. Scan: %s.\n", cmp.Or(revision, "none"), result.Trust,
			a.verdict(result.Verdict))
		if len(result.LeftOut) > 0 {
			a.printf("Left out: %s\n", text.List(result.LeftOut, 8))
		}
		if !isDry {
			a.printf("Undo with: %s\n", a.command("revert", result.ID))
		}
	}
	return nil
}
