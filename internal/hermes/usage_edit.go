package hermes

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"curator/internal/durable"
)

// RecordEdit sets some fields of one record. It is safe to apply twice.
type RecordEdit struct {
	Key     string `json:"key"`
	State   State  `json:"state,omitempty"`
	Pinned  *bool  `json:"pinned,omitempty"`
	Locked  *bool  `json:"locked,omitempty"`
	ByAgent *bool  `json:"by_agent,omitempty"`
	// Created is the creation time of the record, if this edit has to make one. Zero means now.
	Created time.Time `json:"created,omitzero"`
}

// EditUsage applies edits under Hermes's own lock, and keeps every field that it does not set.
func EditUsage(ctx context.Context, library string, edits []RecordEdit, now time.Time) error {
	if len(edits) == 0 {
		return nil
	}
	path := filepath.Join(library, UsageFile)
	unlock, err := lockUsage(ctx, library)
	if err != nil {
		return err
	}
	defer unlock()

	records := fields{}
	if err := readJSON(path, "", &records); err != nil {
		return err
	}
	changed := false
	for _, edit := range edits {
		if records.object(edit.Key) == nil && edit.isDefault() {
			continue
		}
		before := encodeJSON(records[edit.Key])
		edit.applyTo(records, now)
		changed = changed || !bytes.Equal(before, records[edit.Key])
	}
	if !changed {
		return nil
	}
	return durable.WriteFile(path, encodeJSON(records), 0o600)
}

func lockUsage(ctx context.Context, library string) (unlock func(), err error) {
	if err := os.MkdirAll(library, 0o755); err != nil {
		return nil, err
	}
	return durable.Lock(ctx, filepath.Join(library, UsageFile+".lock"), 30*time.Second)
}

// isDefault reports whether a missing record already says what the edit does.
func (e RecordEdit) isDefault() bool {
	on := func(flag *bool) bool { return flag != nil && *flag }
	return (e.State == "" || e.State == Active) && !on(e.Pinned) && !on(e.Locked) && !on(e.ByAgent)
}

// applyTo makes the record if need be.
func (e RecordEdit) applyTo(records fields, now time.Time) {
	record := records.object(e.Key)
	if record == nil {
		record = newRecord(e.Created, now)
	}
	if e.State == Archived && string(record["state"]) != `"archived"` {
		record.set("archived_at", FormatTime(now))
	} else if e.State == Active || e.State == Stale {
		record.set("archived_at", nil)
	}
	if e.State != "" {
		record.set("state", e.State)
	}
	if e.Pinned != nil {
		record.set("pinned", *e.Pinned)
	}
	if e.Locked != nil {
		record.set("locked", *e.Locked)
	}
	if e.ByAgent != nil && *e.ByAgent {
		record.set("created_by", "agent")
	} else if e.ByAgent != nil {
		record.set("created_by", nil)
	}
	records.set(e.Key, record)
}

func newRecord(created, now time.Time) fields {
	if created.IsZero() {
		created = now
	}
	record := fields{}
	for _, key := range []string{"archived_at", "created_by", "last_patched_at", "last_used_at", "last_viewed_at"} {
		record.set(key, nil)
	}
	for _, key := range []string{"patch_count", "use_count", "view_count"} {
		record.set(key, 0)
	}
	record.set("created_at", FormatTime(created))
	record.set("pinned", false)
	record.set("state", Active)
	return record
}
