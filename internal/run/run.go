// Package run is one pass over a library: snapshot, rules, consolidation, landing and the report.
package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"curator/consolidate"
	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/interrupt"
	"curator/internal/review"
	"curator/repo"
)

// Options shape a run. Its functions may be nil.
type Options struct {
	// DryRun takes the same path and writes nothing.
	DryRun bool
	// Review makes every change a proposal.
	Review bool
	// Yes lands the routine proposals, also those of earlier runs.
	Yes         bool
	Consolidate bool
	// Scheduled says that nobody is watching.
	Scheduled bool

	// Progress is told what the run is doing.
	Progress func(string)
	// Show is given each change of a dry run.
	Show func(change.Landed) error
	// Ask is called once if routine proposals wait, with the report so far and the number of skills after
	// accepting them. It reports whether to accept them.
	Ask func(sofar *Report, after int, waiting []change.Proposal) bool
}

type runner struct {
	Options
	repo    *repo.Repo
	report  *Report
	started time.Time
	// start is the tree before the run's first change.
	start gitstore.Tree
	// indexes are what each agent lists, as of the last write.
	indexes cost.Model
	// unreadable names the skills that could not be read. They fail the run, once the others are done.
	unreadable error
	// merges is what consolidation wants, and modelErr the failure that cut it short.
	merges   consolidate.Plan
	modelErr error
}

// Run curates a library. If only the model fails, what was finished lands, and the report comes with the error.
func Run(ctx context.Context, r *repo.Repo, options Options) (*Report, error) {
	if options.Progress == nil {
		options.Progress = func(string) {}
	}
	options.Review = options.Review || r.Settings.Review
	if options.Yes && r.Caller.Agent {
		r.Warn(r.RequirePerson("accept proposals, so --yes is ignored"))
		options.Yes = false
	}
	if _, err := hermes.ReadRunState(r.StateDir()); err != nil {
		return nil, err
	}
	run := &runner{Options: options, repo: r, started: r.Clock(), report: newReport(r, options)}
	options.Progress("reading the library")
	if options.Consolidate {
		if err := run.planMerges(ctx); err != nil {
			return nil, err
		}
		// An interrupt ends the planning. What was finished by then still lands.
		ctx = context.WithoutCancel(ctx)
		defer interrupt.Hold()()
	}
	mode := repo.Normal
	if options.DryRun {
		mode = repo.Dry
	}
	if err := r.Write(ctx, mode, func(tx *repo.Tx) error { return run.act(ctx, tx) }); err != nil {
		return nil, err
	}
	askErr := run.ask(ctx)
	return run.report, errors.Join(run.modelErr, askErr, run.unreadable, run.finish(ctx))
}

func (run *runner) act(ctx context.Context, tx *repo.Tx) error {
	if err := run.reserveID(); err != nil {
		return err
	}
	run.report.noteSeeded(tx, run.started)
	run.report.Counts.Before = len(tx.Library.Skills)
	review.Prune(tx)
	review.DropNeeded(tx)
	first := len(tx.Applied)
	run.start = tx.Tree
	run.indexes = cost.Load(tx.View)
	run.report.Index.Before = run.indexes.Totals()
	idle := run.applyRules(tx)
	if run.Yes {
		run.acceptRoutine(ctx, tx)
	}
	if err := run.carryOut(tx, idle); err != nil {
		return err
	}
	run.proposeToFit(tx)
	run.Progress("landing")
	if err := review.Rebuild(ctx, tx); err != nil {
		return err
	}
	run.report.noteOutcome(tx, tx.Applied[first:])
	run.noteCost(tx, run.start)
	run.noteKept(tx)
	if run.DryRun && run.Show != nil {
		return run.showAll(ctx, tx, tx.Applied[first:])
	}
	return nil
}

func (run *runner) showAll(ctx context.Context, tx *repo.Tx, landed []change.Landed) error {
	for _, p := range tx.Queue {
		if p.Run != run.report.Run || p.Commit.IsZero() {
			continue
		}
		c := change.Load(tx.Store, p.Commit)
		// No commit holds a merge's summary.
		if p.Action.Kind().Merges {
			built, _ := review.Apply(ctx, tx.Fork(), p) // Rebuild has warned of any that fails.
			c.Summary = built.Summary
		}
		landed = append(landed, c)
	}
	for _, c := range landed {
		c.Summary = review.Summarize(tx.Library, c.Summary)
		if err := cmp.Or(ctx.Err(), run.Show(c)); err != nil {
			return err
		}
	}
	return nil
}

// reserveID names the run after its start, and claims its report folder.
func (run *runner) reserveID() error {
	stamp := run.started.UTC().Format("20060102-150405")
	run.report.Run = stamp
	if run.DryRun {
		return nil
	}
	if err := os.MkdirAll(run.repo.ReportsDir(), 0o700); err != nil {
		return err
	}
	for n := 2; ; n++ {
		run.report.Dir = filepath.Join(run.repo.ReportsDir(), run.report.Run)
		if err := os.Mkdir(run.report.Dir, 0o700); !errors.Is(err, os.ErrExist) {
			return err
		}
		run.report.Run = stamp + "-" + strconv.Itoa(n)
	}
}

func (run *runner) acceptRoutine(ctx context.Context, tx *repo.Tx) {
	for _, p := range routine(tx.Queue) {
		run.Progress("accepting " + p.Title())
		if _, err := review.Land(ctx, tx, p); err != nil {
			run.report.skip(p.Skills, err)
		}
	}
}

func routine(queue []change.Proposal) []change.Proposal {
	return slices.DeleteFunc(slices.Clone(queue), func(p change.Proposal) bool {
		return p.Approval != change.Routine || p.Actor != change.Curator
	})
}

func (run *runner) ask(ctx context.Context) error {
	waiting := routine(run.report.queue)
	if run.Ask == nil || run.DryRun || run.Yes || len(waiting) == 0 {
		return nil
	}
	if !run.Ask(run.report, run.report.Counts.After+growth(waiting), waiting) {
		return nil
	}
	return run.repo.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		first, start := len(tx.Applied), tx.Tree
		review.Prune(tx)
		run.acceptRoutine(ctx, tx)
		err := review.Rebuild(ctx, tx)
		run.report.noteOutcome(tx, tx.Applied[first:])
		run.noteCost(tx, start)
		run.noteKept(tx)
		return err
	})
}

// growth returns by how much accepting proposals would change the number of skills.
func growth(proposals []change.Proposal) int {
	created := map[string]bool{}
	for _, p := range proposals {
		for skill, fingerprint := range p.Inputs {
			if fingerprint.IsZero() {
				created[skill] = true
			}
		}
	}
	return len(created) - countRemoved(proposals)
}

func (run *runner) finish(ctx context.Context) error {
	report := run.report
	report.DurationSeconds = run.repo.Clock().Sub(run.started).Round(time.Millisecond).Seconds()
	report.tally()
	if run.DryRun {
		return nil
	}
	if err := report.save(); err != nil {
		return err
	}
	pruneReports(run.repo.ReportsDir())
	err := hermes.EditRunState(run.repo.StateDir(), func(state *hermes.RunState) {
		state.RunCount++
		state.LastRun, state.LastSeconds = run.started, report.DurationSeconds
		state.LastSummary, state.LastReportPath = report.Summary(), report.Dir
	})
	if err := run.repo.Tidy(ctx); err != nil {
		run.repo.Warn(err)
	}
	return err
}
