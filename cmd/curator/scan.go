package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/internal/install/records"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

func acceptFindingFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  "accept",
		Usage: "accept the finding with this `ID`, for as long as its file stays the same",
	}
}

func (a *app) scanCommand() *cli.Command {
	return &cli.Command{
		Name:        "scan",
		Usage:       "look for known harmful patterns; nothing is run",
		ArgsUsage:   "[PATH]",
		Description: "PATH is a file, a folder or a SKILL. With none, every live skill is scanned.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "also show mentions, and findings that do not affect the verdict"},
			&cli.BoolFlag{Name: "sarif", Usage: "print SARIF 2.1.0"},
			&cli.StringFlag{
				Name: "fail-on", Value: string(scan.Caution),
				Usage: "exit 1 from this `VERDICT` up: caution or dangerous",
			},
			acceptFindingFlag(),
		},
		Action: a.scan,
	}
}

func (a *app) scan(c *cli.Context) error {
	failOn, target := scan.Verdict(c.String("fail-on")), c.Args().First()
	if failOn != scan.Caution && failOn != scan.Dangerous {
		return wrongCallf(c, "--fail-on takes caution or dangerous")
	}
	report, base, err := a.scanTarget(c.Context, target)
	if err != nil {
		return err
	}
	if ids := c.StringSlice("accept"); len(ids) > 0 {
		r, err := a.open()
		if err != nil {
			return err
		}
		if err := install.Accept(c.Context, r, filepath.Base(cmp.Or(target, r.Dir)), report, ids); err != nil {
			return err
		}
		report = report.Accepting(ids)
	}
	hasFailed := report.Verdict == scan.Dangerous || report.Verdict == failOn
	if c.Bool("sarif") {
		a.json = false // SARIF takes its place.
		return cmp.Or(report.WriteSARIF(a.stdout, filepath.ToSlash(base)), a.conclude(nil, hasFailed))
	}
	if hidden := a.printFindings(report.Findings, c.Bool("all")); hidden > 0 {
		a.printf("Add --all to see %s.\n", text.Count(hidden, "minor finding"))
	}
	a.printf("Verdict: %s.\n", a.verdict(report.Verdict))
	return a.conclude(report, hasFailed)
}

// scanTarget also returns the folder that the findings' files are relative to, or "" for the library.
func (a *app) scanTarget(ctx context.Context, target string) (report scan.Report, base string, err error) {
	info, err := os.Stat(target)
	if err != nil {
		err = a.read(func(v *repo.View) (err error) {
			report, err = install.ScanSkills(ctx, v, target)
			return err
		})
		return report, "", err
	}
	base = target
	if !info.IsDir() {
		base = filepath.Dir(target)
	}
	report, err = scan.Path(target)
	if err != nil || report.Verdict == scan.Safe {
		return report, base, err
	}
	// A folder can be scanned where there is no library, as in CI. Nothing is accepted there.
	_ = a.read(func(v *repo.View) error {
		ids, err := records.AcceptedIDs(ctx, v.Store, v.Head)
		report = report.Accepting(ids)
		return err
	})
	return report, base, nil
}

func (a *app) verdict(v scan.Verdict) styled {
	return a.style(map[scan.Verdict]string{scan.Safe: green, scan.Caution: yellow, scan.Dangerous: red}[v], v.Words())
}

func (a *app) printFindings(findings []scan.Finding, all bool) (hidden int) {
	for _, f := range findings {
		if !f.Counts() && !f.Accepted && !all {
			hidden++
			continue
		}
		label := a.style(map[scan.Severity]string{
			scan.Critical: red, scan.High: yellow, scan.Medium: dim,
			scan.Low: dim,
		}[f.Severity], string(f.Severity))
		if f.Accepted {
			label = a.style(dim, "accepted")
		} else if f.Mention {
			label = a.style(dim, "mention")
		}
		a.printf("%s  %s\n", label, f)
		if f.Excerpt != "" {
			a.printf("    %s\n", f.Excerpt)
		}
		a.printf("    %s\n", a.style(dim, f.Category+", rule "+f.Rule+", id "+f.ID))
	}
	return hidden
}
