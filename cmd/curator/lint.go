package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/cost"
	"curator/internal/library"
	"curator/internal/lint"
	"curator/internal/text"
	"curator/repo"
)

// findingsPerRule is how many findings of one rule are listed without --all.
const findingsPerRule = 5

func (a *app) lintCommand() *cli.Command {
	return &cli.Command{
		Name:        "lint",
		Usage:       "find what keeps an agent from loading, finding or following a skill",
		Description: "With no SKILL, checks the skills that you or the agent wrote. Exits 1 if it finds a fault.",
		ArgsUsage:   "[SKILL...]",
		Flags: []cli.Flag{&cli.BoolFlag{
			Name:  "all",
			Usage: "list every finding, in bundled, hub and external skills too",
		}},
		Action: a.viewed(func(c *cli.Context, v *repo.View) error {
			chosen, err := v.Library.FindAll(c.Args().Slice())
			if err != nil {
				return err
			}
			if len(chosen) == 0 {
				chosen = slices.DeleteFunc(slices.Clone(v.Library.Skills), func(skill *library.Skill) bool {
					return !c.Bool("all") && !skill.IsLocal()
				})
			}
			inFull := c.Bool("all") || c.NArg() > 0
			findings := lint.Check(v.Library, chosen,
				lint.Options{Readers: cost.Readers(v), Strays: c.NArg() == 0, Notes: inFull})
			a.printLint(findings, len(chosen), inFull)
			isFault := func(f lint.Finding) bool { return f.Severity != lint.Note }
			return a.conclude(findings, slices.ContainsFunc(findings, isFault))
		}),
	}
}

func (a *app) printLint(findings []lint.Finding, checked int, all bool) {
	counts, hidden := map[lint.Severity]int{}, 0
	for _, rule := range lint.Rules() {
		found := slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return f.Rule != rule.Name })
		if len(found) == 0 {
			continue
		}
		counts[rule.Severity] += len(found)
		color := map[lint.Severity]string{lint.Error: red, lint.Warning: yellow, lint.Note: dim}[rule.Severity]
		a.printf("%s %s (%d): %s\n", a.style(color, string(rule.Severity)), a.style(bold, rule.Name), len(found),
			rule.Fix)
		for i, finding := range found {
			if i == findingsPerRule && !all {
				hidden += len(found) - i
				a.printf("  and %d more\n", len(found)-i)
				break
			}
			a.printf("  %s\n", text.Line(finding.Path+": "+finding.Message))
		}
		a.printf("\n")
	}
	a.printf("%s and %s in %s.\n", text.Count(counts[lint.Error], "error"), text.Count(counts[lint.Warning], "warning"),
		text.Count(checked, "skill"))
	if hidden > 0 {
		a.printf("To list them all: %s\n", a.command("lint", "--all"))
	}
}
