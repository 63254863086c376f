package hermes

import (
	"context"
	"path/filepath"
	"time"

	"curator/internal/durable"
)

// runStateFile is the name of the scheduler's state, in the library.
const runStateFile = ".curator_state"

const runStateFix = "repair it, or delete it to restart the run clock (no skill depends on it)"

// RunState is what Hermes's curator and ours both remember of the last run.
type RunState struct {
	Paused         bool
	RunCount       int
	LastRun        time.Time
	LastSeconds    float64
	LastSummary    string
	LastReportPath string
}

// ReadRunState reads a library's run state. A missing file is the zero state.
func ReadRunState(library string) (RunState, error) {
	var stored struct {
		Paused      loose `json:"paused"`
		RunCount    loose `json:"run_count"`
		LastRun     loose `json:"last_run_at"`
		LastSeconds loose `json:"last_run_duration_seconds"`
		LastSummary loose `json:"last_run_summary"`
		LastReport  loose `json:"last_report_path"`
	}
	err := readJSON(filepath.Join(library, runStateFile), runStateFix, &stored)
	return RunState{
		Paused:         stored.Paused.isTrue(),
		RunCount:       int(stored.RunCount.number()),
		LastRun:        stored.LastRun.time(),
		LastSeconds:    stored.LastSeconds.number(),
		LastSummary:    string(stored.LastSummary),
		LastReportPath: string(stored.LastReport),
	}, err
}

// EditRunState changes the run state, and keeps fields that it does not know.
func EditRunState(library string, edit func(*RunState)) error {
	path := filepath.Join(library, runStateFile)
	// Hermes has no lock for this file, so our own processes share the one for its usage records.
	unlock, err := lockUsage(context.Background(), library)
	if err != nil {
		return err
	}
	defer unlock()
	state, err := ReadRunState(library)
	if err != nil {
		return err
	}
	stored := fields{}
	stored.set("last_run_summary_shown_at", nil)
	if err := readJSON(path, runStateFix, &stored); err != nil {
		return err
	}
	edit(&state)
	setOrNull := func(key string, value any, known bool) {
		if !known {
			value = nil
		}
		stored.set(key, value)
	}
	stored.set("paused", state.Paused)
	stored.set("run_count", state.RunCount)
	setOrNull("last_run_at", FormatTime(state.LastRun), !state.LastRun.IsZero())
	setOrNull("last_run_duration_seconds", state.LastSeconds, state.LastSeconds != 0)
	setOrNull("last_run_summary", state.LastSummary, state.LastSummary != "")
	setOrNull("last_report_path", state.LastReportPath, state.LastReportPath != "")
	return durable.WriteFile(path, encodeJSON(stored), 0o600)
}
