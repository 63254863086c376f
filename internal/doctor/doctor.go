// Package doctor finds what is wrong with a library, and repairs what it can without losing a byte.
package doctor

import (
	"context"
	"slices"

	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/repo"
)

// Check looks for one kind of fault. Find writes nothing.
type Check struct {
	Name string
	Find func(context.Context, *repo.Repo) []Finding
}

// checks run in order, and each repair may rely on those before it.
func checks() []Check {
	return []Check{
		{"git", findGit},
		{"remains", findRemains},
		{"refs", findLostRefs},
		{"history", findHistoryFaults},
		{"usage", findDamagedUsage},
		{"library", findDeleted},
		{"pointer", findPointerFault},
		{"location", findExposed},
		{"landing", findInterrupted},
		{"state", withView(findObstacles)},
		{"records", withView(findDisagreements)},
		{"skills", withView(findSkillFaults)},
		{"links", withView(findLinkFaults)},
		{"npx-skills", withView(findNpxDamage)},
		{"keys", withView(findKeys)},
		{"git-hooks", withView(findIdleGitHooks)},
		{"agent-hooks", withView(findIdleAgentHooks)},
		{"settings", findSettingsWarnings},
		{"model", findModelFaults},
	}
}

// Finding is one fault.
type Finding struct {
	Check   string `json:"check"`
	Message string `json:"message"`
	// Next is what a person can do about it. Examine spells it from next.
	Next string `json:"next,omitempty"`
	next hint.Hint
	// Advice marks what is worth knowing and may be as the user wants it. It does not fail the doctor.
	Advice bool `json:"advice,omitempty"`
	// Fix, if set, repairs the fault and says what it did.
	Fix     func(context.Context) (string, error) `json:"-"`
	Fixable bool                                  `json:"fixable"`
	// Fixed is what the repair did, once the check no longer finds the fault.
	Fixed string `json:"fixed,omitempty"`
}

// Remains reports whether the finding still calls for action.
func (f Finding) Remains() bool { return !f.Advice && f.Fixed == "" }

// Of returns a finding for each error that is not nil, with the error's hint as its next step.
func Of(errs ...error) []Finding {
	var findings []Finding
	for _, err := range errs {
		if err != nil {
			findings = append(findings, Finding{Message: err.Error(), next: hint.Find(err)})
		}
	}
	return findings
}

// withView adapts a check that reads the library. It is skipped if there is none to read, which an earlier check
// reports.
func withView(find func(context.Context, *repo.View) []Finding) func(context.Context, *repo.Repo) []Finding {
	return func(ctx context.Context, r *repo.Repo) []Finding {
		if lost, hasFolder, err := r.LostBranches(); err != nil || len(lost) > 0 || !hasFolder {
			return Of(err)
		}
		if isDeleted, err := r.IsDeleted(); err != nil || isDeleted {
			return Of(err)
		}
		v, err := r.View()
		if err != nil {
			return Of(err)
		}
		found := find(ctx, v)
		if err := v.Close(); err != nil {
			return Of(err)
		}
		return found
	}
}

// Examine runs every check. With fix it repairs as it goes. The commands that it suggests end in flags.
func Examine(ctx context.Context, r *repo.Repo, fix bool, flags ...string) ([]Finding, error) {
	all := []Finding{}
	for _, check := range checks() {
		found := check.Find(ctx, r)
		if fix && slices.ContainsFunc(found, func(f Finding) bool { return f.Fix != nil }) {
			found = repair(ctx, r, check, found)
		}
		for _, f := range found {
			f.Check, f.Fixable, f.Message = check.Name, f.Fix != nil, secrets.Mask(f.Message)
			// What cannot be read stops several checks in the same way.
			if !slices.ContainsFunc(all,
				func(said Finding) bool { return said.Message == f.Message && said.Remains() }) {
				all = append(all, f)
			}
		}
	}
	if !slices.ContainsFunc(all, Finding.Remains) {
		for _, f := range Of(tryDryWrite(ctx, *r)) {
			f.Check, f.Message = "write", secrets.Mask(f.Message)
			all = append(all, f)
		}
	}
	for i := range all {
		all[i].Next = all[i].next.With(flags...)
	}
	return all, ctx.Err()
}

// tryDryWrite finds whatever stops every write and has no check of its own.
func tryDryWrite(ctx context.Context, r repo.Repo) error {
	if !r.Exists() {
		return nil
	}
	r.Warn = func(error) {}
	return r.Write(ctx, repo.Dry, func(*repo.Tx) error { return nil })
}

// repair runs the fixes and then the check again. What it still finds is not fixed.
func repair(ctx context.Context, r *repo.Repo, check Check, found []Finding) []Finding {
	var fixed []Finding
	var failures []error
	for _, f := range found {
		if f.Fix == nil {
			continue
		}
		var err error
		if f.Fixed, err = f.Fix(ctx); f.Fixed != "" {
			f.next, fixed = nil, append(fixed, f)
		}
		if err != nil && !slices.ContainsFunc(failures,
			func(other error) bool { return other.Error() == err.Error() }) {
			failures = append(failures, err)
		}
	}
	left := check.Find(ctx, r)
	for i := range left {
		left[i].Fix = nil
	}
	fixed = slices.DeleteFunc(fixed, func(f Finding) bool {
		return slices.ContainsFunc(left, func(again Finding) bool { return again.Message == f.Message })
	})
	return slices.Concat(fixed, left, Of(failures...))
}

// fixWith makes a [Finding.Fix] of a repair whose outcome is known beforehand.
func fixWith(done string, fix func(context.Context) error) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		if err := fix(ctx); err != nil {
			return "", err
		}
		return done, nil
	}
}
