package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/review"
	scheduler "curator/internal/schedule"
)

// indexChart is one agent's index now, and at each run that recorded it.
type indexChart struct {
	cost.Total
	Points []indexPoint `json:"points"`
	// Line is what all skills would take, and Limit the budget, in a box of 100 by 100.
	Line, Limit string `json:"-"`
}

type indexPoint struct {
	Time time.Time `json:"time"`
	cost.Total
}

func (s *libraryState) indexCharts(now time.Time) []indexChart {
	runs := s.runsInOrder()
	return convert(s.indexes(), func(total cost.Total) indexChart {
		chart := indexChart{Total: total}
		for _, run := range runs {
			for _, then := range slices.Concat(run.index.Before, run.index.After) {
				if then.Agent == total.Agent {
					chart.Points = append(chart.Points, indexPoint{run.time, then})
				}
			}
		}
		chart.Points = append(chart.Points, indexPoint{now, total})
		chart.draw()
		return chart
	})
}

// draw joins the points with straight lines: nothing says when the index changed between two runs.
func (c *indexChart) draw() {
	if len(c.Points) < 2 {
		return
	}
	peak, start := 1, c.Points[0].Time
	for _, p := range c.Points {
		peak = max(peak, p.Wanted, p.Budget)
	}
	span := max(c.Points[len(c.Points)-1].Time.Sub(start), time.Second)
	var line, limit []string
	for _, p := range c.Points {
		at := func(tokens int) string {
			x := min(100*float64(p.Time.Sub(start))/float64(span), 100)
			return fmt.Sprintf("%.1f %.1f", x, 100-96*float64(tokens)/float64(peak))
		}
		line = append(line, at(p.Wanted))
		if p.Budget > 0 {
			limit = append(limit, at(p.Budget))
		}
	}
	c.Line = "M" + strings.Join(line, "L")
	if len(limit) > 0 {
		c.Limit = "M" + strings.Join(limit, "L")
	}
}

// lastRun is nil if there has been none. One that stopped before its report has no URL.
func (r *request) lastRun(lib *libraryState) *runSummary {
	var last *runSummary
	if runs := lib.runsInOrder(); len(runs) > 0 {
		last = new(lib.summarize(r.http.Context(), runs[len(runs)-1]))
	}
	unattended := scheduler.Job{Location: r.Location, Getenv: r.Getenv}.Current().Last
	switch {
	case unattended == nil || unattended.Error == "":
	case unattended.Report == "":
		last = &runSummary{Title: "Unattended run", Time: unattended.At, Failure: unattended.Error, Next: unattended.Next}
	case last != nil:
		if last.Next = unattended.Next; last.Failure == "" {
			last.Failure = unattended.Error
		}
	}
	return last
}

// fetched lists the restores that an agent asked for, newest first.
func (s *libraryState) fetched() []*entry {
	return keep(s.commits, func(e *entry) bool {
		return e.Action == change.Restore && (e.Actor == change.Agent || e.Session != "")
	})
}

// conflict is a disagreement between two skills of a waiting merge.
type conflict struct {
	change.Conflict
	Proposal link `json:"proposal"`
}

func (r *request) conflictsOf(lib *libraryState, e *entry) []conflict {
	// An open conflict makes a proposal one that must be named.
	if e.proposal == nil || e.Into == "" || e.proposal.Approval != change.OneByOne {
		return nil
	}
	intent, err := lib.view.Preview().Intent(r.http.Context(), *e.proposal)
	r.note(err)
	summary := review.Summarize(lib.view.Library, &change.Summary{Conflicts: intent.Conflicts})
	return convert(summary.Conflicts, func(c change.Conflict) conflict { return conflict{c, e.link()} })
}
