package hooks

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// stubsBeside answers a script that wrote a skill in the agent's own folder, where the link to an archived or merged
// one was. That folder is outside the library and its history, so it is for the agent to delete what it wrote.
func (c callChanges) stubsBeside(ctx context.Context) (notices []string) {
	if !c.verdict.Opaque {
		return nil
	}
	record, _ := c.Links() // Every write warns of a record that cannot be read.
	for _, share := range record.Shares {
		folder := share.Folders[0]
		if folder == record.Library || !agent.Named(share.Agent).Sends(c.call.Event) {
			continue
		}
		for _, a := range c.wayBack(ctx, askByName(newSkillsIn(folder, c.start), true)) {
			stub := text.ShellWord(filepath.Join(folder, a.name))
			notices = append(notices, fmt.Sprintf("Delete the folder that this call made: %s. %s", stub, c.explain(a)))
		}
	}
	return notices
}

// newSkillsIn names the skills at the top of a folder of which every file was made since a time. Links are left out.
func newSkillsIn(folder string, since time.Time) (names []string) {
	if !watch.ChangedSince(folder, since) {
		return nil
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		dir := filepath.Join(folder, entry.Name())
		if entry.IsDir() && regular.Exists(filepath.Join(dir, skillmd.FileName)) && isAllNew(dir, since) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// isAllNew also goes by the time of the content, since chmod and mv renew the other one.
func isAllNew(dir string, since time.Time) bool {
	isNew := true
	_ = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, walkErr error) error {
		info, err := os.Lstat(file)
		if isNew = walkErr == nil && err == nil && !info.ModTime().Before(since); !isNew {
			return fs.SkipAll
		}
		return nil
	})
	return isNew
}
