package console

import (
	"cmp"
	"context"
	"slices"

	"curator/internal/hermes/stores"
	"curator/internal/history"
	"curator/internal/install/hub"
	"curator/repo"
)

// driftStatuses say how each skill stands to its baseline. Finding out walks the whole history, so no page
// waits long for it: the value is nil until the first walk ends.
type driftStatuses struct {
	view   *repo.View
	byPath map[string]history.Drift
	// toReview are the drifted skills, and then the missing ones.
	toReview []history.Drift
}

func (s *Server) driftStamp() string { return s.libraryStamp() + stores.Stamp(stores.StateDB(s.Home)) }

func (s *Server) loadDrift(ctx context.Context, last *driftStatuses) (*driftStatuses, error) {
	if last != nil && last.view != nil {
		defer last.view.Close()
	}
	next := &driftStatuses{byPath: map[string]history.Drift{}}
	r, _ := s.openRepo()
	if r == nil {
		return next, nil
	}
	// loadLibrary reports why there is no view.
	next.view, _ = r.View()
	if next.view == nil {
		return next, nil
	}
	var sources history.Sources
	if s.InHome {
		a, _ := s.activity.get()
		sources = history.Sources{Calls: a.skillCalls, Shipped: hub.BundledDir(s.Home, s.Getenv)}
	}
	drifts, err := history.Drifts(ctx, next.view, sources)
	for _, d := range drifts {
		next.byPath[d.Path] = d
	}
	next.toReview = keep(drifts, history.Drift.NeedsAttention)
	slices.SortStableFunc(next.toReview, func(a, b history.Drift) int { return cmp.Compare(a.Status, b.Status) })
	return next, err
}

// badge is "patched", "drifted" or "".
func (s *driftStatuses) badge(c *card) string {
	if s != nil {
		if status := s.byPath[c.Path].Status; status == history.Patched || status == history.Drifted {
			return string(status)
		}
	}
	return ""
}

// badged returns a copy of the card that shows its drift.
func (s *driftStatuses) badged(c *card) *card {
	shown := *c
	if badge := s.badge(c); badge != "" {
		shown.Badges = append([]string{badge}, c.Badges...)
	}
	return &shown
}

type driftList struct {
	// Pending says that a check is going on, and Unknown that the last one failed.
	Unknown bool       `json:"unknown"`
	Pending bool       `json:"pending"`
	Total   int        `json:"total"`
	Skills  []driftRow `json:"skills"`
}

type driftRow struct {
	Skill  link   `json:"skill"`
	Status string `json:"status"`
	Note   string `json:"note,omitempty"`
	// Restore is the command that brings a missing skill back.
	Restore string `json:"restore,omitempty"`
}

func (r *request) driftList(limit int) driftList {
	s := read(r, &r.drift)
	if s == nil {
		return driftList{Pending: true}
	}
	list := driftList{
		Pending: !isLatest(&r.drift, s), Unknown: s.view == nil || isDamaged(r, &r.drift), Total: len(s.toReview),
	}
	list.Skills = convert(first(s.toReview, limit), func(d history.Drift) driftRow {
		row := driftRow{Skill: link{Text: d.Name}, Status: string(d.Status), Note: d.Note}
		switch {
		case d.Status == history.Drifted:
			row.Skill.URL = skillURL(d.Path) + "?tab=baseline"
		case len(d.Undo) > 0:
			row.Restore = r.Command(d.Undo...)
		case d.InHistory:
			row.Skill.URL, row.Restore = skillURL(d.Path), r.Command("restore", d.Path)
		}
		return row
	})
	return list
}
