package run

import (
	"context"
	"errors"

	"curator/internal/library"
	"curator/repo"
)

// consolidate fills run.plans, run.judged and the report's model fields. tx is a rehearsal: try intents on tx.Fork().
func (run *runner) consolidate(context.Context, *repo.Tx, []*library.Skill) error {
	return errors.New("consolidation is not built yet")
}
