package records

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Hermes's .hub/lock.json is not tracked. It mirrors history, and keeps the entries that only Hermes knows of.

// Installations returns the source of each live skill that has one, by path, whoever installed it.
func Installations(
	ctx context.Context, lib *library.Library, store *gitstore.Store, head gitstore.ID,
) (map[string]Installation, error) {
	m, err := reconcile(ctx, lib.Location, store, head)
	if err != nil {
		return nil, err
	}
	entries, err := hermes.ReadHubLock(lib.StateDir())
	for name, entry := range entries {
		record, isKept := m.lock.Get(name)
		skill := lib.At(entry.InstallPath)
		if namesakes := lib.Match(lib.Skills, name); skill == nil && len(namesakes) == 1 {
			skill = namesakes[0]
		}
		if skill == nil || !isKept {
			continue
		}
		if _, isOurs := m.installed[skill.Path]; !isOurs {
			m.installed[skill.Path] = Installation{
				Path: skill.Path, Kind: cmp.Or(entry.Source, "unknown"), Identifier: entry.Identifier,
				Revision: record.Metadata.Revision,
				Trust:    entry.TrustLevel, Verdict: entry.ScanVerdict, Content: entry.ContentHash, Files: record.Files,
			}
		}
	}
	addSourceMarks(m.installed, lib)
	addNpx(m.installed, lib)
	return m.installed, err
}

// Mirror brings lock.json and the audit log in step. It can be repeated after a crash: it writes only what is missing.
func Mirror(ctx context.Context, at library.Location, store *gitstore.Store) error {
	_, head := store.Head()
	m, err := reconcile(ctx, at, store, head)
	if err != nil {
		return err
	}
	for i := range m.audit {
		m.audit[i].Time = store.Commit(head).Time
	}
	if err := hermes.AppendAudits(at.StateDir(), m.audit); err != nil {
		return err
	}
	return m.lock.Save()
}

// mirror is lock.json as history says it should be, and the lines of the audit log that lead there.
type mirror struct {
	lock      *hermes.HubLock
	audit     []hermes.Audit
	installed map[string]Installation
}

func reconcile(ctx context.Context, at library.Location, store *gitstore.Store, head gitstore.ID) (*mirror, error) {
	lock, lockErr := hermes.OpenHubLock(at.StateDir())
	histories, err := readHistory(ctx, store, head)
	if err := cmp.Or(lockErr, err); err != nil {
		return nil, err
	}
	m := &mirror{lock: lock, installed: map[string]Installation{}}
	live, gone := map[string]bool{}, map[string]bool{}
	// Of two histories with one name, the later one has the last word.
	paths := slices.SortedFunc(maps.Keys(histories), func(a, b string) int {
		return cmp.Or(histories[b].changed.Compare(histories[a].changed), strings.Compare(a, b))
	})
	for _, skill := range paths {
		name, history := path.Base(skill), histories[skill]
		entry, isListed := lock.Get(name)
		written, _ := hermes.ParseTime(entry.UpdatedAt)
		if isListed && entry.Metadata.Commit == "" && written.Unix() > history.changed.Unix() || live[name] {
			continue // Hermes has installed it since.
		}
		in, isCurrent, err := history.current(ctx, store, head, isListed)
		_, statErr := os.Lstat(at.Abs(in.Path + "/" + skillmd.FileName))
		isGone := regular.IsAbsent(statErr)
		switch {
		case err != nil:
			return nil, err
		case isCurrent && in.Kind == BundledSource:
			m.installed[in.Path] = in
		case isCurrent && !isGone:
			m.installed[in.Path], live[name] = in, true
			m.set(name, in)
		case isListed && in.Kind != BundledSource && (entry.Metadata.Commit != "" || in.action == change.Uninstall):
			gone[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(gone)) {
		if entry, _ := lock.Get(name); !live[name] {
			lock.Delete(name)
			m.audit = append(m.audit, hermes.Audit{
				Action: "UNINSTALL", Name: name, Source: entry.Source, Trust: entry.TrustLevel, Verdict: "n/a",
				Detail: "user_request",
			})
		}
	}
	return m, store.Err()
}

func (m *mirror) set(name string, in Installation) {
	record, isListed := m.lock.Get(name)
	if record.Metadata.Commit == in.commit.String() && record.InstallPath == in.Path {
		return
	}
	record.HubEntry = hermes.HubEntry{
		Source: in.Kind, Identifier: in.Identifier, TrustLevel: in.Trust, ScanVerdict: in.Verdict,
		ContentHash: in.Content, InstallPath: in.Path,
	}
	record.Files, record.Metadata.Revision, record.Metadata.Commit = in.Files, in.Revision, in.commit.String()
	record.UpdatedAt = hermes.FormatTime(in.at)
	record.InstalledAt = cmp.Or(record.InstalledAt, record.UpdatedAt)
	m.lock.Set(name, record)
	line := hermes.Audit{
		Action: "INSTALL", Name: name, Source: in.Kind, Trust: in.Trust, Verdict: in.Verdict, Detail: in.Content,
	}
	if isListed {
		line.Action = "UPDATE"
	}
	if in.Forced {
		line.Detail = "forced " + line.Detail
	}
	m.audit = append(m.audit, line)
}
