package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/agent"
	"curator/internal/find"
	"curator/internal/hermes"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) findCommand() *cli.Command {
	return &cli.Command{
		Name:  "find",
		Usage: "search the whole text of live, archived and merged skills",
		Description: "Best first. For an agent it leaves out what a person put away, " +
			"and what a gate or the scan holds.",
		ArgsUsage: "WORDS...",
		Flags:     []cli.Flag{&cli.UintFlag{Name: "limit", Value: 10, Usage: "show at most `N` skills, or all with 0"}},
		Action:    a.opened(a.find),
	}
}

// find works with a damaged state file, which must not keep an agent from its skills.
func (a *app) find(c *cli.Context, r *repo.Repo) error {
	r.Getenv = nil // It needs no records of use.
	v, err := r.View()
	if err != nil {
		return err
	}
	query := find.Query{
		Words: strings.Join(c.Args().Slice(), " "), Limit: int(c.Uint("limit")),
		ForAgent: v.Caller.Agent, Agent: agent.Running(a.getenv), FoldsCopies: !a.json,
	}
	result, err := find.Search(c.Context, v, query)
	if err := cmp.Or(v.Close(), err); err != nil {
		return err
	}
	a.warn(v.Library.Damage)
	for _, problem := range slices.Concat(v.Library.Warnings, result.Unreadable) {
		a.warn(problem)
	}
	for _, hit := range result.Hits {
		a.printHit(hit, query.ForAgent)
	}
	a.printHowToAskAgain(result)
	return a.printJSON(result.Hits)
}

func (a *app) printHit(hit find.Hit, forAgent bool) {
	state := ""
	switch {
	case hit.State == find.Merged:
		state = " (merged into " + hit.Into + ")"
	case hit.State == hermes.Archived && forAgent:
		state = " (archived: reading it brings it back)"
	case hit.State == hermes.Archived:
		state = " (archived; bring it back with: " + a.command("restore", hit.Path) + ")"
	}
	a.printf("%s%s\n", a.style(bold, text.Line(hit.Name)), strings.ReplaceAll(state, "\n", `\n`))
	a.printf("  %s\n", text.Cut(cmp.Or(hit.Description, "No description."), 300))
	a.printf("  has %s", strings.Join(hit.Words, ", "))
	if hit.Line != "" {
		a.printf(": %s", a.style(dim, hit.Line))
	}
	a.printf("\n  read: %s\n", strings.ReplaceAll(hit.File, "\n", `\n`))
	for _, file := range hit.Copies {
		a.printf("  same name and description: %s\n", strings.ReplaceAll(file, "\n", `\n`))
	}
	a.printf("\n")
}

func (a *app) printHowToAskAgain(result find.Result) {
	if len(result.Missing) > 0 {
		a.printf("No skill has: %s.\n", strings.Join(result.Missing, ", "))
	}
	if result.HasMore {
		a.printf("These are the best %d. See more with --limit.\n", len(result.Hits))
	}
	opening := "The search goes by words. If none fits, try"
	if len(result.Hits) == 0 {
		opening = "No skill found. Try"
	}
	a.printf("%s synonyms, the name of a tool or file type, or another language.\n", opening)
}
