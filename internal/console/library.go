package console

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/diff"
	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/settings"
	"curator/repo"
)

// libraryState is the library with its history, indexed so that no page has to walk either.
type libraryState struct {
	catalog
	*commitLog
	// view is nil if the repository cannot be read.
	view      *repo.View
	proposals []*entry
	runs      map[string]storedRun
	size      sizeChart
	merges    history.Merges
	// indexes works out what the library costs each agent, when a page first asks.
	indexes func() []cost.Total

	proposalEvents, runEvents []event

	// mu guards the diffs that were opened lately, and the drafts that build those of proposals.
	mu    sync.Mutex
	diffs map[*entry]changeFiles
}

type changeFiles struct {
	change.Header
	groups []diff.Group
}

func (s *Server) libraryStamp() string {
	paths := []string{s.Dir, s.Abs(hermes.UsageFile)}
	if r, err := repo.Open(repo.Options{Location: s.Location}); err == nil {
		paths = append(paths, r.ReportsDir())
		// Git replaces a ref by a rename, which touches its folder.
		for _, name := range []string{".", "refs/heads", "refs/curator", "logs/HEAD"} {
			paths = append(paths, filepath.Join(r.GitDir(), name))
		}
	}
	return stores.Stamp(paths...)
}

// openRepo does without settings that cannot be read: it then returns both a repository and an error.
func (s *Server) openRepo() (*repo.Repo, error) {
	config, settingsErr := settings.Load(s.Home, s.Getenv)
	if settingsErr != nil {
		config = settings.Default()
	}
	r, err := repo.Open(repo.Options{Location: s.Location, Settings: config, Getenv: s.Getenv, Clock: s.Now})
	if err != nil {
		return nil, err
	}
	return r, settingsErr
}

func (s *Server) loadLibrary(ctx context.Context, last *libraryState) (*libraryState, error) {
	if last == nil {
		last = &libraryState{commitLog: &commitLog{}}
	} else if last.view != nil {
		// A page that still uses it opens its packs again.
		defer last.view.Close()
	}
	next := &libraryState{commitLog: &commitLog{}, diffs: map[*entry]changeFiles{}}
	r, openErr := s.openRepo()
	var err error
	var reported []history.ReportedMerge
	if r != nil {
		reported = history.ReportedMerges(r.ReportsDir())
		next.runs, next.runEvents = readRuns(r.ReportsDir(), last.runs)
		if next.view, err = r.View(); err != nil {
			next.view = nil
		}
	}
	var onDisk *library.Library
	if next.view != nil {
		onDisk = next.view.Library
		next.commitLog, err = readCommitLog(ctx, next.view, last.commitLog)
		next.readProposals(ctx)
	} else {
		// The skills can be shown without their history.
		onDisk = library.Load(library.Input{Location: s.Location})
	}
	edited, editsErr := handEdits(ctx, next.view)
	cards := convert(slices.Concat(onDisk.Skills, onDisk.Archived()), func(skill *library.Skill) *card {
		return next.card(s.Options, skill, edited[skill.Path])
	})
	next.catalog = newCatalog(cards)
	next.merges = history.FindMerges(onDisk, next.view, reported)
	next.indexes = sync.OnceValue(func() []cost.Total {
		if next.view == nil {
			return nil
		}
		return cost.Load(next.view).Totals()
	})
	next.size = newSizeChart(next.sizes(s.Now()))
	if next.view != nil {
		// A failed read cuts a list short without a word.
		err = cmp.Or(err, editsErr, next.view.Store.Err())
	}
	return next, errors.Join(openErr, err, onDisk.Damage)
}

func (s *libraryState) card(opts Options, skill *library.Skill, edited time.Time) *card {
	c := newCard(opts.Location, skill, opts.Now())
	if s.view != nil && c.has("archived") {
		c.livePath = s.view.State.LivePath(c.Path)
	}
	// A file's own time is lost in a copy or a checkout, but is all there is for an edit that git has not seen.
	revisions := s.revisions(c)
	i := slices.IndexFunc(revisions, func(e *entry) bool { return !e.Action.Kind().OnlyMarks })
	if i >= 0 && !revisions[i].Action.Kind().Begins {
		c.Changed = hermes.Latest(revisions[i].Time, skill.Record.LastPatched)
	}
	c.Changed = hermes.Latest(c.Changed, edited)
	return c
}

func (s *libraryState) readProposals(ctx context.Context) {
	// If git cannot say what was edited, an outdated proposal is listed, and accepting it is refused.
	waiting, _ := review.WaitingOnDisk(ctx, s.view)
	for _, p := range slices.Backward(waiting) {
		e := newEntry(history.ProposalEntry(p))
		e.proposal = &p
		s.proposals, s.proposalEvents = append(s.proposals, e), append(s.proposalEvents, e.event("proposal"))
	}
	prepare(s.proposalEvents)
}

// sizes gives the library's size over time, from git. The time before the first commit is pieced together
// from the dates on which Hermes created and archived the skills that it still has.
func (s *libraryState) sizes(now time.Time) []point {
	known := append(slices.Clone(s.points), point{now, s.live})
	var steps []point
	for _, c := range s.orders["name"] {
		record := c.skill.Record
		if !record.Created.IsZero() && record.Created.Before(known[0].Time) {
			steps = append(steps, point{record.Created, +1})
		}
		if c.has("archived") && !record.ArchivedAt.IsZero() && record.ArchivedAt.Before(known[0].Time) {
			steps = append(steps, point{record.ArchivedAt, -1})
		}
	}
	slices.SortFunc(steps, func(a, b point) int { return b.Time.Compare(a.Time) })
	var earlier []point
	size := known[0].Skills
	for i, step := range steps {
		if i == 0 || i%(len(steps)/64+1) == 0 && !step.Time.Equal(steps[i-1].Time) {
			earlier = append(earlier, point{step.Time, max(size, 0)})
		}
		size -= step.Skills
	}
	slices.Reverse(earlier)
	return append(earlier, known...)
}

// entry finds a proposal or a commit by its id or its hash.
func (s *libraryState) entry(id string) *entry {
	if i := slices.IndexFunc(s.proposals, func(e *entry) bool { return e.ID == id }); i >= 0 {
		return s.proposals[i]
	}
	return s.commit(id)
}

// filesOf builds a proposal in memory, as accepting it would, or reads a commit.
func (s *libraryState) filesOf(ctx context.Context, e *entry) (changeFiles, error) {
	const remembered = 16
	s.mu.Lock()
	defer s.mu.Unlock()
	if files, ok := s.diffs[e]; ok {
		return files, nil
	}
	var landed change.Landed
	var err error
	if e.proposal == nil {
		landed = change.Load(s.view.Store, e.Commit)
	} else if landed, err = review.Show(ctx, s.view, *e.proposal); err != nil {
		return changeFiles{}, err
	}
	if len(s.diffs) == remembered {
		clear(s.diffs)
	}
	s.diffs[e] = changeFiles{landed.Header, diff.Fold(history.Files(landed))}
	return s.diffs[e], s.view.Store.Err()
}
