package records

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"curator/internal/regular"

	"golang.org/x/sync/errgroup"
)

const (
	// recent is how long after its last change a file is still expected to change again.
	recent = 48 * time.Hour
	// maxDepth ends a loop of linked folders.
	maxDepth = 6
	// maxReaders bounds the memory that long lines take.
	maxReaders = 4
)

var errUnknownFormat = errors.New("no line of any transcript is JSON")

// stamp changes when a file does. It is zero for one that is absent.
type stamp struct{ Size, Modified int64 }

func stampOf(info fs.FileInfo) stamp {
	if info == nil {
		return stamp{}
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// watched is a file or folder that is likely to change when there is something new.
type watched struct {
	Path  string
	Stamp stamp
}

func (w watched) changed() bool {
	info, err := os.Stat(w.Path)
	return err != nil && !regular.IsAbsent(err) || stampOf(info) != w.Stamp
}

// sweep is one look at every file of a source.
type sweep struct {
	Source
	now     time.Time
	before  map[string]position
	watched []watched

	mu       sync.Mutex
	progress *progress
	targets  map[string]int
	failure  error
}

func newSweep(source Source, p *progress, now time.Time) *sweep {
	s := &sweep{Source: source, now: now, before: p.Files, progress: p, targets: map[string]int{}}
	p.Files = make(map[string]position, len(s.before))
	if p.Uses == nil {
		p.Uses = map[uint64]use{}
	}
	if p.Counts == nil {
		p.Counts = map[string]Tally{}
	}
	for i, target := range p.Targets {
		s.targets[target.key()] = i
	}
	return s
}

func (s *sweep) run(ctx context.Context) error {
	switch s.Agent {
	case Hermes:
		s.hermes(ctx)
	case Claude:
		s.transcripts(ctx, claudeFormat)
		s.claudeCounts()
		s.claudePrompts(ctx)
	case Codex:
		s.transcripts(ctx, codexFormat)
	case Gemini:
		s.transcripts(ctx, geminiFormat)
	}
	return s.failure
}

// fail keeps the first failure.
func (s *sweep) fail(path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		s.failure = &UnreadableError{Agent: s.Agent, Path: path, Err: err}
	}
}

// watch looks at a place where records belong, and returns nil if there is nothing to read.
func (s *sweep) watch(path string) fs.FileInfo {
	info, err := os.Stat(path)
	s.watched = append(s.watched, watched{Path: path, Stamp: stampOf(info)})
	if err == nil {
		return info
	}
	// A link that leads nowhere may lead to a disk that is not mounted.
	if _, linkErr := os.Lstat(path); !regular.IsAbsent(err) || linkErr == nil {
		s.fail(path, err)
	}
	return nil
}

// record notes how far a file was read, and what was found in it, which may be nil.
func (s *sweep) record(path string, at position, found *findings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.progress
	p.Files[s.relative(path)] = at
	if found == nil {
		return
	}
	p.Days = joinDays(p.Days, found.days)
	for _, event := range found.events {
		if known, ok := p.Uses[event.id]; ok {
			// A copy may carry the time when it was made.
			p.Uses[event.id] = use{Target: known.Target, Millis: min(known.Millis, event.millis)}
			continue
		}
		key := event.key()
		if _, ok := s.targets[key]; !ok {
			s.targets[key] = len(p.Targets)
			p.Targets = append(p.Targets, event.Target)
		}
		p.Uses[event.id] = use{Target: s.targets[key], Millis: event.millis}
	}
}

func (s *sweep) relative(path string) string { return strings.TrimPrefix(path, s.Dir) }

// transcripts reads what is new in every transcript.
func (s *sweep) transcripts(ctx context.Context, format *format) {
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	read := func(path string, now stamp) {
		at := s.before[s.relative(path)]
		if at.Stamp == now || ctx.Err() != nil {
			s.record(path, at, nil)
			return
		}
		readers.Go(func() error {
			t := transcript{findings: findings{Source: s.Source}, format: format, path: path, position: at}
			err := t.read(ctx)
			if err == nil {
				t.Stamp = now
			} else if !regular.IsAbsent(err) && ctx.Err() == nil {
				s.fail(path, err)
			}
			s.record(path, t.position, &t.findings)
			return nil
		})
	}
	for _, folder := range format.folders {
		if root := filepath.Join(s.Dir, folder); s.watch(root) != nil {
			s.walk(format, root, 1, read)
		}
	}
	_ = readers.Wait() // Failures went to s.fail.

	hasLines := false
	for _, at := range s.progress.Files {
		if at.Understood {
			return
		}
		hasLines = hasLines || at.Offset > 0
	}
	if hasLines {
		s.fail(filepath.Join(s.Dir, format.folders[0]), errUnknownFormat)
	}
}

func (s *sweep) walk(format *format, dir string, depth int, read func(path string, now stamp)) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.fail(dir, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		isTranscript := format.isTranscript(name, depth)
		if !isTranscript && (entry.Type().IsRegular() || depth == maxDepth || !format.enters(name, depth)) {
			continue
		}
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			if !regular.IsAbsent(err) {
				s.fail(path, err)
			}
			continue
		}
		if s.now.Sub(info.ModTime()) < recent || info.IsDir() && depth <= format.watchDepth {
			s.watched = append(s.watched, watched{Path: path, Stamp: stampOf(info)})
		}
		if info.IsDir() && depth < maxDepth {
			s.walk(format, path, depth+1, read)
		} else if isTranscript && info.Mode().IsRegular() {
			read(path, stampOf(info))
		}
	}
}
