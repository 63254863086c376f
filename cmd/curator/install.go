package main

import (
	"cmp"
	"slices"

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
		Usage:     "fetch skills, scan them, and add each as one commit",
		ArgsUsage: "SOURCE...",
		Description: "SOURCE is a folder, owner/repo[/path][@ref], owner/repo@skill, a git URL[#path][@ref],\n" +
			"a .zip, .skill or .tar.gz file, a skills-lock.json, the URL of a SKILL.md or of a site with an index,\n" +
			"a name that search finds once, or an identifier that starts with official/, skills-sh/, clawhub/,\n" +
			"lobehub/ or browse-sh/.",
		Flags: gateFlags(
			&cli.BoolFlag{Name: "list", Usage: "list the skills that the source holds"},
			&cli.BoolFlag{Name: "all", Usage: "take every skill that the source holds"},
			&cli.StringSliceFlag{Name: "skill", Aliases: []string{"s"}, Usage: "take the skills called `NAME`..."},
			&cli.StringFlag{Name: "ref", Usage: "follow this branch, or pin to this tag, commit or version `REF`"},
			&cli.StringFlag{Name: "name", Usage: "call its folder `NAME`"},
			&cli.StringFlag{Name: "category", Usage: "put it in this `FOLDER` of the library"},
		),
		Action: a.opened(a.install),
	}
}

// hubClient finds GitHub's token where Hermes tells people to put it.
func (a *app) hubClient(r *repo.Repo) *hub.Client {
	return hub.NewClient(r.Home, func(name string) string {
		if name == "GITHUB_TOKEN" || name == "GH_TOKEN" {
			return cmp.Or(a.getenv(name), r.Settings.Getenv(name))
		}
		return a.getenv(name)
	})
}

// sourcesAndChoice reads "SOURCE --skill a b", in which b is a skill of SOURCE and not a name to search the hubs for.
func sourcesAndChoice(c *cli.Context) ([]string, hub.Choice) {
	names := c.StringSlice("skill")
	if len(names) == 0 {
		return c.Args().Slice(), hub.Choice{All: c.Bool("all")}
	}
	var sources, words []string
	for _, arg := range c.Args().Slice() {
		if hub.IsBareName(arg) {
			words = append(words, arg)
		} else {
			sources = append(sources, arg)
		}
	}
	if len(sources) == 0 {
		sources, words = words[:1], words[1:]
	}
	if slices.Contains(names, "*") {
		return sources, hub.Choice{All: true}
	}
	return sources, hub.Choice{Names: append(names, words...)}
}

func (a *app) install(c *cli.Context, r *repo.Repo) error {
	if c.Bool("all") && c.IsSet("skill") {
		return wrongCallf(c, "give --all or --skill, not both")
	}
	client := a.hubClient(r)
	defer client.Close()
	a.progress("Fetching…")
	req := install.Request{
		Ref: c.String("ref"), Name: c.String("name"), Category: c.String("category"), Options: gateOptions(c),
	}
	req.Sources, req.Choice = sourcesAndChoice(c)
	if c.Bool("list") {
		listings, err := install.List(c.Context, r, client, req)
		if err != nil {
			return err
		}
		return a.printListings(listings)
	}
	outcomes, err := install.Install(c.Context, r, client, req)
	if err != nil {
		return err
	}
	results, exit := a.printOutcomes(outcomes, req.DryRun)
	if !req.IsSingle() {
		return cmp.Or(a.printJSON(results), exit)
	}
	return cmp.Or(a.printJSON(struct {
		install.Result
		Siblings []install.Result `json:"siblings,omitempty"`
	}{results[0], results[1:]}), exit)
}

// printOutcomes reports on each skill, and returns the results with what the command should end in.
func (a *app) printOutcomes(outcomes []install.Outcome, isDry bool) (results []install.Result, exit error) {
	results = []install.Result{}
	failed := 0
	for _, outcome := range outcomes {
		results = append(results, outcome.Result)
		restore := a.within(outcome.Library)
		exit = cmp.Or(a.printInstalled(outcome.Result, isDry), exit)
		if outcome.Err != nil {
			a.report("error", outcome.Err)
			exit = cmp.Or[error](exit, silentExit(exitFailure))
			failed++
		}
		restore()
	}
	if failed > 0 && len(outcomes) > 1 {
		a.note("%d of %d failed.", failed, len(outcomes))
	}
	return results, exit
}

// within makes another folder, unless it is "", the library that is opened and that hints name.
func (a *app) within(dir string) (restore func()) {
	was := a.dir
	a.dir = cmp.Or(dir, was)
	return func() { a.dir = was }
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
			a.printf("%s  %s %s from %s\n", a.style(yellow, result.ShownID), verb[0], result.Path, result.Source)
		}
		a.printf("Revision: %s. Trust: %s. Scan: %s.\n", cmp.Or(revision, "none"), result.Trust,
			a.verdict(result.Verdict))
		if len(result.LeftOut) > 0 {
			a.printf("Left out: %s\n", text.List(result.LeftOut, 8))
		}
		if result.ReadBy != "" {
			a.printf("It comes with %s, which reads its files.\n", result.ReadBy)
		}
		if len(result.Lacks) > 0 {
			a.printf("It reads what the library lacks: %s\n", text.List(result.Lacks, 8))
		}
		if !isDry {
			a.printf("Undo with: %s\n", a.command("revert", result.ShownID))
		}
	}
	return nil
}
