// Package demo holds a small made-up library, for trying curator out.
package demo

import (
	"embed"
	"os"
	"path/filepath"
	"time"

	"curator/internal/hermes"
	"curator/internal/text"
)

//go:embed skills
var files embed.FS

type record struct {
	CreatedBy string `json:"created_by,omitempty"`
	CreatedAt string `json:"created_at"`
	LastUsed  string `json:"last_used_at"`
	UseCount  int    `json:"use_count"`
	Pinned    bool   `json:"pinned"`

	ViewCount  int    `json:"view_count,omitempty"`
	PatchCount int    `json:"patch_count,omitempty"`
	Locked     bool   `json:"locked,omitempty"`
	State      string `json:"state,omitempty"`
}

// Write makes a Hermes home with the library in it, and usage records of mixed ages.
func Write(home string, now time.Time) error {
	if err := os.CopyFS(home, files); err != nil {
		return err
	}
	daysAgo := func(days int) string { return hermes.FormatTime(now.AddDate(0, 0, -days)) }
	byAgent := func(idleDays, uses int) record {
		return record{
			CreatedBy: "agent", CreatedAt: daysAgo(240), LastUsed: daysAgo(idleDays), UseCount: uses, ViewCount: uses,
		}
	}
	usage := text.JSON(map[string]record{
		"pg-dump-nightly":     byAgent(1, 180),
		"pg-restore-check":    byAgent(6, 25),
		"pg-backup-rotate":    byAgent(12, 8),
		"csv-cleanup":         byAgent(45, 3),
		"old-vpn-login":       byAgent(200, 14),
		"fax-supplier-orders": byAgent(130, 2),
		"weekly-sales-report": byAgent(4, 33),
		"invoices-zh":         byAgent(20, 7),
		"deploy-bakery":       {CreatedAt: daysAgo(240), LastUsed: daysAgo(110), UseCount: 12, Pinned: true},
	}, "  ")
	return os.WriteFile(filepath.Join(home, "skills", hermes.UsageFile), []byte(usage), 0o600)
}
