package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/cost"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/schedule"
	"curator/internal/setup"
	"curator/internal/status"
	"curator/internal/syncing"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) statusCommand() *cli.Command {
	return &cli.Command{
		Name:  "status",
		Usage: "show the last run, the settings, pins, locks and waiting proposals",
		Action: func(c *cli.Context) error {
			// This comes before the library is read, since what stopped an unattended run may stop status too.
			a.printOutcome(a.unattended().Last)
			return a.read(func(v *repo.View) error { return a.status(c.Context, v) })
		},
	}
}

var allOrigins = []library.Origin{library.Agent, library.User, library.Bundled, library.Hub, library.External}

type statusReport struct {
	Schedule schedule.Record `json:"schedule"`

	Library string `json:"library"`
	// Others are the rest of the libraries on this machine.
	Others           []setup.Found `json:"other_libraries"`
	SetUp            bool          `json:"set_up"`
	Branch           string        `json:"branch"`
	Enabled          bool          `json:"enabled"`
	Paused           bool          `json:"paused"`
	RunCount         int           `json:"run_count"`
	LastRunAt        *string       `json:"last_run_at"`
	LastRunSummary   string        `json:"last_run_summary"`
	LastReportPath   string        `json:"last_report_path"`
	IntervalHours    float64       `json:"interval_hours"`
	StaleAfterDays   int           `json:"stale_after_days"`
	ArchiveAfterDays int           `json:"archive_after_days"`
	Consolidate      bool          `json:"consolidate"`

	Skills  int                    `json:"skills"`
	Origins map[library.Origin]int `json:"origins"`
	States  map[hermes.State]int   `json:"states"`
	Pinned  []string               `json:"pinned"`
	Locked  []string               `json:"locked"`
	Waiting int                    `json:"proposals"`
	// Sync is nil for a library with no remote.
	Sync *syncing.Standing `json:"sync"`
	// Index has the cost for each agent that reads the library.
	Index []cost.Total `json:"index"`
	repo.Private
	// Notices are what a person should look at, each with the command that settles it.
	Notices   []status.Notice `json:"notices"`
	MostUsed  []usageRow      `json:"most_used"`
	LeastUsed []usageRow      `json:"least_used"`
}

// findReport follows a report that has moved with its home, or with a project's history.
func findReport(v *repo.View, recorded string) string {
	here := filepath.Join(v.Repo.ReportsDir(), filepath.Base(recorded))
	if _, err := os.Stat(here); recorded == "" || err != nil {
		return recorded
	}
	return here
}

func (a *app) status(ctx context.Context, v *repo.View) error {
	state, err := hermes.ReadRunState(v.StateDir())
	if err != nil {
		return err
	}
	report := statusReport{
		Library: v.Dir, SetUp: v.IsSetUp(), Branch: v.BranchName(), Enabled: v.Settings.Enabled, Paused: state.Paused,
		RunCount: state.RunCount, LastRunAt: timeOrNull(state.LastRun), LastRunSummary: state.LastSummary,
		LastReportPath: findReport(v, state.LastReportPath),
		IntervalHours:  v.Settings.IntervalHours, StaleAfterDays: v.Settings.StaleAfterDays,
		ArchiveAfterDays: v.Settings.ArchiveAfterDays,
		Consolidate:      v.Settings.Consolidate, Skills: len(v.Library.Skills),
		Origins: map[library.Origin]int{}, States: map[hermes.State]int{hermes.Active: 0, hermes.Stale: 0},
		Pinned: []string{}, Locked: []string{},
	}
	for _, skill := range v.Library.Skills {
		report.Origins[skill.Origin]++
		report.States[skill.State]++
		if skill.Pinned {
			report.Pinned = append(report.Pinned, skill.Path)
		}
		if skill.Locked {
			report.Locked = append(report.Locked, skill.Path)
		}
	}
	report.States[hermes.Archived] = len(v.Library.Archived())
	if report.Private, err = v.FindPrivate(ctx); err != nil {
		v.Warn(err)
	}
	waiting, err := review.WaitingOnDisk(ctx, v)
	if err != nil {
		v.Warn(err)
	}
	report.Waiting = len(waiting)
	if report.Sync, err = syncing.Stand(ctx, v); err != nil {
		v.Warn(err)
	}
	report.Index = cost.Totals(v)
	report.Schedule = a.unattended()
	report.Others = setup.NewMachine(v.Location, a.getenv).Others(v.Dir)
	report.Notices = status.Checker{Command: a.command}.Notices(ctx, v, report.Schedule)
	most, least := v.Library.MostAndLeastActive(5)
	a.printStatus(v, report, state)
	report.MostUsed = a.printRanking(v, "most active (top 5):", most)
	report.LeastUsed = a.printRanking(v, "least active (top 5):", least)
	return a.printJSON(report)
}

