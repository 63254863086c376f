package console

import (
	"context"
)

type driftRow struct {
	Skill  link   `json:"skill"`
	Status string `json:"status"`
	Note   string `json:"note,omitempty"`
}

func (s *shelf) readDrift(context.Context, []*card) error { return nil }

func (r *request) baselineDiff(*shelf, *card) (string, diffPage) { return "", diffPage{} }
