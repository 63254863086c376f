package install

import (
	"context"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/install/records"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// Accept records, in a commit that changes no file, that a person accepts these findings of a scan of name.
func Accept(ctx context.Context, r *repo.Repo, name string, report scan.Report, ids []string) error {
	if err := r.RequirePerson("accept a finding"); err != nil {
		return err
	}
	var findings []scan.Finding
	for _, id := range ids {
		i := slices.IndexFunc(report.Findings, func(f scan.Finding) bool { return f.ID == id })
		if i < 0 {
			return hint.Errorf("scan again: an id changes when its file does", "there is no finding %s in %s", id, name)
		}
		if !report.Findings[i].Accepted {
			findings = append(findings, report.Findings[i])
		}
	}
	if len(findings) == 0 {
		return nil
	}
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		c := change.Change{Tree: tx.Tree}
		c.Action, c.Subject = change.AcceptFinding, fmt.Sprintf("accept: %s in %s",
			text.Count(len(findings), "finding"), name)
		records.NoteAccepted(&c.Header, findings)
		_, err := tx.Apply(c, 0)
		return err
	})
	if err != nil {
		return err
	}
	return logAccepted(r, hermes.Audit{
		Time: r.Clock(), Name: name, Source: "local", Trust: "community", Verdict: string(report.Verdict),
	}, findings)
}

func logAccepted(r *repo.Repo, line hermes.Audit, findings []scan.Finding) error {
	for _, f := range findings {
		line.Action, line.Detail = "ACCEPT", fmt.Sprintf("%s %s %s:%d", f.ID, f.Rule, f.File, f.Line)
		if err := line.Append(r.StateDir()); err != nil {
			return err
		}
	}
	return nil
}
