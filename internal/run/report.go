package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/consolidate"
	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/hermes"
	"curator/internal/history"
	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
)

// Report is the content of run.json: Hermes's fields, then ours. What changed is read from the commits.
type Report struct {
	StartedAt        string           `json:"started_at"`
	DurationSeconds  float64          `json:"duration_seconds"`
	Model            string           `json:"model"`
	Provider         string           `json:"provider"`
	AutoTransitions  AutoTransitions  `json:"auto_transitions"`
	Counts           Counts           `json:"counts"`
	ToolCallCounts   map[string]int   `json:"tool_call_counts"`
	Archived         []string         `json:"archived"`
	Consolidated     []Removed        `json:"consolidated"`
	Pruned           []Removed        `json:"pruned"`
	PrunedNames      []string         `json:"pruned_names"`
	Added            []string         `json:"added"`
	StateTransitions []Transition     `json:"state_transitions"`
	CronRewrites     cronRewrites     `json:"cron_rewrites"`
	LLMFinal         string           `json:"llm_final"`
	LLMSummary       string           `json:"llm_summary"`
	LLMError         *string          `json:"llm_error"`
	ToolCalls        []judge.ToolCall `json:"tool_calls"`

	Run       string `json:"run"`
	DryRun    bool   `json:"dry_run"`
	Scheduled bool   `json:"scheduled"`
	// Index is empty in the reports of Hermes, and of releases that did not record it.
	Index Index `json:"index"`
	// Commits are the changes that landed, oldest first, and Proposals all those that now wait.
	Commits   []history.Entry `json:"commits"`
	Proposals []history.Entry `json:"proposals"`
	Skipped   []Skip          `json:"skipped"`
	// UnbackedClaims are the things that the model said it did and that no tool call did.
	UnbackedClaims []string `json:"unbacked_claims"`
	// Consolidation is nil if the run did not look for merges.
	Consolidation *consolidate.Summary `json:"consolidation,omitempty"`

	// Dir is the folder that the report is saved in.
	Dir   string `json:"-"`
	queue []change.Proposal
	// kept counts the skills that stay, by why they do.
	kept map[string]int
}

// AutoTransitions counts what the rules did.
type AutoTransitions struct {
	MarkedStale int `json:"marked_stale"`
	Archived    int `json:"archived"`
	Reactivated int `json:"reactivated"`
	Checked     int `json:"checked"`
	Seeded      int `json:"seeded"`
}

// Counts sum the run up. Before and After count all live skills.
type Counts struct {
	Before            int `json:"before"`
	After             int `json:"after"`
	Delta             int `json:"delta"`
	Archived          int `json:"archived_this_run"`
	Added             int `json:"added_this_run"`
	Consolidated      int `json:"consolidated_this_run"`
	Pruned            int `json:"pruned_this_run"`
	StateTransitions  int `json:"state_transitions"`
	CronJobsRewritten int `json:"cron_jobs_rewritten"`
	ToolCalls         int `json:"tool_calls_total"`
	Waiting           int `json:"proposals_waiting"`
	// IfAccepted is the number of skills once all that waits is accepted.
	IfAccepted int `json:"after_if_accepted"`
}

// Removed is a skill that the run archived or merged away.
type Removed struct {
	Name   string `json:"name"`
	Into   string `json:"into,omitempty"`
	Source string `json:"source"`
	Reason string `json:"reason"`
	Path   string `json:"path"`
	Change string `json:"change"`

	shownID string
}

// Transition is a change of state that is no commit.
type Transition struct {
	Name string       `json:"name"`
	Path string       `json:"path"`
	From hermes.State `json:"from"`
	To   hermes.State `json:"to"`
}

// cronRewrites is always empty: a skill that a job names is never removed, so no job needs rewriting.
type cronRewrites struct {
	Rewrites    [0]struct{} `json:"rewrites"`
	JobsUpdated int         `json:"jobs_updated"`
	JobsScanned int         `json:"jobs_scanned"`
}

// Skip is something that the run left alone.
type Skip struct {
	Skills []string `json:"skills"`
	Reason string   `json:"reason"`
}

func newReport(r *repo.Repo, options Options) *Report {
	return &Report{
		StartedAt: hermes.FormatTime(r.Clock()), DryRun: options.DryRun, Scheduled: options.Scheduled,
		ToolCallCounts: map[string]int{}, Archived: []string{}, Consolidated: []Removed{}, Pruned: []Removed{},
		PrunedNames: []string{}, Added: []string{}, StateTransitions: []Transition{}, ToolCalls: []judge.ToolCall{},
		Commits: []history.Entry{}, Proposals: []history.Entry{}, Skipped: []Skip{}, UnbackedClaims: []string{},
	}
}

func (r *Report) skip(skills []string, why error) {
	r.Skipped = append(r.Skipped, Skip{skills, secrets.Mask(why.Error())})
}

