package repo

import (
	"context"
	"time"
)

// Exclusively runs fn while no write is under way. It is for putting a locked skill back, which cannot wait
// for a library that is fit for [Repo.Write]: fn runs even if the lock is not to be had within patience.
func (r *Repo) Exclusively(ctx context.Context, patience time.Duration, fn func()) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, release, err := r.acquire(ctx); err == nil {
		defer release()
	} else {
		r.Warn(err)
	}
	fn()
}
