package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/consolidate"
	"curator/internal/library"
	"curator/internal/similar/overlap"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) overlapsCommand() *cli.Command {
	return &cli.Command{
		Name:      "overlaps",
		Usage:     "show the groups of skills that cover one subject, and why",
		ArgsUsage: "[SKILL...]",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "clear", Usage: "only the duplicate and clear groups"}},
		Action: a.viewed(func(c *cli.Context, v *repo.View) error {
			named, err := v.Library.FindAll(c.Args().Slice())
			if err != nil {
				return err
			}
			found := consolidate.Overlaps(v)
			if c.Bool("clear") {
				found.Groups = found.Sure()
			}
			groups := append(append([]overlap.Group{}, found.Groups...), found.LookAlikes...)
			if len(named) > 0 {
				groups = slices.DeleteFunc(groups, func(group overlap.Group) bool {
					return !slices.ContainsFunc(named, func(skill *library.Skill) bool {
						return slices.Contains(group.Skills, skill.Path)
					})
				})
			}
			a.printOverlaps(v.Library, groups)
			return a.printJSON(groups)
		}),
	}
}

func (a *app) printOverlaps(lib *library.Library, groups []overlap.Group) {
	if len(groups) == 0 {
		a.printf("No overlaps among %s.\n", text.Count(len(lib.Skills), "skill"))
		return
	}
	kinds := map[overlap.Kind]int{}
	for _, group := range groups {
		kinds[group.Kind]++
		a.printf("%s  %s\n", a.style(bold, fmt.Sprintf("%.2f %s", group.Score, group.Kind)),
			text.Line(strings.Join(group.Reasons, "; ")))
		for _, path := range group.Skills {
			a.printf("  %s%s\n", text.Line(path), a.style(dim, whyItStays(lib.At(path))))
		}
		for _, core := range group.Cores {
			a.printf("  %s\n", a.style(dim,
				text.Line(fmt.Sprintf("%s: %s", core.Kind, strings.Join(core.Skills, ", ")))))
		}
		if group.Kind == overlap.Archived {
			a.printf("  To bring it back: %s\n", a.command("restore", group.Skills[1]))
		}
		a.printf("\n")
	}
	a.printf("%s among %s: %d duplicate, %d clear, %d related, %d archived.\n", text.Count(len(groups), "group"),
		text.Count(len(lib.Skills), "skill"),
		kinds[overlap.Duplicate], kinds[overlap.Clear], kinds[overlap.Related], kinds[overlap.Archived])
	a.printf("Next: %s, or %s\n", a.command("run", "--consolidate"), a.command("merge", "SKILL...", "--into", "NAME"))
}

func whyItStays(skill *library.Skill) string {
	if skill == nil {
		return ""
	}
	if protected, ok := skill.Check(library.AgainstRunRemoval).(*library.ProtectedError); ok { //nolint:errorlint // Check wraps nothing.
		return " (" + text.Line(protected.Reason()) + ")"
	}
	return ""
}