// noteSeeded counts the skills whose idle clock starts with this run.
func (r *Report) noteSeeded(tx *repo.Tx, started time.Time) {
	seeded := 0
	for _, skill := range tx.Library.Skills {
		if skill.IsLocal() && len(skill.RecordKeys) == 0 && skill.Memory.FirstSeen.Unix() >= started.Unix() {
			seeded++
		}
	}
	r.AutoTransitions.Seeded, r.CronRewrites.JobsScanned = seeded, tx.Library.Jobs
}

// noteOutcome adds the changes that landed, and lists the proposals that now wait.
func (r *Report) noteOutcome(tx *repo.Tx, landed []change.Landed) {
	for _, c := range landed {
		c.Reason = secrets.Mask(c.Reason)
		r.Commits = append(r.Commits, history.NewEntry(c, tx.Now))
		for _, skill := range append(slices.Clone(c.Skills), c.Into) {
			if c.Action != change.Archive && change.HasSkill(c.After, skill) && !change.HasSkill(c.Before, skill) {
				r.Added = append(r.Added, change.Name(c.After, skill))
			}
		}
		for _, moved := range c.Moves {
			name := nameOf(tx, c, moved.From)
			removed := Removed{
				Name: name, Source: "commit", Reason: c.Reason, Path: moved.From, Change: c.ID, shownID: c.ShownID(),
			}
			r.Archived = append(r.Archived, removed.Name)
			if c.Into != "" {
				removed.Into = change.Name(c.After, c.Into)
				r.Consolidated = append(r.Consolidated, removed)
				continue
			}
			r.Pruned, r.PrunedNames = append(r.Pruned, removed), append(r.PrunedNames, removed.Name)
			if skill := tx.Library.At(moved.From); skill != nil && isIdle(tx, skill) {
				r.AutoTransitions.Archived++
			}
		}
	}
	r.queue, r.Proposals = tx.Queue, r.Proposals[:0]
	for _, p := range tx.Queue {
		r.Proposals = append(r.Proposals, history.ProposalEntry(p))
	}
	r.tally()
}

func nameOf(tx *repo.Tx, c change.Landed, path string) string {
	if skill := tx.Library.At(path); skill != nil {
		return skill.Name
	}
	return change.Name(c.Before, path)
}

func (r *Report) tally() {
	removed := map[string]bool{}
	for _, skill := range slices.Concat(r.Pruned, r.Consolidated) {
		removed[skill.Path] = true
	}
	r.StateTransitions = slices.DeleteFunc(r.StateTransitions, func(t Transition) bool { return removed[t.Path] })
	r.AutoTransitions.MarkedStale = 0
	for _, transition := range r.StateTransitions {
		if transition.To == hermes.Stale {
			r.AutoTransitions.MarkedStale++
		}
	}
	r.AutoTransitions.Reactivated = len(r.StateTransitions) - r.AutoTransitions.MarkedStale
	clear(r.ToolCallCounts)
	for _, call := range r.ToolCalls {
		r.ToolCallCounts[call.Name]++
	}
	delta := len(r.Added) - len(r.Archived)
	r.Counts = Counts{
		Before: r.Counts.Before, After: r.Counts.Before + delta, Delta: delta,
		Archived: len(r.Archived), Added: len(r.Added), Consolidated: len(r.Consolidated), Pruned: len(r.Pruned),
		StateTransitions: len(r.StateTransitions), ToolCalls: len(r.ToolCalls),
		Waiting: len(r.queue), IfAccepted: r.Counts.Before + delta + growth(r.queue),
	}
}

// Summary is the run in one line, as Hermes words it.
func (r *Report) Summary() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(r.AutoTransitions.MarkedStale, "marked stale")
	add(r.AutoTransitions.Archived, "archived")
	add(r.AutoTransitions.Reactivated, "reactivated")
	summary := "auto: " + cmp.Or(strings.Join(parts, ", "), "no changes") + "; llm: "
	switch {
	case r.LLMError != nil:
		summary += "failed: " + text.Cut(text.Line(*r.LLMError), 200)
	case r.Counts.Consolidated > 0 || r.Model != "":
		summary += text.Count(r.Counts.Consolidated, "skill") + " merged"
	default:
		summary += "skipped (no model)"
	}
	if r.Counts.Waiting > 0 {
		summary += fmt.Sprintf("; %d waiting for review", r.Counts.Waiting)
	}
	return summary
}

func (r *Report) save() error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(
		durable.WriteFile(filepath.Join(r.Dir, "run.json"), append(data, '\n'), 0o600),
		durable.WriteFile(filepath.Join(r.Dir, "REPORT.md"), []byte(r.markdown()), 0o600),
	)
}

// readReport reads the report in a run's folder, whether curator or Hermes wrote it.
func readReport(dir string) (*Report, error) {
	data, err := regular.ReadFile(filepath.Join(dir, "run.json"))
	if err != nil {
		return nil, err
	}
	report := &Report{Run: filepath.Base(dir), Dir: dir}
	if err := json.Unmarshal([]byte(text.Decode(data)), report); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, "run.json"), err)
	}
	return report, nil
}
