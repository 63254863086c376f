package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/history"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) driftCommand() *cli.Command {
	return &cli.Command{
		Name:  "drift",
		Usage: "show which skills differ from how they were shipped, installed or created",
		Description: "A skill is patched if every difference has a record, " +
			"in a commit or in the agent's sessions, and drifted if not. " +
			"With SKILL it shows the diff.",
		ArgsUsage: "[SKILL]",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "check", Usage: "exit 1 if a skill is drifted or missing"}},
		Action:    a.viewed(a.drift),
	}
}

// sources does without a state.db that cannot be read: history alone still says much.
func (a *app) sources(c *cli.Context, v *repo.View) history.Sources {
	src, err := history.ReadSources(c.Context, v, a.getenv)
	if err != nil {
		a.warn(fmt.Errorf("the agent's sessions are left out, so its edits may have no record: %w", err))
	}
	return src
}

func (a *app) drift(c *cli.Context, v *repo.View) (err error) {
	drifts := make([]history.Drift, 1)
	if c.NArg() > 0 {
		drifts[0], err = history.DriftOf(c.Context, v, a.sources(c, v), c.Args().First())
	} else {
		drifts, err = history.Drifts(c.Context, v, a.sources(c, v))
	}
	switch {
	case err != nil:
		return err
	case c.NArg() > 0 && !a.json:
		err = a.page(func(w io.Writer) error { return a.writeDrift(w, drifts[0]) })
	default:
		a.printDrifts(drifts)
	}
	return cmp.Or(err, a.conclude(drifts, c.Bool("check") && slices.ContainsFunc(drifts, history.Drift.NeedsAttention)))
}

// writeDrift leads with lines that git apply skips.
func (a *app) writeDrift(w io.Writer, d history.Drift) error {
	fprintf(w, "%s is %s\n", a.style(bold, text.Line(d.Path)), d.Status)
	if d.Baseline != "" {
		fprintf(w, "    baseline: %s\n", text.Line(d.Baseline))
	}
	if d.Note != "" {
		fprintf(w, "    %s\n", text.Line(d.Note))
	}
	files := d.Files()
	if len(files) > 0 {
		fprintf(w, "\n")
	}
	return a.writeDiff(w, files)
}

func (a *app) printDrifts(drifts []history.Drift) {
	rows, counts := [][]string{{"STATUS", "SKILL", "NOTE"}}, []string(nil)
	for _, status := range []history.Status{history.Missing, history.Drifted, history.Patched, history.Clean} {
		same := slices.DeleteFunc(slices.Clone(drifts), func(d history.Drift) bool { return d.Status != status })
		if len(same) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(same), status))
		}
		for _, d := range same {
			if status != history.Clean {
				rows = append(rows, []string{string(status), d.Path, d.Note})
			}
		}
	}
	if len(rows) > 1 {
		a.printTable(rows)
		a.printf("\n")
	}
	a.printf("%s%s\n", text.Count(len(drifts), "skill"), text.Parenthesized(counts))
	if slices.ContainsFunc(drifts, func(d history.Drift) bool { return d.InHistory }) {
		a.printf("Bring the missing ones back with: %s\n", a.command("restore", "--missing"))
	}
	for _, d := range drifts {
		if d.Undo != nil {
			a.printf("Undo what npx skills did to %s with: %s\n", d.Path, a.command(d.Undo...))
		}
	}
	if i := slices.IndexFunc(drifts, func(d history.Drift) bool { return d.Status == history.Drifted }); i >= 0 {
		a.printf("See a diff with: %s\n", a.command("drift", drifts[i].Path))
		a.printf("Take it as it is with: %s\n", a.command("acknowledge", drifts[i].Path))
	}
}
