package install

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/scan"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// gate decides whether a fetched skill may land, and records why.
type gate struct {
	Options
	bundle *hub.Bundle
	// report has no finding accepted.
	report scan.Report

	forced   bool
	accepted []scan.Finding
}

func newGate(b *hub.Bundle, options Options) *gate {
	files := make([]scan.File, len(b.Files))
	for i, f := range b.Files {
		files[i] = scan.File{Path: f.Path, Data: f.Data}
	}
	report := scan.Files(files)
	if b.Flagged {
		report = scan.NewReport(append(report.Findings, scan.Finding{
			ID:   "flagged-" + strings.TrimPrefix(hermes.ContentHash(b.Contents()), "sha256:"),
			File: skillmd.FileName, Line: 1, Rule: "flagged-by-source", Category: "source",
			Severity: scan.High, Why: "is flagged as suspicious by its source",
		}))
	}
	return &gate{Options: options, bundle: b, report: report}
}

// mayPass reports whether the skill would pass with what this call allows.
func (g *gate) mayPass() bool {
	return g.bundle.Trust.Allows(g.report.Accepting(g.Accept).Verdict, g.Force)
}

// pass applies the trust matrix, given the findings accepted earlier. For an update, narrow picks those that count.
func (g *gate) pass(tx *repo.Tx, earlier []string, result *Result, narrow func(scan.Report) scan.Report) error {
	report := g.report
	if narrow != nil {
		report = narrow(report)
	}
	g.accepted = slices.DeleteFunc(slices.Clone(report.Findings), func(f scan.Finding) bool {
		return !slices.Contains(g.Accept, f.ID)
	})
	report = report.Accepting(slices.Concat(earlier, g.Accept))
	result.Report = &report
	if !g.bundle.Trust.Allows(report.Verdict, g.Force) {
		result.Status = Blocked
		return blocked(*result)
	}
	g.forced = !g.bundle.Trust.Allows(report.Verdict, false)
	// A variable says where the builtin skills are, and an agent can set it.
	if g.forced || len(g.accepted) > 0 || report.Verdict == scan.Dangerous {
		if err := tx.RequirePerson("let a skill past the scanner"); err != nil {
			result.Status = Blocked
			return err
		}
	}
	return nil
}

func blocked(result Result) error {
	next := "read the findings; if they are harmless, run it again with --force"
	if result.Verdict == scan.Dangerous {
		var flags []string
		for _, f := range blocking(*result.Report) {
			flags = append(flags, "--accept "+f.ID)
		}
		next = "--force never lifts this; if you have read each critical finding and it is harmless, add: " +
			strings.Join(flags[:min(len(flags), 5)], " ")
	}
	return hint.Errorf(next,
		"%s is blocked: the verdict is %s, from a %s source", result.Path, result.Verdict, result.Trust)
}

// record keeps the verdict that the rules gave, whatever a person then allowed.
func (g *gate) record(tx *repo.Tx, skill string) records.Installation {
	b := g.bundle
	in := records.Installation{
		Path: skill, Kind: string(b.Source.Kind), Identifier: b.Source.ID, Ref: b.Source.Ref, Revision: b.Revision,
		Pinned: b.Pinned,
		Trust:  string(b.Trust), Verdict: string(g.report.Verdict), Forced: g.forced,
		Content: hermes.ContentHash(b.Contents()),
	}
	if entry, isListed := tx.Library.NpxLock[skill]; isListed {
		in.NpxHash = entry.Hash()
	}
	return in
}

func (g *gate) commit(tx *repo.Tx, c change.Change, in records.Installation, result *Result) error {
	c.Actor, c.Session = change.Hub, tx.Caller.Session
	c.Reason = fmt.Sprintf("From %s, a %s source. Scan: %s.", g.bundle.Source, in.Trust, g.report.Verdict.Words())
	c.Extra = in.Trailers()
	if tx.Project != nil && in.Kind != records.BundledSource {
		in.Identifier = hub.Source{ID: in.Identifier}.String()
		c.Tree = c.Tree.With(records.SourceMark(tx.Store, in))
	}
	records.NoteAccepted(&c.Header, g.accepted)
	landed, err := tx.Apply(c, 0)
	if !g.DryRun {
		result.ID, result.ShownID = landed.ID, landed.ShownID()
	}
	return err
}

// audit logs what the commit itself cannot: a refusal, and who accepted what.
func (g *gate) audit(r *repo.Repo, result Result, err error) (Result, error) {
	if err != nil && result.Status != Blocked && result.Status != Conflict {
		result.Status, result.ID = Failed, ""
	}
	line := hermes.Audit{
		Time: r.Clock(), Name: path.Base(result.Path), Source: string(g.bundle.Source.Kind),
		Trust: string(g.bundle.Trust), Verdict: string(g.report.Verdict),
	}
	switch {
	case g.DryRun:
	case result.Status == Blocked:
		line.Action, line.Detail = "BLOCKED", strings.ReplaceAll(text.Count(len(result.Findings), "finding"), " ", "_")
		err = errors.Join(err, line.Append(r.StateDir()))
	case result.ID != "":
		err = logAccepted(r, line, g.accepted)
	}
	return result, err
}