func (a *app) printStatus(v *repo.View, report statusReport, state hermes.RunState) {
	heading := a.style(green, "ENABLED")
	if report.Paused {
		heading = a.style(yellow, "PAUSED")
	} else if !report.Enabled {
		heading = a.style(red, "DISABLED")
	}
	a.printf("curator: %s\n", heading)
	field := func(label, value string) {
		if value != "" {
			a.printf("  %-16s%s\n", label+":", value)
		}
	}
	summary, _, _ := strings.Cut(report.LastRunSummary, "\n")
	field("runs", fmt.Sprint(report.RunCount))
	field("last run", text.Ago(state.LastRun, v.Now))
	field("last summary", summary)
	field("last report", report.LastReportPath)
	field("interval", "every "+interval(report.IntervalHours))
	field("stale after", fmt.Sprintf("%dd unused", report.StaleAfterDays))
	field("archive after", fmt.Sprintf("%dd unused", report.ArchiveAfterDays))
	field("consolidate", map[bool]string{true: "on", false: "off"}[report.Consolidate])
	switch {
	case report.SetUp && v.Project != nil:
		field("library", v.Dir+", of the project "+v.Project.Top)
	case report.SetUp:
		field("library", v.Dir+", on the branch "+report.Branch)
	default:
		field("library", v.Dir+", not under git yet (start with: "+a.command("init")+")")
	}
	if sync := report.Sync; sync != nil {
		field("remote", sync.Remote+", at "+sync.URL)
		field("unsynced", describeUnsynced(sync))
	}
	for _, other := range report.Others {
		field("other library", other.Dir)
	}

	var origins []string
	for _, origin := range allOrigins {
		if n := report.Origins[origin]; n > 0 {
			origins = append(origins, fmt.Sprintf("%d %s", n, origin))
		}
	}
	a.printf("\nskills: %d total%s\n", report.Skills, text.Parenthesized(origins))
	for _, state := range []hermes.State{hermes.Active, hermes.Stale, hermes.Archived} {
		a.printf("  %-10s %d\n", state, report.States[state])
	}
	a.printIndex(report.Index)
	if len(report.Pinned) > 0 {
		a.printf("\npinned (%d): %s\n", len(report.Pinned), strings.Join(report.Pinned, ", "))
	}
	if len(report.Locked) > 0 {
		a.printf("\nlocked (%d): %s\n", len(report.Locked), strings.Join(report.Locked, ", "))
	}
	for _, line := range describePrivate(report.Private) {
		a.printf("\n%s\n", line)
	}
	if report.Waiting > 0 {
		a.printf("\n%s waiting for review: %s\n", a.style(yellow, text.Count(report.Waiting, "proposal")),
			a.command("review"))
	}
	for _, n := range report.Notices {
		a.printNotice(n)
	}
}

func (a *app) printIndex(totals []cost.Total) {
	if len(totals) > 0 {
		a.printf("\nindex:\n")
	}
	for _, total := range totals {
		a.printf("  %-10s %s\n", total.Agent, total)
	}
	if slices.ContainsFunc(totals, cost.Total.IsOver) {
		a.printf("  %s, so skills go undescribed or unlisted. To propose the stale ones for the archive: %s\n",
			a.style(yellow, "Over budget"), a.command("run"))
	}
}

func (a *app) printNotice(n status.Notice) {
	a.printf("\n%s %s\n", a.style(yellow, "note:"), n.Message)
	if n.Next != "" {
		a.printf("  %s\n", n.Next)
	}
}

func interval(hours float64) string {
	if hours >= 24 && math.Mod(hours, 24) == 0 {
		return fmt.Sprintf("%gd", hours/24)
	}
	return fmt.Sprintf("%gh", hours)
}

// printRanking also returns the ranking's rows.
func (a *app) printRanking(v *repo.View, title string, skills []*library.Skill) []usageRow {
	rows := []usageRow{}
	if len(skills) > 0 {
		a.printf("\n%s\n", title)
	}
	names, width := make([]string, len(skills)), 0
	for i, skill := range skills {
		names[i] = text.Line(skill.Name)
		if slices.ContainsFunc(skills, func(s *library.Skill) bool { return s != skill && s.Name == skill.Name }) {
			names[i] = text.Line(skill.Path)
		}
		width = max(width, text.Columns(names[i]))
	}
	for i, skill := range skills {
		counts := skill.Counts()
		a.printf("  %s  activity=%3d  use=%3d  view=%3d  patches=%3d  last_activity=%s\n",
			pad(names[i], width), skill.Activity(), counts.Uses, counts.Views, counts.Patches,
			text.Ago(skill.LastActivity(), v.Now))
		rows = append(rows, newUsageRow(skill))
	}
	return rows
}
