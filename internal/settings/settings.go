// Package settings reads curator's settings, and those that it inherits from Hermes.
//
// The first layer that has a value wins: CURATOR_* variables, settings.toml, settings.json,
// Hermes's config.yaml, then the defaults. No message quotes text from a file: it could be a key.
package settings

import (
	"cmp"
	"fmt"

	"curator/internal/hint"
)

// Settings holds the final value of every setting.
type Settings struct {
	Enabled                          bool
	IntervalHours, MinIdleHours      float64
	StaleAfterDays, ArchiveAfterDays int
	PinProtected, Review             bool
	StrictHooks, BackupEnabled       bool

	// Consolidate is true if a layer asks for it or names a model, and no layer as high says false.
	Consolidate bool
	// MinAgeDays keeps younger skills out of merges.
	MinAgeDays int
	// MaxIterations, MaxTokens and MaxMinutes bound the model calls of one run.
	MaxIterations, MaxTokens int
	MaxMinutes               float64
	// Concurrency is how many model calls may be under way at once.
	Concurrency int

	// ExternalDirs are the existing folders of Hermes's skills.create_dir and skills.external_dirs, as real paths.
	ExternalDirs []string
	// Disabled maps a skill's name to the sorted platforms on which Hermes hides it, or to [everywhere].
	Disabled map[string][]string
	// Warnings are for settings that have no effect, or a surprising one.
	Warnings []string

	sources *sources
}

// everywhere stands for all platforms in [Settings.Disabled].
const everywhere = "*"

// Default returns the settings of a home that has none.
func Default() Settings {
	return Settings{
		Enabled:          true,
		IntervalHours:    168,
		MinIdleHours:     2,
		StaleAfterDays:   30,
		ArchiveAfterDays: 90,
		PinProtected:     true,
		BackupEnabled:    true,
		MinAgeDays:       3,
		MaxIterations:    9999,
		MaxTokens:        2_000_000,
		MaxMinutes:       30,
		Concurrency:      4,
	}
}

// The upper bounds keep a span within what time.Duration can hold.
const (
	maxDays  = 100_000
	maxHours = 24 * maxDays
	maxCount = 2_000_000_000
)

// fields lists the keys of [curator].
func (s *Settings) fields() []field {
	return []field{
		flag("enabled", &s.Enabled),
		number("interval_hours", &s.IntervalHours, 0, maxHours),
		number("min_idle_hours", &s.MinIdleHours, 0, maxHours),
		number("stale_after_days", &s.StaleAfterDays, 0, maxDays),
		number("archive_after_days", &s.ArchiveAfterDays, 0, maxDays),
		flag("pin_protected", &s.PinProtected),
		flag("review", &s.Review),
		flag("strict_hooks", &s.StrictHooks),
		flag("backup.enabled", &s.BackupEnabled),
		flag("consolidate", &s.Consolidate),
		number("min_age_days", &s.MinAgeDays, 0, maxDays),
		number("max_iterations", &s.MaxIterations, 1, maxCount),
		number("max_tokens", &s.MaxTokens, 1, maxCount),
		number("max_minutes", &s.MaxMinutes, 0.001, maxHours),
		number("concurrency", &s.Concurrency, 1, 64),
	}
}

// Load reads the settings of a Hermes home, which need not exist.
// It leaves the model's settings unchecked, and keys unread, until [Settings.Models] is called.
func Load(home string, getenv func(string) string) (Settings, error) {
	src, err := readSources(home, getenv)
	if err != nil {
		return Settings{}, err
	}
	s := Default()
	s.sources = src
	curator := src.curator()
	if err := curator.fill(s.fields()); err != nil {
		return Settings{}, err
	}
	s.Consolidate = consolidates(curator, s.Consolidate)
	s.Warnings = src.unknownKeys()
	if err := s.checkAges(curator); err != nil {
		return Settings{}, err
	}
	if err := s.readSkills(src.hermes.sub("skills")); err != nil {
		return Settings{}, err
	}
	return s, nil
}

// consolidates lets a model named in one layer outrank a "false" further down, where Hermes writes one by default.
func consolidates(curator layers, stated bool) bool {
	statedAt, isStated := curator.find("consolidate")
	for _, section := range curator {
		if section.sub("llm").hasAny(llmFields()) && (!isStated || section.rank < statedAt.rank) {
			return true
		}
	}
	return stated
}

func (s *Settings) checkAges(curator layers) error {
	stale, staleIsSet := curator.find("stale_after_days")
	archive, archiveIsSet := curator.find("archive_after_days")
	if s.ArchiveAfterDays == 0 {
		s.Warnings = append(s.Warnings, archive.name("archive_after_days")+" is 0, which means at once, not never")
	}
	if !staleIsSet {
		s.StaleAfterDays = min(s.StaleAfterDays, s.ArchiveAfterDays)
	}
	if s.StaleAfterDays <= s.ArchiveAfterDays {
		return nil
	}
	from := "the default"
	if archiveIsSet {
		from = "from " + cmp.Or(archive.file, "the environment")
	}
	return hint.Errorf(
		fmt.Sprintf("lower stale_after_days to %d, or raise archive_after_days to %d",
			s.ArchiveAfterDays, s.StaleAfterDays),
		"%s is %d, which is later than archive_after_days (%d, %s)",
		stale.name("stale_after_days"), s.StaleAfterDays, s.ArchiveAfterDays, from)
}
