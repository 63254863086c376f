package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/compare"
	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
)

const maxCompareRuns = 100

func (a *app) compareCommand() *cli.Command {
	return &cli.Command{
		Name:  "compare",
		Usage: "test two versions of a skill on its evals",
		Description: "The model answers each task in the skill's evals/evals.json with both versions, " +
			"and grades the answers blind. " +
			"REV is a change, a proposal, a git revision, a date, or `none` for no skill. " +
			"The defaults are the previous version, and the skill as it is now.",
		ArgsUsage: "SKILL [REV REV]",
		Flags: []cli.Flag{&cli.IntFlag{
			Name: "runs", Value: 3,
			Usage: "answer each eval `N` times with each version",
		}},
		Action: a.compare,
	}
}

func (a *app) compare(c *cli.Context) error {
	if runs := c.Int("runs"); runs < 1 || runs > maxCompareRuns {
		return wrongCallf(c, "--runs must be from 1 to %d", maxCompareRuns)
	}
	return a.read(func(view *repo.View) error {
		plan, err := compare.NewPlan(c.Context, view, c.Args().First(), c.Args().Tail(), c.Int("runs"))
		if err != nil {
			return err
		}
		client, err := llm.New(view.Settings)
		if err != nil {
			return err
		}
		a.note("Asking %s for %s and their grades.", client.Model(), text.Count(plan.Answers(), "answer"))
		result, err := plan.Run(c.Context, client, view.Settings, func(done, tokens int) {
			a.progress(fmt.Sprintf("%d of %d answers graded, %s", done, plan.Answers(), text.Count(tokens, "token")))
		})
		for _, notice := range client.Notices() {
			a.warn(errors.New(notice))
		}
		if !errors.Is(err, result.Setback) {
			a.warn(result.Setback)
		}
		if result.Answers() == 0 {
			return err
		}
		a.printComparison(result)
		return cmp.Or(err, a.printJSON(result))
	})
}

func (a *app) printComparison(r compare.Result) {
	versions := [][]string{{"", "PASS RATE", "SPREAD", "TOKENS", "SKILL", "VERSION"}}
	for side, score := range r.Versions {
		spread := "-"
		if score.Spread != nil {
			spread = fmt.Sprintf("±%.0f", *score.Spread*100)
		}
		versions = append(versions, []string{
			"AB"[side : side+1], percent(score.PassRate), spread,
			fmt.Sprint(score.Tokens), cmp.Or(score.Skill, "-"), text.Cut(score.Label, 60),
		})
	}
	a.printTable(versions)
	a.printf("\n")

	evals := [][]string{{"EVAL", "A", "B", "TASK, AND EXPECTATIONS THAT DIFFER"}}
	for _, eval := range r.Evals {
		evals = append(evals, []string{
			text.Cut(eval.ID, 24), percent(eval.PassRates[0]), percent(eval.PassRates[1]),
			secrets.Excerpt(eval.Prompt, 70),
		})
		for _, e := range eval.Expectations {
			if e.Passed[0] != e.Passed[1] {
				evals = append(evals, []string{
					"", fmt.Sprintf("%d/%d", e.Passed[0], eval.Pairs),
					fmt.Sprintf("%d/%d", e.Passed[1], eval.Pairs), "- " + secrets.Excerpt(e.Text, 68),
				})
			}
		}
	}
	a.printTable(evals)
	a.printf("\n%s\n", a.style(bold, comparisonVerdict(r)))
	for side, score := range r.Versions {
		if score.Unanswered > 0 {
			a.printf("%s gave no whole answer %s, which counts as failing.\n", "AB"[side:side+1],
				text.Count(score.Unanswered, "time"))
		}
	}
	if r.Ungraded > 0 {
		a.printf("The grades of %s could not be read; each is left out with its counterpart.\n",
			text.Count(r.Ungraded, "answer"))
	}
	a.printf("%s graded blind by %s, in %s and %s.\n",
		text.Count(r.Answers(), "answer"), strings.Join(r.Models, " and "), text.Count(r.Calls, "call"),
		text.Count(r.Tokens, "token"))
}

func comparisonVerdict(r compare.Result) string {
	points := text.Count(int(math.Round(math.Abs(r.Difference)*100)), "point")
	switch {
	case len(r.Models) > 1:
		return "No verdict: a fallback model took over part of the way."
	case r.Verdict != compare.Unclear:
		return fmt.Sprintf("B is %s than A by %s (p = %.2g).", r.Verdict, points, r.Chance)
	case math.Abs(r.Difference) < 0.005:
		return "No difference between A and B."
	}
	return fmt.Sprintf("No clear difference: a gap of %s could be chance (p = %.2g). More evals or --runs would tell.",
		points, r.Chance)
}

func percent(rate float64) string { return fmt.Sprintf("%.0f%%", rate*100) }
